import { randomUUID } from 'node:crypto';
import { Overtaken } from '../../files/commit.ts';
import type { FreshFiles } from '../../files/fresh.ts';
import { tryStat } from '../../files/try-stat.ts';
import type { Outcome } from '../../model/action.ts';
import { type Plan, refuse } from '../../model/plan.ts';
import type { View } from '../../model/snapshot.ts';
import type { Instance } from '../../programs/openclaw.ts';
import type { Context, Job } from '../system.ts';
import type { Board } from './board.ts';
import { sendNotices } from './notices.ts';
import { planAbort, planAdd, planMove } from './plans.ts';
import { isMove } from './transitions.ts';

export function perform(job: Job, board: Board, instance: Instance, context: Context): Promise<Outcome> {
  const { action, target, inputs, actor } = job;
  const newId = randomUUID();
  // The lock's scope is fixed before the plan runs, so a file that appears later is not part of this change.
  const { paths } = board;
  let isAbsent = !job.dryRun && !tryStat(paths[0]);
  const plan = (files: FreshFiles, view: View): Plan => {
    if (isAbsent && files.text(paths[0]) !== null) {
      // It may have been made after we looked for a file to lock: start again, and hold its flock.
      isAbsent = false;
      throw new Overtaken(paths[0]);
    }
    const planning = { files, view, inputs, actor, board: { paths, idInFile: board.idInFile }, now: context.now() };
    if (action === 'add') return planAdd(newId, planning);
    if (action === 'abort') return planAbort(planning);
    return isMove(action) ? planMove(action, target, planning) : refuse(`Pond has no ${action}.`);
  };
  return job.commit(plan, (change) => sendNotices(change, instance, context));
}
