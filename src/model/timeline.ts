/** What changed between two looks at a swarm. */
import { fingerprint } from './fingerprint.ts';
import type { Snapshot, Task } from './snapshot.ts';
import { shorten } from './text.ts';
import type { TaskStatus } from './vocabulary.ts';

export interface TimelineEvent {
  at: number;
  source: string;
  /** A task's new status, or `message`, `said`. */
  what: TaskStatus | 'message' | 'said';
  text: string;
}

/** For each task its status and agent; for each message and chat entry, that it was there. */
export type Seen = Map<string, string>;

const stateOf = ({ status, agent }: Task) => `${status} ${agent ?? ''}`;

/**
 * Brings `seen` up to date and says what is new. `earlier` are the tasks of the last call, whose unchanged
 * objects are passed over. A source that is seen for the first time has no news.
 */
export function timelineEvents(seen: Seen, snapshot: Snapshot, earlier: readonly Task[], now: number): TimelineEvent[] {
  const news: TimelineEvent[] = [];
  const note = (
    key: string,
    state: string,
    source: string,
    time: string | null,
    what: TimelineEvent['what'],
    text: string,
  ) => {
    const at = time === null ? now : Math.min(now, Date.parse(time));
    if (seen.get(key) !== state && seen.has(source)) news.push({ at, source, what, text: shorten(text, 200) });
    seen.set(key, state);
  };
  let times: Map<string, string | null> | undefined;
  /** A task that waits is opened or blocked by a change to another's file. */
  const changedAt = ({ source, status, dependsOn, updatedAt }: Task) => {
    if ((status !== 'open' && status !== 'blocked') || dependsOn.length === 0 || !seen.has(source)) return updatedAt;
    times ??= new Map(snapshot.tasks.map((task) => [`${task.source}:${task.id}`, task.updatedAt]));
    const all = [updatedAt, ...dependsOn.map((id) => times?.get(`${source}:${id}`))];
    return all.filter(Boolean).sort().at(-1) ?? null;
  };
  for (const [index, task] of snapshot.tasks.entries()) {
    if (task === earlier[index] || seen.get(task.ref) === stateOf(task)) continue;
    const reason = task.status === 'failed' && task.reason ? `: ${task.reason}` : '';
    note(
      task.ref,
      stateOf(task),
      task.source,
      changedAt(task),
      task.status,
      `${task.title}${task.agent ? ` (${task.agent})` : ''}${reason}`,
    );
  }
  const passing = new Set<string>();
  const noteOnce = (
    content: unknown,
    source: string,
    time: string | null,
    what: TimelineEvent['what'],
    text: string,
  ) => {
    passing.add(`#${fingerprint(content)}`);
    note(`#${fingerprint(content)}`, source, source, time, what, text);
  };
  for (const { ref, source, from, to, summary, sentAt } of snapshot.messages) {
    noteOnce([ref, summary], source, sentAt, 'message', `${from} → ${to}: ${summary}`);
  }
  for (const { source, entries } of snapshot.queues) {
    for (const { author, at, text } of entries)
      noteOnce([source, author, at, text.slice(0, 80)], source, at, 'said', `${author}: ${text}`);
  }
  if (news.some(({ what }) => what === 'said' || what === 'message')) {
    for (const key of seen.keys()) if (key.startsWith('#') && !passing.has(key)) seen.delete(key);
  }
  for (const { id, stale } of snapshot.sources) if (!stale) seen.set(id, '');
  return news.sort((a, b) => a.at - b.at);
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
