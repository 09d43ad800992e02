import { newAgent } from '../../model/records.ts';
import type { Agent, Fact, Task } from '../../model/snapshot.ts';
import { listSome } from '../../model/text.ts';
import { isFinished, OWNER, type TaskStatus } from '../../model/vocabulary.ts';
import { stateByTask } from '../shared/agent-state.ts';
import type { AgentFile } from './formats/agent-file.ts';
import { unmetDependencies } from './transitions.ts';

/** An agent, and what its tasks say about it. */
interface AgentWork {
  name: string;
  file?: AgentFile;
  /** The first of its tasks in the most pressing state. */
  current?: Task;
  hasUnfinishedTask: boolean;
  lastSeen: string | null;
}

/** From the least pressing to the most. */
const PRESSING: readonly TaskStatus[] = ['blocked', 'open', 'failed', 'active'];

function workByAgent(defined: readonly AgentFile[], tasks: readonly Task[]): AgentWork[] {
  const noWork = (name: string, file?: AgentFile): AgentWork => ({
    name,
    file,
    current: undefined,
    hasUnfinishedTask: false,
    lastSeen: null,
  });
  const byName = new Map(defined.map((file) => [file.name.toLowerCase(), noWork(file.name, file)]));
  for (const task of tasks) {
    if (task.agent === null || task.agent === OWNER) continue;
    const name = task.agent.toLowerCase();
    const work = byName.get(name) ?? noWork(task.agent);
    byName.set(name, work);
    addTask(work, task);
  }
  return [...byName.values()];
}

function addTask(work: AgentWork, task: Task): void {
  const { status, updatedAt } = task;
  work.hasUnfinishedTask ||= !isFinished(status);
  if (PRESSING.indexOf(status) > PRESSING.indexOf(work.current?.status ?? 'done')) work.current = task;
  const isOwnWork = status === 'active' || status === 'failed' || status === 'done';
  if (isOwnWork && updatedAt !== null && updatedAt > (work.lastSeen ?? '')) work.lastSeen = updatedAt;
}

/** Those with a definition, and those that own work without one. Where nobody is defined, nobody counts as gone. */
export function agentsOf(
  source: string,
  defined: readonly AgentFile[],
  tasks: readonly Task[],
  now: number,
  stalledMinutes: number,
): Agent[] {
  return workByAgent(defined, tasks).flatMap(({ name, file, current, hasUnfinishedTask, lastSeen }) => {
    const isGone = !file && defined.length > 0;
    if (isGone && !hasUnfinishedTask) return [];
    const state = stateByTask(current, now, stalledMinutes);
    return newAgent(source, {
      id: name,
      role: file?.description || null,
      state: isGone ? 'gone' : state,
      lastSeen,
      task: state === 'idle' ? null : (current?.id ?? null),
      activity: current ? activityFor(current, tasks) : null,
      facts: file ? factsOf(file) : [],
    });
  });
}

function factsOf({ capabilities, write, read, triggers }: AgentFile): Fact[] {
  return Object.entries({ Can: capabilities, Writes: write, Reads: read, Triggers: triggers })
    .map(([label, values]) => ({ label, value: values.join(', ') }))
    .filter(({ value }) => value !== '');
}

function activityFor(task: Task, tasks: readonly Task[]): string {
  if (task.status === 'open') return `next: ${task.title}`;
  if (task.status !== 'blocked') return task.title;
  const unmet = unmetDependencies(task, tasks);
  return unmet.length > 0 ? `waits for ${listSome(unmet, 2)}` : `blocked: ${task.title}`;
}
