import { SwarmError } from '../../../model/errors.ts';
import type { Task } from '../../../model/snapshot.ts';
import { plural } from '../../../model/text.ts';
import { defineHandler } from '../../handler.ts';
import { ABORT } from '../../shared/task-actions.ts';
import { commitTeamPlan } from '../changes/commit-plan.ts';
import type { MediatorSource } from '../source.ts';

export const abort = defineHandler(ABORT, {
  offer({ view: { source, tasks } }) {
    const { pending, running } = countUnfinished(tasks);
    const effect = `skip ${plural(pending, 'pending task')}, let ${running} in progress finish`;
    return {
      effect: `Abort the run in ${source.name}: ${effect}, switch to commander mode and write a report. Nothing is cleaned up.`,
      basis: [pending, running],
    };
  },
  async run(job, source: MediatorSource) {
    const { findWorkspaces } = await import('../abort/workspaces.ts');
    const { planAbort } = await import('../abort/plan-abort.ts');
    const workspaces = await findWorkspaces(source.team, source.context.run, job.signal);
    if (job.signal.aborted) throw new SwarmError('failed', 'The abort was interrupted. Nothing was written.');
    return commitTeamPlan(job, source, (context) => planAbort(context, workspaces));
  },
});

const counted = new WeakMap<readonly Task[], { pending: number; running: number }>();

/** The footer asks for the offer on every key, so each list of tasks is counted once. */
function countUnfinished(tasks: readonly Task[]) {
  const count = (status: string) => tasks.reduce((sum, { nativeStatus }) => sum + Number(nativeStatus === status), 0);
  const counts = counted.get(tasks) ?? { pending: count('pending'), running: count('in_progress') };
  counted.set(tasks, counts);
  return counts;
}
