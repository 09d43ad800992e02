/** Works out what changed between two snapshots, for the timeline. */
import { fingerprint } from './fingerprint.ts';
import type { Agent, Snapshot, Task } from './snapshot.ts';
import { shorten } from './text.ts';
import { DAY } from './time.ts';
import type { TaskStatus } from './vocabulary.ts';

export const AGENT_EVENTS = ['asked', 'replied', 'failed', 'limited', 'crashed', 'ended'] as const;

export interface TimelineEvent {
  at: number;
  source: string;
  /** A task's new status, `message` for a message, `said` for a chat entry, or what a running agent did. */
  what: TaskStatus | 'message' | 'said' | (typeof AGENT_EVENTS)[number];
  text: string;
  /** For an agent's event: its ref, and the event in the words of its transcript, which are never saved. */
  agent?: string;
  words?: string;
}

/** What was last seen: each task's status and agent, and which messages, chat entries and sources were there. */
export type LastSeenState = Map<string, string>;

const stateOf = ({ status, agent }: Task) => `${status} ${agent ?? ''}`;

/** An event that may not have been seen yet. `key` and `state` are what `LastSeenState` keeps of it. */
type Candidate = Omit<TimelineEvent, 'at'> & { key: string; state: string; time: string | null };

/**
 * Updates `seen`, and gives the events that are new. `earlier` are the tasks of the last call; an unchanged one is the
 * same object, and is skipped. A source that is seen for the first time gives no events.
 */
export function timelineEvents(
  seen: LastSeenState,
  snapshot: Snapshot,
  earlier: readonly Task[],
  now: number,
): TimelineEvent[] {
  const spoken = spokenCandidates(snapshot);
  const news = [...taskCandidates(seen, snapshot, earlier), ...spoken].flatMap(
    ({ key, state, time, text, ...event }) => {
      const isNews = seen.get(key) !== state && seen.has(event.source);
      seen.set(key, state);
      return isNews
        ? { ...event, at: time === null ? now : Math.min(now, Date.parse(time)), text: shorten(text, 200) }
        : [];
    },
  );
  if (news.some(({ what }) => what === 'said' || what === 'message')) {
    const present = new Set(spoken.map(({ key }) => key));
    for (const key of seen.keys()) if (key.startsWith('#') && !present.has(key)) seen.delete(key);
  }
  for (const { id, stale } of snapshot.sources) if (!stale) seen.set(id, '');
  return [...news, ...agentEvents(seen, snapshot, now)].sort((a, b) => a.at - b.at);
}

const ITEM_EVENTS: Record<string, TimelineEvent['what']> = {
  prompt: 'asked',
  finished: 'replied',
  failed: 'failed',
  limited: 'limited',
  crashed: 'crashed',
};
const FIRST_LOOK = '!first';
/** Agents are looked at after the first frame, so an event that is missing from one snapshot is not forgotten for that. */
const REMEMBERED_MS = 7 * DAY;

/** Each event of a running agent is known by its occurrence, and kept in `seen` with the last day on which it was there. */
function agentEvents(seen: LastSeenState, { agents, inbox }: Snapshot, now: number): TimelineEvent[] {
  const firstLook = Number(seen.get(FIRST_LOOK) ?? now);
  seen.set(FIRST_LOOK, String(firstLook));
  const happened = (agent: Agent, what: TimelineEvent['what'], key: string, time: string | null, words: string) => {
    const isNews = !seen.has(`@${key}`);
    seen.set(`@${key}`, String(now - (now % DAY)));
    const at = Math.min(now, Date.parse(time ?? '') || now);
    const text = agent.project && !agent.id.includes(agent.project) ? `${agent.id} (${agent.project})` : agent.id;
    return isNews && at >= firstLook
      ? [{ at, source: agent.source, what, text, agent: agent.ref, words: shorten(words, 200) }]
      : [];
  };
  const running = new Map(agents.filter(({ nativeState }) => nativeState).map((agent) => [agent.ref, agent]));
  const crashed = new Set<Agent>();
  const events = inbox.flatMap(({ source, agent: id, kind, occurrence, since, title }) => {
    const [agent, what] = [running.get(`${source}:${id}`), ITEM_EVENTS[kind]];
    if (!agent || !what || !occurrence) return [];
    if (what === 'crashed') crashed.add(agent);
    return happened(agent, what, what === 'crashed' ? endOf(agent) : fingerprint([kind, occurrence]), since, title);
  });
  for (const agent of running.values()) {
    if (agent.nativeState === 'gone' && !crashed.has(agent))
      events.push(
        ...happened(agent, 'ended', endOf(agent), agent.since, `${agent.topic ?? agent.name}: ${agent.activity}`),
      );
  }
  if (events.length > 0)
    for (const [key, day] of seen) if (key.startsWith('@') && now - Number(day) > REMEMBERED_MS) seen.delete(key);
  return events;
}

const endOf = ({ ref, pid }: Agent) => fingerprint([ref, pid]);

function taskCandidates(seen: LastSeenState, { tasks }: Snapshot, earlier: readonly Task[]): Candidate[] {
  let times: Map<string, string | null> | undefined;
  /**
   * A task with dependencies is opened or blocked by a change to another task, so it takes the latest of their times.
   */
  const changedAt = ({ source, status, dependsOn, updatedAt }: Task) => {
    if ((status !== 'open' && status !== 'blocked') || dependsOn.length === 0 || !seen.has(source)) return updatedAt;
    times ??= new Map(tasks.map((task) => [task.ref, task.updatedAt]));
    const all = [updatedAt, ...dependsOn.map((id) => times?.get(`${source}:${id}`))];
    return all.filter(Boolean).sort().at(-1) ?? null;
  };
  const changed = tasks.filter((task, index) => task !== earlier[index] && seen.get(task.ref) !== stateOf(task));
  return changed.map((task) => {
    const { ref, source, status, title, agent, reason } = task;
    const text = `${title}${agent ? ` (${agent})` : ''}${status === 'failed' && reason ? `: ${reason}` : ''}`;
    return { key: ref, state: stateOf(task), source, time: changedAt(task), what: status, text };
  });
}

/** Messages and chat entries have no lasting ids, so each is known by a fingerprint of its content. */
function spokenCandidates({ messages, queues }: Snapshot): Candidate[] {
  const known = (source: string, content: unknown) => ({ key: `#${fingerprint(content)}`, state: source, source });
  return [
    ...messages.map(
      ({ ref, source, from, to, summary, sentAt }): Candidate => ({
        ...known(source, [ref, summary]),
        time: sentAt,
        what: 'message',
        text: `${from} → ${to}: ${summary}`,
      }),
    ),
    ...queues.flatMap(({ source, entries }) =>
      entries.map(
        ({ author, at, text }): Candidate => ({
          ...known(source, [source, author, at, text.slice(0, 80)]),
          time: at,
          what: 'said',
          text: `${author}: ${text}`,
        }),
      ),
    ),
  ];
}

/** How many tasks were done in each of the last `buckets` spans, oldest first. */
export function throughput(tasks: readonly Task[], now: number, spanMs: number, buckets: number): number[] {
  const counts = new Array<number>(buckets).fill(0);
  const current = Math.floor(now / spanMs);
  // ISO times sort as text, which is far quicker than parsing each.
  const starts = counts.map((_, at) => new Date((current - buckets + 1 + at) * spanMs).toISOString());
  for (const { status, updatedAt } of tasks) {
    if (status !== 'done' || updatedAt === null || updatedAt < (starts[0] ?? '')) continue;
    const bucket = starts.findLastIndex((start) => start <= updatedAt);
    counts[bucket] = (counts[bucket] ?? 0) + 1;
  }
  return counts;
}
