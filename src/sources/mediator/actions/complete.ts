import { defineHandler } from '../../handler.ts';
import { COMPLETE } from '../../shared/task-actions.ts';
import { changeTask } from '../changes/change-task.ts';
import type { MediatorSource } from '../source.ts';
import { describeFreed, offerTransition } from '../transitions.ts';

export const complete = defineHandler(COMPLETE, {
  offer: ({ task, view }) =>
    offerTransition('complete', task, view, () => ({ effect: `Mark ${task.id} done.${describeFreed(task, view)}` })),
  run: (job, source: MediatorSource) =>
    changeTask(job, source, 'complete', ({ id }, _, { gate }) => ({
      summary: `Completed ${id}`,
      event: { action: 'done' },
      report: job.inputs,
      warnings: (job.inputs.gate ?? gate.status) === 'failed' ? [`The quality gate of ${id} says failed.`] : [],
    })),
});
