import { defineHandler } from '../../handler.ts';
import { SKIP } from '../../shared/task-actions.ts';
import { changeTask } from '../change-tasks.ts';
import { skippedFields } from '../formats/task-file.ts';
import { LEADER } from '../roster.ts';
import type { PondSource } from '../source.ts';
import { describeLostClaim, labelOf, offerTransition } from '../transitions.ts';

export const skip = defineHandler(SKIP, {
  offer: ({ task }) =>
    offerTransition('skip', task, `Give ${labelOf(task)} up. Pond will show it as failed.${describeLostClaim(task)}`),
  run: (job, source: PondSource) =>
    changeTask(job, source, 'skip', (task) => {
      const note = job.inputs.note?.trim();
      const stop = task.status === 'active' ? `${task.agent ?? 'Its agent'} should stop work on it.` : undefined;
      return {
        summary: `Skipped ${labelOf(task)}`,
        fields: skippedFields(note),
        audience: [task.agent, LEADER],
        advice: [note && `Why: ${note}`, stop],
      };
    }),
});
