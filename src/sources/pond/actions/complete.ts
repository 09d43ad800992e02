import { refuse } from '../../../model/plan.ts';
import { defineHandler } from '../../handler.ts';
import { COMPLETE } from '../../shared/task-actions.ts';
import { changeTask } from '../change-tasks.ts';
import { missingFieldRefusal } from '../missing-fields.ts';
import { LEADER } from '../roster.ts';
import type { PondSource } from '../source.ts';
import { labelOf, offerTransition } from '../transitions.ts';

export const complete = defineHandler(COMPLETE, {
  offer: ({ task }) => offerTransition('complete', task, `Mark ${labelOf(task)} done.`),
  run: (job, source: PondSource) =>
    changeTask(job, source, 'complete', (task) => {
      const refusal = missingFieldRefusal(job.inputs);
      if (refusal) return refuse(refusal);
      return {
        summary: `Completed ${labelOf(task)}`,
        fields: { status: 'done', failureReason: undefined },
        audience: [task.agent, LEADER],
        advice: [],
      };
    }),
});
