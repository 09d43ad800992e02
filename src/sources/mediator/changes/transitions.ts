/** Which task action applies in which state. Offers and plans both ask here. */

import type { Offer, Proposal } from '../../../model/action.ts';
import { shownOf } from '../../../model/fingerprint.ts';
import { graphOf } from '../../../model/graph.ts';
import { isRefusal, type Refusal, refuse } from '../../../model/plan.ts';
import type { Agent, Task, View } from '../../../model/snapshot.ts';
import { listSome, sameName } from '../../../model/text.ts';
import { isFinished } from '../../../model/vocabulary.ts';
import type { Status } from '../formats/status.ts';
import { effectInRun, hasUnmergedWork, isHeldByRun, type TaskDecision } from '../run/decisions.ts';

export const TRANSITIONS = {
  claim: { from: ['pending'], to: 'in_progress', done: 'claimed' },
  complete: { from: ['in_progress'], to: 'done', done: 'completed' },
  fail: { from: ['pending', 'in_progress', 'blocked'], to: 'failed', done: 'marked failed' },
  retry: { from: ['failed', 'blocked', 'skipped'], to: 'pending', done: 'retried' },
  swap: { from: ['failed', 'blocked', 'pending'], to: 'pending', done: 'swapped' },
  swapRunning: { from: ['in_progress'], to: 'pending', done: 'taken from its agent' },
  skip: { from: ['failed', 'blocked', 'pending'], to: 'skipped', done: 'skipped' },
  takeover: { from: ['failed', 'blocked', 'pending'], to: 'in_progress', done: 'taken over' },
  reopen: { from: ['done', 'failed', 'skipped'], to: 'pending', done: 'reopened' },
  escalate: { from: ['pending', 'in_progress', 'blocked', 'failed'], to: 'failed', done: 'escalated' },
} satisfies Record<string, { from: Status[]; to: Status; done: string }>;

export type Transition = keyof typeof TRANSITIONS;

export function unmetDependencies(task: Task, tasks: readonly Task[]): string[] {
  return task.dependsOn.filter((id) => !isFinished(graphOf(tasks).task(id)?.status ?? 'unknown'));
}

export const decisionOf = (action: Exclude<Transition, 'escalate'>): TaskDecision =>
  action === 'swapRunning' ? 'swap' : action;

/** A running task can be decided on where a run will stop its agent, and where that agent has ended. */
export function furtherStates(action: Transition, task: Task, view: View): Status[] {
  if (action === 'complete') return hasUnmergedWork(task, view) ? ['failed', 'pending'] : [];
  if (!['retry', 'swap', 'skip', 'takeover'].includes(action)) return [];
  const isGone = ({ id, nativeState }: Agent) => nativeState === 'gone' && sameName(id, task.agent);
  return isHeldByRun(task, view) || view.agents.some(isGone) ? ['in_progress'] : [];
}

/** `null` when the action applies. */
export function transitionRefusal(
  action: Transition,
  task: Task,
  tasks: readonly Task[],
  further: readonly Status[] = [],
): string | null {
  const { from, done } = TRANSITIONS[action];
  const { id, nativeStatus, agent } = task;
  if (task.status === 'unknown')
    return `${id} has an unknown status ("${nativeStatus ?? ''}"). Correct its file first.`;
  if ([...from, ...further].some((status) => status === nativeStatus)) {
    const unmet = action === 'claim' ? unmetDependencies(task, tasks) : [];
    return unmet.length > 0 ? `${id} is not ready: it waits for ${listSome(unmet)}.` : null;
  }
  if (nativeStatus === 'in_progress' && action === 'claim')
    return `${id} is already claimed by ${agent ?? 'an agent'}.`;
  if (nativeStatus === 'in_progress')
    return `${id} is running. Mark it failed first, so that it is not worked on twice.`;
  return `${id} is ${nativeStatus}; only a task that is ${from.join(', ').replace(/, (?=\w+$)/, ' or ')} can be ${done}.`;
}

/** The offer of an action that applies to the task, or else the reason why it does not. */
export function offerTransition(
  action: Transition,
  task: Task,
  view: View,
  offer: () => Omit<Proposal, 'basis'> | Refusal,
): Offer {
  const refusal = transitionRefusal(action, task, view.tasks, furtherStates(action, task, view));
  const offered = refusal === null ? offer() : refuse(refusal);
  if (isRefusal(offered)) return offered;
  const inRun = action === 'escalate' ? undefined : effectInRun(decisionOf(action), task, view);
  return { ...offered, effect: inRun ?? offered.effect, basis: [action, ...shownOf(task), ...(inRun ? [inRun] : [])] };
}

/** A sentence, with a space before it, that names the tasks which would be ready once this one is finished. */
export function describeFreed(task: Task, { tasks }: View): string {
  const freed = graphOf(tasks).freedBy(task.id);
  const ids = freed.filter(({ nativeStatus }) => nativeStatus === 'pending').map(({ id }) => id);
  return ids.length > 0 ? ` That frees ${listSome(ids)}.` : '';
}
