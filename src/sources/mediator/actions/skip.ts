import { defineHandler } from '../../handler.ts';
import { SKIP } from '../../shared/task-actions.ts';
import { changeTask } from '../changes/change-task.ts';
import { hasMergedWork } from '../run/decisions.ts';
import type { MediatorSource } from '../source.ts';
import { describeFreed, offerTransition } from '../transitions.ts';

export const skip = defineHandler(SKIP, {
  offer: ({ task, view }) =>
    offerTransition('skip', task, view, () => ({
      effect: `Skip ${task.id}.${describeFreed(task, view)}`,
      ...(hasMergedWork(task, view) && { confirm: true }),
    })),
  run(job, source: MediatorSource) {
    const { note } = job.inputs;
    return changeTask(job, source, 'skip', ({ id }) => ({
      summary: `Skipped ${id}`,
      event: { action: 'skip', note },
      decision: { answer: { user_decision: 'skip', note }, words: `skip ${id}` },
    }));
  },
});
