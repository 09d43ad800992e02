import { defineHandler } from '../../handler.ts';
import { REOPEN } from '../../shared/task-actions.ts';
import { release } from '../assign.ts';
import { changeTask } from '../change-tasks.ts';
import type { PondSource } from '../source.ts';
import { labelOf, offerTransition } from '../transitions.ts';

export const reopen = defineHandler(REOPEN, {
  offer: ({ task }) => offerTransition('reopen', task, `Open ${labelOf(task)} again, dropping its claim and reason.`),
  run: (job, source: PondSource) =>
    changeTask(job, source, 'reopen', (task, view) => ({
      summary: `Reopened ${labelOf(task)}`,
      ...release(task, view, job.actor),
    })),
});
