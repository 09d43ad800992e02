import { defineHandler } from '../../handler.ts';
import { RETRY } from '../../shared/task-actions.ts';
import { release } from '../assign.ts';
import { changeTask } from '../change-tasks.ts';
import type { PondSource } from '../source.ts';
import { describeLostClaim, labelOf, offerTransition } from '../transitions.ts';

export const retry = defineHandler(RETRY, {
  offer({ task }) {
    const effect = `Open ${labelOf(task)} again, for any agent to claim.${describeLostClaim(task)}`;
    return offerTransition('retry', task, `${effect} A hint goes to whoever claims it.`);
  },
  run: (job, source: PondSource) =>
    changeTask(job, source, 'retry', (task, view) => ({
      summary: `Opened ${labelOf(task)} for another try`,
      ...release(task, view, job.actor, job.inputs.note?.trim()),
    })),
});
