/**
 * What the owner's decisions on a task mean while a run is open. A decision only changes the team's files. The runner sees
 * that, and stops or starts the agent.
 */
import type { Actor } from '../../../model/action.ts';
import { type Refusal, refuse } from '../../../model/plan.ts';
import type { Task, View } from '../../../model/snapshot.ts';
import { OWNER } from '../../../model/vocabulary.ts';
import { isUnderWay, type Run, type Stage, withWork, workOn } from '../formats/run-file.ts';
import { detailsOf } from '../view/details.ts';
import type { RunDetails } from './view.ts';

export type TaskDecision = 'claim' | 'complete' | 'retry' | 'swap' | 'skip' | 'takeover' | 'fail' | 'reopen';

export function openRunIn(view: View): RunDetails | null {
  const { run } = detailsOf(view);
  return run?.isOpen ? run : null;
}

const workIn = (view: View, id: string) => openRunIn(view)?.work.find(({ task }) => task === id);

/** Whether the run has the task in hand, so that a decision can stop what is being done for it. */
export const isHeldByRun = ({ id }: Task, view: View): boolean => isUnderWay(workIn(view, id)?.stage);

/** Whether the task has work of its own that the run's branch lacks. */
export function hasUnmergedWork({ id }: Task, view: View): boolean {
  const work = workIn(view, id);
  return Boolean(work?.folder) && work?.stage !== 'merged';
}

/** A task that was reopened has left work on the run's branch, also once the run has ended. */
export const hasMergedWork = ({ id }: Task, view: View): boolean =>
  detailsOf(view).run?.work.some(({ task, wasMerged }) => task === id && wasMerged) ?? false;

export const PAUSED_NOTE = 'The run is paused, so this takes effect once `swarmtop run` goes on.';

/** The sentence of a decision's prompt, where the run gives the decision another meaning than it usually has. */
export function effectInRun(decision: TaskDecision, task: Task, view: View): string | undefined {
  const run = openRunIn(view);
  const { id } = task;
  if (decision === 'skip' && hasMergedWork(task, view))
    return `Skip ${id}. What was merged before it was reopened stays in the result; only its later work is left out.`;
  if (!run || (decision !== 'claim' && decision !== 'takeover' && !hasUnmergedWork(task, view))) return undefined;
  const stopped = isHeldByRun(task, view) && task.agent !== OWNER ? ' Its agent is stopped.' : '';
  const effect = {
    claim: `Start ${id} now, in a worktree of its own.`,
    complete: `Take the work on ${id} as it is: commit it, ${run.settings.gate ? 'put it through the gate, ' : ''}and merge it into the run's branch.`,
    retry: `Give ${id} fresh attempts, in the same worktree, with your note and the last error.`,
    swap: `Start another agent on ${id}, in the same worktree. Its attempts are kept.`,
    skip: `Skip ${id}, and leave its work out of the result.`,
    takeover: `Take ${id} yourself, in its worktree, and switch ${view.source.name} to commander mode.`,
    fail: `Mark ${id} failed.`,
    reopen: `Open ${id} again, in the same worktree.`,
  }[decision];
  return `${effect}${stopped}${run.runner ? '' : ` ${PAUSED_NOTE}`}`;
}

/** The run alone hands out and finishes tasks. A claim starts an agent, which no agent may do for the owner. */
export function actorRefusalInRun(
  decision: TaskDecision | 'escalate' | 'add' | 'edit',
  actor: Pick<Actor, 'isOwner' | 'agentVariable'>,
): Refusal | null {
  if (!actor.isOwner && (decision === 'add' || decision === 'edit'))
    return refuse('A run starts an agent for each task, so only the owner adds or edits one. Nothing was written.');
  if (!actor.isOwner) {
    const remedy = 'A worker ends its last message with "RESULT: done" or "RESULT: failed" and the reason';
    return refuse(`\`swarmtop run\` hands out and finishes this team's tasks. ${remedy}. Nothing was written.`);
  }
  const startsAgent = decision === 'claim' && actor.agentVariable !== undefined;
  return startsAgent
    ? refuse('In a run, a claim starts an agent, which only the owner may do. Nothing was written.')
    : null;
}

/** The run after a decision that leaves the task with `owner`. It is the same object if the decision does not concern it. */
export function runAfter(run: Run, decision: TaskDecision, id: string, owner: string | null): Run {
  const work = workOn(run, id);
  const isUnmerged = Boolean(work?.checkout) && work?.stage !== 'merged';
  const to = (stage: Stage) => withWork(run, id, { stage, report: null });
  if (decision === 'claim' || decision === 'takeover') return to(owner === OWNER ? 'taken' : 'approved');
  if (decision === 'complete' && isUnmerged) return to('checking');
  if ((decision === 'retry' || decision === 'swap') && isUnmerged && owner !== OWNER && run.ending === null)
    return to('approved');
  return work ? to('resting') : run;
}
