import { defineHandler } from '../../handler.ts';
import { FAIL } from '../../shared/task-actions.ts';
import { changeTask } from '../changes/change-task.ts';
import type { MediatorSource } from '../source.ts';
import { offerTransition } from '../transitions.ts';

export const fail = defineHandler(FAIL, {
  offer: ({ task, view }) =>
    offerTransition('fail', task, view, () => ({
      effect: `Mark ${task.id} failed. An agent that is working on it is not stopped.`,
    })),
  run: (job, source: MediatorSource) =>
    changeTask(job, source, 'fail', ({ id, attempts }) => ({
      summary: `Marked ${id} failed`,
      event: { action: 'failed', fields: { attempts }, note: job.inputs.reason },
    })),
});
