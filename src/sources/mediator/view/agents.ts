import { graphOf } from '../../../model/graph.ts';
import { newAgent } from '../../../model/records.ts';
import type { Agent, Fact, SourceInfo, Task } from '../../../model/snapshot.ts';
import { listSome, shellQuote } from '../../../model/text.ts';
import { isFinished, OWNER, type TaskStatus } from '../../../model/vocabulary.ts';
import { stateByTask } from '../../shared/agent-state.ts';
import { unmetDependencies } from '../changes/transitions.ts';
import type { AgentFile } from '../formats/agent-file.ts';
import { openEscalation, type Team } from '../read.ts';
import { isAwaited } from '../waiting/delivery-state.ts';

/** An agent, and what its tasks say about it. */
interface AgentWork {
  name: string;
  file?: AgentFile;
  /** Its task in the most pressing state. Of several that are running or failed, it is the one that changed last. */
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
  const isOwnWork = status === 'active' || status === 'failed' || status === 'done';
  const { current } = work;
  const isLater = isOwnWork && status === current?.status && (updatedAt ?? '') > (current.updatedAt ?? '');
  if (isLater || PRESSING.indexOf(status) > PRESSING.indexOf(current?.status ?? 'done')) work.current = task;
  if (isOwnWork && updatedAt !== null && updatedAt > (work.lastSeen ?? '')) work.lastSeen = updatedAt;
}

/** Gives a test of whether a task's agent has no definition. Where nobody is defined, nobody counts as gone. */
export function undefinedAgentCheck({ agents }: Team): (task: Task) => boolean {
  const defined = new Set(agents.map(({ name }) => name.toLowerCase()));
  return ({ agent }) => agent !== null && agent !== OWNER && defined.size > 0 && !defined.has(agent.toLowerCase());
}

/** The agents that have a definition, and those that own unfinished work without one. */
export function agentsOf(
  source: string,
  team: Team,
  tasks: readonly Task[],
  now: number,
  stalledMinutes: number,
): Agent[] {
  const asking = tasksAskedAbout(team, tasks);
  return workByAgent(team.agents, tasks).flatMap((work) => {
    const { name, file, lastSeen } = work;
    const isGone = !file && team.agents.length > 0;
    if (isGone && !work.hasUnfinishedTask) return [];
    const asked = asking.get(name.toLowerCase());
    const current = asked ?? work.current;
    const state = asked ? 'waiting' : stateByTask(current, now, stalledMinutes);
    return newAgent(source, {
      id: name,
      role: file?.description || null,
      state: isGone ? 'gone' : state,
      lastSeen,
      ...describeWork(current, tasks),
      facts: file ? factsOf(file) : [],
    });
  });
}

/** By agent, in lower case: the task about which it has asked a question, and is blocked until the owner answers. */
function tasksAskedAbout(team: Team, tasks: readonly Task[]): Map<string, Task> {
  const asking = new Map<string, Task>();
  for (const id of team.escalations.keys()) {
    const task = graphOf(tasks).task(id);
    const open = task?.status === 'failed' ? openEscalation(team, id, task.agent) : undefined;
    if (task?.agent && open?.reason === 'agent_request' && isAwaited(open)) asking.set(task.agent.toLowerCase(), task);
  }
  return asking;
}

function describeWork(current: Task | undefined, tasks: readonly Task[]): Pick<Agent, 'task' | 'activity'> {
  if (!current) return { task: null, activity: null };
  const isUnderWay = current.status === 'active' || current.status === 'failed';
  return { task: isUnderWay ? current.id : null, activity: activityFor(current, tasks) };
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

/** With no run, agents take their own tasks. Each that holds none has its first ready task, or else one that is nobody's. */
export function waitingWorkOf(
  { mode }: Team,
  agents: readonly Agent[],
  tasks: readonly Task[],
): SourceInfo['waitingWork'] {
  if (mode === 'commander') return [];
  const firstReady = new Map<string | undefined, Task>();
  for (const task of tasks) {
    const owner = task.status === 'open' && task.agent?.toLowerCase();
    if (owner !== false && !firstReady.has(owner)) firstReady.set(owner, task);
  }
  return agents.flatMap(({ id, state }) => {
    const task =
      state === 'active' || state === 'waiting'
        ? undefined
        : (firstReady.get(id.toLowerCase()) ?? firstReady.get(undefined));
    if (!task) return [];
    const line = `Task ${task.id} is ready. Take it with: swarmtop task claim ${shellQuote(task.id)} --as ${shellQuote(id)}`;
    return { agent: id, title: `${task.id} is ready for ${id}: ${task.title}`, line };
  });
}
