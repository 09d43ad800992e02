import { agentNameOf } from '../../../model/permission.ts';
import { type Refusal, refuse, refuseAsUsageError } from '../../../model/plan.ts';
import { OWNER } from '../../../model/vocabulary.ts';
import { defineHandler } from '../../handler.ts';
import { CLAIM } from '../../shared/task-actions.ts';
import { offerAgents } from '../../shared/task-offers.ts';
import { changeTask } from '../changes/change-task.ts';
import { agentNamed, isNamed, isWorker, type PlanContext } from '../changes/plan-context.ts';
import { openRunIn } from '../run/decisions.ts';
import type { MediatorSource } from '../source.ts';
import { otherAgents } from '../swap-ranking.ts';
import { offerTransition } from '../transitions.ts';

export const claim = defineHandler(CLAIM, {
  offer({ task, view, agent }) {
    const own = agent && agent.state !== 'gone' ? [{ value: agent.id, note: 'its owner' }] : [];
    const you = { value: OWNER, note: 'you' };
    const nobody = task.agent === null && openRunIn(view) ? [{ value: '', note: 'a new agent' }] : [];
    const first = task.agent === OWNER ? [you] : [...own, ...nobody];
    const effect = `Mark ${task.id} in progress. The scheduler will then not dispatch it.`;
    return offerTransition('claim', task, view, () =>
      offerAgents(effect, [...new Set([...first, ...otherAgents(task, view), you])]),
    );
  },
  run: (job, source: MediatorSource) =>
    changeTask(job, source, 'claim', (task, context) => {
      const given = job.inputs.agent ?? agentNameOf(job.actor) ?? task.agent;
      if (given === null && openRunIn(context.view))
        return { summary: `Claimed ${task.id}`, event: { action: 'claim' } };
      if (given === null) return refuseAsUsageError(`${task.id} has no owner. Say who takes it with --agent.`);
      const owner = agentNamed(context, given);
      if (typeof owner !== 'string') return owner;
      const refusal = refusalForAgent(context, task.id, owner);
      if (refusal) return refusal;
      return {
        summary: `Claimed ${task.id} for ${owner}`,
        fields: owner === task.agent ? {} : { owner },
        event: { action: 'claim', fields: { owner } },
      };
    }),
});

function refusalForAgent({ actor, team }: PlanContext, id: string, claimer: string): Refusal | null {
  if (!actor.isOwner && claimer === OWNER) return refuse(`Only the owner can take ${id} over. Escalate it instead.`);
  if (!isWorker(actor)) return null;
  if (team.mode === 'commander')
    return refuse(`The team is in commander mode, in which the owner starts each task. Leave ${id} until then.`);
  return isNamed(actor, claimer) ? null : refuse(`${actor.name} can claim ${id} only for itself, not for ${claimer}.`);
}
