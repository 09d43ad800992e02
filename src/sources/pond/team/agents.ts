import { newAgent } from '../../../model/records.ts';
import type { Agent, Fact, Task } from '../../../model/snapshot.ts';
import { sameName } from '../../../model/text.ts';
import { localTime, MINUTE, toIso } from '../../../model/time.ts';
import { stateByTask } from '../../shared/agent-state.ts';
import type { Context } from '../../system.ts';
import type { Presence } from './presence.ts';
import { LEADER, type Member, type Team } from './roster.ts';

/** How long OpenClaw's answer that an agent is running is believed. */
const PRESENCE_HOLDS_MS = 5 * MINUTE;

interface AgentRecords {
  source: string;
  folders: ReadonlyMap<string, string | null>;
  members: readonly Member[];
  team: Team | undefined;
  presence: Presence | null;
}

export function agentsOf(records: AgentRecords, tasks: readonly Task[], context: Context, now: number): Agent[] {
  const { source, folders, members, team, presence } = records;
  const held = new Map(members.map(({ id }): [string, Task[]] => [id.toLowerCase(), []]));
  for (const task of tasks) {
    if (task.agent && (task.status === 'active' || task.status === 'failed')) {
      held.get(task.agent.toLowerCase())?.push(task);
    }
  }
  return members.map(({ id, name }) => {
    const own = held.get(id.toLowerCase()) ?? [];
    const active = own.filter(({ status }) => status === 'active');
    const task = latest(active) ?? latest(own);
    const turn = lastTurnOf(id, presence, now);
    const shown = team?.members.get(id);
    return newAgent(source, {
      id,
      name: name ?? shown?.name ?? id,
      role: shown?.role ?? (id === LEADER ? 'leader' : null),
      state: turn.isRunning ? 'active' : stateByTask(task, now, context.settings.thresholds.stalledMinutes),
      lastSeen: turn.lastSeen,
      task: task?.id ?? null,
      activity: task?.title ?? turn.activity,
      folder: folders.get(id) ?? null,
      facts: active.length > 1 ? [{ label: 'Claimed', value: `${active.length} tasks` }, ...turn.facts] : turn.facts,
    });
  });
}

/** What OpenClaw's sessions last said of an agent. */
function lastTurnOf(id: string, presence: Presence | null, now: number) {
  const session = presence?.sessions.find(({ agent }) => sameName(agent, id));
  if (!presence || !session) return { isRunning: false, lastSeen: null, activity: null, facts: [] };
  const isRunning = session.status === 'running' && Math.abs(now - presence.at) < PRESENCE_HOLDS_MS;
  const facts: Fact[] = [
    { label: 'Last turn', value: `${session.status ?? 'unknown'}, as of ${localTime(presence.at)}` },
  ];
  const lastSeen = session.updatedMs ? toIso(session.updatedMs) : null;
  return { isRunning, lastSeen, activity: isRunning ? 'in a turn' : null, facts };
}

function latest(tasks: readonly Task[]): Task | undefined {
  const isLater = (task: Task, other: Task) => (task.updatedAt ?? '') > (other.updatedAt ?? '');
  return tasks.reduce((best, task) => (best && !isLater(task, best) ? best : task), tasks[0]);
}

const AVAILABILITY: Agent['state'][] = ['idle', 'failed', 'active', 'waiting', 'stalled', 'gone'];

/** Who could take a task, best first: workers before the leader, whose job is to plan, and the free before the busy. */
export function byAvailability(agents: readonly Agent[]): Agent[] {
  const rank = ({ id, state }: Agent) => (id === LEADER ? AVAILABILITY.length : 0) + AVAILABILITY.indexOf(state);
  return agents.toSorted((a, b) => rank(a) - rank(b));
}
