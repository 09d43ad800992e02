import { refuse } from '../../../model/plan.ts';
import type { Task, View } from '../../../model/snapshot.ts';
import { OWNER } from '../../../model/vocabulary.ts';
import { defineHandler } from '../../handler.ts';
import { SWAP } from '../../shared/task-actions.ts';
import { offerAgents } from '../../shared/task-offers.ts';
import { changeTask } from '../changes/change-task.ts';
import { agentNamed } from '../changes/plan-context.ts';
import { detailsOf } from '../details.ts';
import { openRunIn } from '../run/decisions.ts';
import type { MediatorSource } from '../source.ts';
import { otherAgents } from '../swap-ranking.ts';
import { offerTransition } from '../transitions.ts';

/** A running task can be swapped only once it has stalled or its agent is gone, and the owner then confirms. */
const transitionFor = ({ id }: Task, view: View) =>
  detailsOf(view).abandoned.includes(id) && !openRunIn(view) ? 'swapRunning' : 'swap';

export const swap = defineHandler(SWAP, {
  offer({ task, view }) {
    const transition = transitionFor(task, view);
    return offerTransition(transition, task, view, () => {
      const agents = otherAgents(task, view);
      if (agents.length === 0) return refuse('There is no other agent. Define one in .claude/agents.');
      const effect = `Hand ${task.id}${task.agent ? ` from ${task.agent}` : ''} to another agent. Its attempts are kept.`;
      if (transition === 'swap') return offerAgents(effect, agents);
      const caution = `It is still marked as running, and ${task.agent ?? 'its agent'} is not stopped.`;
      return { ...offerAgents(`${effect} ${caution}`, agents), confirm: true };
    });
  },
  run(job, source: MediatorSource) {
    const { agent, note } = job.inputs;
    const transition = transitionFor(job.selection.task, job.selection.view);
    return changeTask(job, source, transition, (task, context) => {
      const { id, agent: from } = task;
      if (transitionFor(task, context.view) !== transition) return refuse(`${id} has just been worked on. Look again.`);
      const owner = agentNamed(context, agent);
      if (typeof owner !== 'string') return owner;
      if (owner === OWNER) return refuse(`The scheduler cannot dispatch to you. Take ${id} over instead.`);
      if (owner.toLowerCase() === from?.toLowerCase()) return refuse(`${id} already belongs to ${owner}.`);
      // Attempts survive a swap, so that passing a task around cannot retry it for ever.
      return {
        summary: `Handed ${id} to ${owner}`,
        fields: { owner },
        hint: note,
        event: { action: 'swap_agent', fields: { from, to: owner }, note },
        decision: { answer: { user_decision: 'swap_agent', new_agent: owner, note }, words: `swap ${id} to ${owner}` },
      };
    });
  },
});
