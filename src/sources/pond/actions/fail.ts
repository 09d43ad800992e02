import { refuse } from '../../../model/plan.ts';
import { defineHandler } from '../../handler.ts';
import { FAIL } from '../../shared/task-actions.ts';
import { changeTask } from '../change-tasks.ts';
import { SKIPPED } from '../formats/task-file.ts';
import { LEADER } from '../roster.ts';
import type { PondSource } from '../source.ts';
import { labelOf, offerTransition } from '../transitions.ts';

export const fail = defineHandler(FAIL, {
  offer: ({ task }) => offerTransition('fail', task, `Mark ${labelOf(task)} failed.`),
  run: (job, source: PondSource) =>
    changeTask(job, source, 'fail', (task) => {
      const failureReason = job.inputs.reason.trim();
      if (failureReason.startsWith(SKIPPED) && !job.actor.isOwner) {
        return refuse(`A reason that starts "${SKIPPED}" would hide the failure from the owner. Give another.`);
      }
      return {
        summary: `Marked ${labelOf(task)} failed`,
        fields: { status: 'failed', failureReason },
        audience: [task.agent, LEADER],
        advice: [`Reason: ${failureReason}`],
      };
    }),
});
