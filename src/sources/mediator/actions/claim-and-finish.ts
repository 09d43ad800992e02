/** What an agent does with a task: claim it, and then complete, fail or escalate it. */

import { hostname } from 'node:os';
import { SwarmError } from '../../../model/errors.ts';
import { agentNameOf } from '../../../model/permission.ts';
import { type Refusal, refuse, refuseAsUsageError } from '../../../model/plan.ts';
import { OWNER } from '../../../model/vocabulary.ts';
import { defineHandler } from '../../handler.ts';
import { flag, number, oneOf, optional, text } from '../../inputs.ts';
import { CLAIM, COMPLETE, FAIL, offerAgents } from '../../shared/actions/task-actions.ts';
import { changeTask } from '../changes/change-task.ts';
import { commitTeamPlan } from '../changes/commit-plan.ts';
import { planEscalation, type Question } from '../changes/escalate.ts';
import { agentNamed, isNamed, isWorker, type PlanContext } from '../changes/plan-context.ts';
import { describeFreed, offerTransition } from '../changes/transitions.ts';
import { openRunIn } from '../run/decisions.ts';
import type { MediatorSource } from '../source.ts';
import { otherAgents } from '../view/swap-ranking.ts';
import { REASONS } from '../vocabulary.ts';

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

export const complete = defineHandler(COMPLETE, {
  offer: ({ task, view }) =>
    offerTransition('complete', task, view, () => ({ effect: `Mark ${task.id} done.${describeFreed(task, view)}` })),
  run: (job, source: MediatorSource) =>
    changeTask(job, source, 'complete', ({ id }, _, { gate }) => ({
      summary: `Completed ${id}`,
      event: { action: 'done' },
      report: job.inputs,
      warnings: (job.inputs.gate ?? gate.status) === 'failed' ? [`The quality gate of ${id} says failed.`] : [],
    })),
});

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

export const escalate = defineHandler(
  {
    name: 'escalate',
    command: 'escalate',
    label: 'escalate',
    help: 'Mark a task failed and ask the owner what to do',
    example: 'escalate 02-payment-api --reason max_attempts --error "The key was refused" --wait',
    target: 'task',
    inputs: {
      reason: oneOf(REASONS, 'the kind of failure'),
      error: optional(text('the last error, or the question')),
      wait: flag('wait for the decision, and print it'),
      timeout: optional(number('give up waiting after this many seconds')),
    },
    who: 'agent',
  },
  {
    offer: ({ task, view }) =>
      offerTransition('escalate', task, view, () => ({ effect: `Mark ${task.id} failed, and ask the owner.` })),
    // The selection is left out of the job, so that a waiter does not keep the whole team in memory.
    async run({ selection, ...job }, source: MediatorSource) {
      const { reason, error = null, wait, timeout } = job.inputs;
      if (timeout !== undefined && !wait) throw new SwarmError('usage', '--timeout needs --wait.');
      const { id } = selection.task;
      const waiter = { pid: process.pid, host: hostname(), ...(!job.actor.isOwner && { name: job.actor.name }) };
      const question: Question = { reason, error, waiter: wait ? waiter : null };
      if (!wait || job.dryRun) return commitTeamPlan(job, source, (context) => planEscalation(context, id, question));
      const { askAndWait } = await import('../waiting/ask-owner.ts');
      return askAndWait(job, source, id, question);
    },
  },
);
