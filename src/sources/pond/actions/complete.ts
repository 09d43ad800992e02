import { defineHandler } from '../../handler.ts';
import { COMPLETE } from '../../shared/task-actions.ts';
import { changeTask } from '../change-tasks.ts';
import { LEADER } from '../roster.ts';
import type { PondSource } from '../source.ts';
import { labelOf, offerTransition } from '../transitions.ts';

export const complete = defineHandler(COMPLETE, {
  offer: ({ task }) => offerTransition('complete', task, `Mark ${labelOf(task)} done.`),
  run: (job, source: PondSource) =>
    changeTask(job, source, 'complete', (task) => ({
      summary: `Completed ${labelOf(task)}`,
      fields: { status: 'done', failureReason: undefined },
      audience: [task.agent, LEADER],
      advice: [],
    })),
});
