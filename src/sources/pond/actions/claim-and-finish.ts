/** What an agent does with a task: claim it, and then complete it or fail it. */
import { agentNameOf } from '../../../model/permission.ts';
import { refuse, refuseAsUsageError } from '../../../model/plan.ts';
import { defineHandler } from '../../handler.ts';
import { CLAIM, COMPLETE, FAIL } from '../../shared/actions/task-actions.ts';
import { handOver, offerHandOver, othersTaskRefusal } from '../changes/assign.ts';
import { changeTask } from '../changes/change-tasks.ts';
import { labelOf, missingFieldRefusal, offerTransition } from '../changes/transitions.ts';
import { SKIPPED } from '../formats/task-file.ts';
import type { PondSource } from '../source.ts';
import { LEADER } from '../team/roster.ts';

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

export const fail = defineHandler(FAIL, {
  offer: ({ task }) => offerTransition('fail', task, `Mark ${labelOf(task)} failed.`),
  run: (job, source: PondSource) =>
    changeTask(job, source, 'fail', (task) => {
      const failureReason = job.inputs.reason.trim();
      if (failureReason.startsWith(SKIPPED) && !job.actor.isOwner) {
        return refuse(`A reason that starts "${SKIPPED}" would hide the failure from the owner. Give another.`);
      }
      return {
        summary: `Marked ${labelOf(task)} failed`,
        fields: { status: 'failed', failureReason },
        audience: [task.agent, LEADER],
        advice: [`Reason: ${failureReason}`],
      };
    }),
});
