import type { Plan } from '../../../model/plan.ts';
import type { Job } from '../../system.ts';
import type { MediatorSource } from '../source.ts';
import { confirmDelivery } from '../waiting/delivery-state.ts';
import type { PlanContext } from './plan-context.ts';

/** The part of a job that is the same for every action. */
export type MediatorJob = Omit<Job, 'inputs'>;

/** Makes a plan under the lock, from the files as they are then, and writes it. */
export function commitTeamPlan(job: MediatorJob, source: MediatorSource, plan: (context: PlanContext) => Plan) {
  return job.commit(
    (files, view) =>
      plan({
        files,
        view,
        team: source.team,
        now: source.context.now(),
        actor: job.actor,
      }),
    (change) => confirmDelivery(change, source.layout, job.signal),
  );
}
