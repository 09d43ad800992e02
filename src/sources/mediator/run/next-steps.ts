/** The scheduler's rules, as a pure function from tasks, agents and limits to what is to be done next. */
import { graphOf } from '../../../model/graph.ts';
import type { Task } from '../../../model/snapshot.ts';
import { MINUTE } from '../../../model/time.ts';
import { isFinished, OWNER } from '../../../model/vocabulary.ts';
import { type AgentProgress, isAtWork } from '../../shared/agent-lifecycle.ts';
import { resultIn } from '../../shared/result-line.ts';
import { type Failure, isUnderWay, type Run, type Work } from '../formats/run-file.ts';
import type { Mode } from '../vocabulary.ts';

export interface Situation {
  tasks: readonly Task[];
  /** A task whose file cannot be read is neither finished nor gone. */
  hasUnreadableTask: boolean;
  run: Run;
  mode: Mode | null;
  /** `undefined` for an agent of which nothing is known. `workedMs` leaves out its waits for the owner and for limits. */
  agentNamed(name: string): (AgentProgress & { workedMs: number }) | undefined;
  isUndefinedAgent(task: Task): boolean;
  limits: { parallel: number; startsLeft: number; maxAttempts: number; timeoutMinutes: number };
}

export type TaskStep = { id: string } & (
  | { is: 'give out' | 'start' | 'stop' | 'check' | 'requeue' | 'escalate' | 'rest' | 'hand over' }
  | { is: 'report'; report: string | null }
  | { is: 'fail'; failure: Failure }
);

export type Ending =
  { is: 'end'; why: 'aborted' | 'rejected' | 'no starts left' } | { is: 'end'; why: 'other scheduler'; id: string };
export type Step = TaskStep | Ending | { is: 'present result' | 'withdraw result' };

/** A task that is marked as running, though neither the run nor the owner has it. */
export const startedElsewhere = (tasks: readonly Task[], isHeld: (task: Task) => boolean): Task[] =>
  tasks.filter((task) => task.status === 'active' && task.agent !== OWNER && !isHeld(task));

export function nextSteps(situation: Situation): Step[] {
  const { tasks, run, limits } = situation;
  const workByTask = new Map(run.work.map((work) => [work.task, work]));
  const [foreign] = startedElsewhere(tasks, ({ id }) => isUnderWay(workByTask.get(id)?.stage));
  if (foreign) return [{ is: 'end', why: 'other scheduler', id: foreign.id }];

  const steps: Step[] = run.work.flatMap((work) => stepFor(work, situation) ?? []);
  const isQuiet = steps.length === 0 && run.work.every(({ agent }) => agent === null);
  if (run.ending) return isQuiet ? [{ is: 'end', why: run.ending }] : steps;

  const isComplete = !situation.hasUnreadableTask && tasks.every(({ status }) => isFinished(status));
  if (run.result !== null && !isComplete) return [{ is: 'withdraw result' }];
  if (isComplete) return isQuiet && run.result === null ? [{ is: 'present result' }] : steps;

  const ready = tasksToGiveOut(situation, workByTask);
  if (isQuiet && ready.length > 0 && limits.startsLeft === 0) return [{ is: 'end', why: 'no starts left' }];
  return [...steps, ...ready.slice(0, limits.startsLeft).map(({ id }): Step => ({ is: 'give out', id }))];
}

/** A task that the owner has claimed starts at once. The others wait for room, with those that the owner approved first. */
function tasksToGiveOut(situation: Situation, workByTask: ReadonlyMap<string, Work>): Task[] {
  const { tasks, run, mode, limits } = situation;
  const free = tasks.filter((task) => {
    const isUnassigned = (workByTask.get(task.id)?.agent ?? null) === null;
    return isUnassigned && task.agent !== OWNER && !situation.isUndefinedAgent(task);
  });
  const stageOf = ({ id }: Task) => workByTask.get(id)?.stage;
  const claimed = free.filter((task) => task.status === 'active' && stageOf(task) === 'approved');
  const open = free.filter(({ status }) => status === 'open');
  const approved = open.filter((task) => stageOf(task) === 'approved');
  const unasked = mode === 'commander' ? [] : open.filter((task) => !isUnderWay(stageOf(task)));
  const room = limits.parallel - claimed.length - run.work.filter(({ agent }) => agent !== null).length;
  return [...claimed, ...[...approved, ...unasked].slice(0, Math.max(0, room))];
}

function stepFor(work: Work, situation: Situation): TaskStep | null {
  const { task: id, stage, agent } = work;
  const task = graphOf(situation.tasks).task(id);
  if (task?.status === 'unknown' || (!task && situation.hasUnreadableTask)) return null;
  if (agent !== null && stage !== 'starting' && stage !== 'working') return { is: 'stop', id };
  if (!isUnderWay(stage)) return null;
  // Whoever marks the task done by hand means its work, which the tasks after it need on the run's branch.
  if (task?.status === 'done' && work.checkout) return { is: 'report', id, report: null };
  const isWanted = task?.status === 'active' || (stage === 'approved' && task?.nativeStatus === 'pending');
  return task && isWanted ? stepUnderWay(work, task, situation) : { is: 'rest', id };
}

function stepUnderWay(work: Work, { id, attempts }: Task, situation: Situation): TaskStep | null {
  const { run, limits } = situation;
  switch (work.stage) {
    case 'approved':
      return run.ending === null ? null : { is: 'requeue', id };
    case 'starting':
      // An agent that an abort has overtaken, as during a long `start.prepare`, is not started.
      return { is: run.ending === null || situation.agentNamed(work.agent ?? '') ? 'start' : 'requeue', id };
    case 'working':
      return stepForAgent(id, situation.agentNamed(work.agent ?? ''), limits.timeoutMinutes);
    case 'checking':
      return { is: 'check', id };
    case 'taken':
      return work.checkout?.isPrepared ? null : { is: 'hand over', id };
    case 'failed': {
      const mayGoOn = !work.failure?.needsOwner && run.ending === null && (attempts ?? 0) < limits.maxAttempts;
      return { is: mayGoOn ? 'requeue' : 'escalate', id };
    }
    default:
      return null;
  }
}

function stepForAgent(id: string, agent: ReturnType<Situation['agentNamed']>, timeoutMinutes: number): TaskStep | null {
  const fail = (error: string, kind: Partial<Failure> = {}): TaskStep => ({
    is: 'fail',
    id,
    failure: { error, isTimeout: false, needsOwner: false, ...kind },
  });
  const result = agent?.answer ? resultIn(agent.answer) : null;
  if (result) return result.is === 'done' ? { is: 'report', id, report: result.report } : fail(result.why);
  // Starting another agent would undo the owner's decision.
  if (agent?.state === 'stopped') return fail('You stopped its agent.', { needsOwner: true });
  if (!agent || agent.state === 'gone')
    return fail(`Its agent ended without a result${agent?.reason ? ` (${agent.reason})` : ''}.`);
  if (agent.state === 'failed') return fail(`Its agent's turn ended in an error: ${agent.reason}`);
  if (!isAtWork(agent) || agent.workedMs < timeoutMinutes * MINUTE) return null;
  return fail(`Its agent timed out: it gave no result in ${timeoutMinutes} minutes of work.`, { isTimeout: true });
}
