import { defineHandler } from '../../handler.ts';
import { SWAP } from '../../shared/task-actions.ts';
import { handOver, offerHandOver } from '../assign.ts';
import { changeTask } from '../change-tasks.ts';
import type { PondSource } from '../source.ts';
import { describeLostClaim, labelOf } from '../transitions.ts';

export const swap = defineHandler(SWAP, {
  offer: ({ task, view }) =>
    offerHandOver('swap', task, view, `Hand ${labelOf(task)} to another agent.${describeLostClaim(task)}`),
  run: (job, source: PondSource) =>
    changeTask(job, source, 'swap', (task, view) =>
      handOver(
        { task, view, name: job.inputs.agent, from: task.agent, note: job.inputs.note?.trim() },
        (agent) => `Handed ${labelOf(task)} to ${agent}`,
      ),
    ),
});
