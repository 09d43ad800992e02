import { defineHandler } from '../../handler.ts';
import { RETRY } from '../../shared/task-actions.ts';
import { changeTask } from '../changes/change-task.ts';
import type { MediatorSource } from '../source.ts';
import { offerTransition } from '../transitions.ts';

export const retry = defineHandler(RETRY, {
  offer: ({ task, view }) =>
    offerTransition('retry', task, view, () => ({
      effect: `Put ${task.id} back in the queue${task.agent ? ` for ${task.agent}` : ''}, with its attempts at 0.`,
    })),
  run(job, source: MediatorSource) {
    const { note } = job.inputs;
    return changeTask(job, source, 'retry', ({ id, attempts }) => ({
      summary: `Put ${id} back in the queue`,
      fields: attempts === 0 ? {} : { attempts: 0 },
      hint: note,
      event: { action: 'retry', note },
      decision: { answer: { user_decision: 'retry', note }, words: `retry ${id}` },
    }));
  },
});
