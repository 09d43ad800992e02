import { refuse } from '../../../model/plan.ts';
import { OWNER } from '../../../model/vocabulary.ts';
import { defineHandler } from '../../handler.ts';
import { SWAP } from '../../shared/task-actions.ts';
import { offerAgents } from '../../shared/task-offers.ts';
import { changeTask } from '../changes/change-task.ts';
import { agentNamed } from '../changes/plan-context.ts';
import type { MediatorSource } from '../source.ts';
import { otherAgents } from '../swap-ranking.ts';
import { offerTransition } from '../transitions.ts';

export const swap = defineHandler(SWAP, {
  offer: ({ task, view }) =>
    offerTransition('swap', task, view, () => {
      const agents = otherAgents(task, view);
      if (agents.length === 0) return { refusal: 'There is no other agent. Define one in .claude/agents.' };
      const from = task.agent ? ` from ${task.agent}` : '';
      return offerAgents(`Hand ${task.id}${from} to another agent. Its attempts are kept.`, agents);
    }),
  run: (job, source: MediatorSource) =>
    changeTask(job, source, 'swap', ({ id, agent: from }, context) => {
      const owner = agentNamed(context, job.inputs.agent);
      if (typeof owner !== 'string') return owner;
      if (owner === OWNER) return refuse(`The scheduler cannot dispatch to you. Take ${id} over instead.`);
      if (owner.toLowerCase() === from?.toLowerCase()) return refuse(`${id} already belongs to ${owner}.`);
      // Attempts survive a swap, so that passing a task around cannot retry it for ever.
      return {
        summary: `Handed ${id} to ${owner}`,
        fields: { owner },
        event: { action: 'swap_agent', fields: { from, to: owner } },
        decision: { answer: { user_decision: 'swap_agent', new_agent: owner }, words: `swap ${id} to ${owner}` },
      };
    }),
});
