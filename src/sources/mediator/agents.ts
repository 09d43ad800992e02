import { isStalled } from '../../model/inbox.ts';
import { newAgent } from '../../model/records.ts';
import type { Agent, Task } from '../../model/snapshot.ts';
import { listSome } from '../../model/text.ts';
import { isFinished, OWNER, type TaskStatus } from '../../model/vocabulary.ts';
import type { AgentFile } from './formats/agent-file.ts';
import { unmetDependencies } from './transitions.ts';

interface Crew {
  name: string;
  file?: AgentFile;
  /** The first of its tasks in the most pressing state. */
  current?: Task;
  /** Some task of its own is unfinished. */
  isNeeded: boolean;
  lastSeen: string | null;
}

const PRESSING: readonly TaskStatus[] = ['blocked', 'open', 'failed', 'active'];

function crewsOf(defined: readonly AgentFile[], tasks: readonly Task[]): Crew[] {
  const newCrew = (name: string, file?: AgentFile): Crew => ({
    name,
    file,
    current: undefined,
    isNeeded: false,
    lastSeen: null,
  });
  const crews = new Map(defined.map((file) => [file.name.toLowerCase(), newCrew(file.name, file)]));
  const bySpelling = new Map<string, Crew>();
  for (const task of tasks) {
    const { agent, status, updatedAt } = task;
    if (agent === null || agent === OWNER) continue;
    let crew = bySpelling.get(agent);
    if (!crew) {
      crew = crews.get(agent.toLowerCase()) ?? newCrew(agent);
      crews.set(agent.toLowerCase(), crew);
      bySpelling.set(agent, crew);
    }
    crew.isNeeded ||= !isFinished(status);
    if (PRESSING.indexOf(status) > (crew.current ? PRESSING.indexOf(crew.current.status) : -1)) crew.current = task;
    const isOwnWork = status === 'active' || status === 'failed' || status === 'done';
    if (isOwnWork && updatedAt !== null && updatedAt > (crew.lastSeen ?? '')) crew.lastSeen = updatedAt;
  }
  return [...crews.values()];
}

/** Those with a definition, and those that own work without one. Where nobody is defined, nobody counts as gone. */
export function agentsOf(
  source: string,
  defined: readonly AgentFile[],
  tasks: readonly Task[],
  now: number,
  stalledMinutes: number,
): Agent[] {
  return crewsOf(defined, tasks).flatMap(({ name, file, current, isNeeded, lastSeen }) => {
    const isGone = !file && defined.length > 0;
    if (isGone && !isNeeded) return [];
    const isUnderWay = current?.status === 'active' || current?.status === 'failed';
    return newAgent(source, {
      id: name,
      role: file?.description || null,
      state: isGone ? 'gone' : current && isStalled(current, now, stalledMinutes) ? 'stalled' : stateFor(current),
      lastSeen,
      task: isUnderWay ? current.id : null,
      activity: current ? activityFor(current, tasks) : null,
      facts: Object.entries({
        Can: file?.capabilities,
        Writes: file?.write,
        Reads: file?.read,
        Triggers: file?.triggers,
      })
        .map(([label, values = []]) => ({ label, value: values.join(', ') }))
        .filter(({ value }) => value !== ''),
    });
  });
}

/** `waiting` is kept for an agent that waits for a human. */
function stateFor(task: Task | undefined): Agent['state'] {
  return task?.status === 'active' || task?.status === 'failed' ? task.status : 'idle';
}

function activityFor(task: Task, tasks: readonly Task[]): string {
  if (task.status === 'open') return `next: ${task.title}`;
  if (task.status !== 'blocked') return task.title;
  const unmet = unmetDependencies(task, tasks);
  return unmet.length > 0 ? `waits for ${listSome(unmet, 2)}` : `blocked: ${task.title}`;
}
