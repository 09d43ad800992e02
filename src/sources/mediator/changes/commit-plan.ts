import { isRefusal, type Plan } from '../../../model/plan.ts';
import type { Job } from '../../system.ts';
import { isOpen } from '../formats/run-file.ts';
import type { MediatorSource } from '../source.ts';
import { confirmDelivery } from '../waiting/delivery-state.ts';
import type { PlanContext } from './plan-context.ts';

/** The part of a job that is the same for every action. */
export type MediatorJob = Omit<Job, 'inputs'>;

/** Makes a plan under the lock, from the files as they are then, and writes it. */
export function commitTeamPlan(job: MediatorJob, source: MediatorSource, plan: (context: PlanContext) => Plan) {
  return job.commit(
    (files, view) => {
      const { team } = source;
      const planned = plan({ files, view, team, now: source.context.now(), actor: job.actor });
      // A run reads its decisions from the files, so there is no scheduler to tell.
      return team.run && isOpen(team.run) && !isRefusal(planned) ? { ...planned, tell: undefined } : planned;
    },
    (change) => confirmDelivery(change, source.layout, job.signal),
  );
}
