import { agentNameOf } from '../../../model/permission.ts';
import { refuseAsUsageError } from '../../../model/plan.ts';
import { defineHandler } from '../../handler.ts';
import { CLAIM } from '../../shared/task-actions.ts';
import { handOver, offerHandOver, othersTaskRefusal } from '../assign.ts';
import { changeTask } from '../change-tasks.ts';
import type { PondSource } from '../source.ts';
import { labelOf } from '../transitions.ts';

export const claim = defineHandler(CLAIM, {
  offer: ({ task, view }) => offerHandOver('claim', task, view, `Claim ${labelOf(task)} for an agent.`),
  run: (job, source: PondSource) =>
    changeTask(job, source, 'claim', (task, view) => {
      const name = job.inputs.agent ?? agentNameOf(job.actor);
      if (name === undefined) return refuseAsUsageError('--agent is needed: who takes the task.');
      const refusal = othersTaskRefusal(task, name.trim(), job.actor);
      return refusal ?? handOver({ task, view, name, from: null }, (agent) => `Claimed ${labelOf(task)} for ${agent}`);
    }),
});
