/** The ways out for a task that went wrong: retry, swap, skip, take over, abort and reopen. */

import { SwarmError } from '../../../model/errors.ts';
import { memoize } from '../../../model/memoize.ts';
import { type Refusal, refuse } from '../../../model/plan.ts';
import type { Task, View } from '../../../model/snapshot.ts';
import { plural, sameName, shellQuote } from '../../../model/text.ts';
import { OWNER } from '../../../model/vocabulary.ts';
import { defineHandler } from '../../handler.ts';
import { ABORT, offerAgents, REOPEN, RETRY, SKIP, SWAP } from '../../shared/actions/task-actions.ts';
import { changeTask, type TaskChange } from '../changes/change-task.ts';
import { commitTeamPlan } from '../changes/commit-plan.ts';
import { agentNamed, modeEdit } from '../changes/plan-context.ts';
import { describeFreed, offerTransition } from '../changes/transitions.ts';
import { openEscalation, type Team } from '../read.ts';
import { hasMergedWork, openRunIn } from '../run/decisions.ts';
import type { MediatorSource } from '../source.ts';
import { detailsOf } from '../view/details.ts';
import { otherAgents } from '../view/swap-ranking.ts';
import { offerMode, switchMode } from './team.ts';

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
      if (sameName(owner, from)) return refuse(`${id} already belongs to ${owner}.`);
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

export const skip = defineHandler(SKIP, {
  offer: ({ task, view }) =>
    offerTransition('skip', task, view, () => ({
      effect: `Skip ${task.id}.${describeFreed(task, view)}`,
      ...(hasMergedWork(task, view) && { confirm: true }),
    })),
  run(job, source: MediatorSource) {
    const { note } = job.inputs;
    return changeTask(job, source, 'skip', ({ id }) => ({
      summary: `Skipped ${id}`,
      event: { action: 'skip', note },
      decision: { answer: { user_decision: 'skip', note }, words: `skip ${id}` },
    }));
  },
});

export const takeover = defineHandler(
  {
    name: 'takeover',
    command: 'takeover',
    key: 't',
    label: 'take over',
    help: 'Take a task yourself and switch to commander mode',
    example: 'takeover 02-payment-api',
    target: 'task',
    takesSeveral: true,
    targetOptional: true,
    inputs: {},
    who: 'owner',
    isTypedToAgent: true,
  },
  {
    offer({ task, view }) {
      if (!task) return offerMode('commander', view);
      const effect = `Take ${task.id} yourself, and switch ${view.source.name} to commander mode.`;
      return offerTransition('takeover', task, view, () => ({ effect }));
    },
    run(job, source: MediatorSource) {
      if (job.target === null) return switchMode(job, source, 'commander');
      return changeTask(job, source, 'takeover', ({ id, agent }, context) => ({
        summary: `Took over ${id}, in commander mode`,
        fields: { owner: OWNER },
        otherEdits: [modeEdit(context, 'commander')],
        event: { action: 'user_takeover', fields: { from: agent, mode: 'commander' } },
        decision: { answer: { user_decision: 'user_takeover' }, words: `take over ${id}, in commander mode` },
      }));
    },
  },
);

export const abort = defineHandler(ABORT, {
  offer({ view: { source, tasks } }) {
    const { pending, running } = countUnfinished(tasks);
    const effect = `skip ${plural(pending, 'pending task')}, let ${running} in progress finish`;
    return {
      effect: `Abort the run in ${source.name}: ${effect}, switch to commander mode and write a report. Nothing is cleaned up.`,
      basis: [pending, running],
    };
  },
  async run(job, source: MediatorSource) {
    const { findWorkspaces } = await import('../abort/workspaces.ts');
    const { planAbort } = await import('../abort/plan-abort.ts');
    const workspaces = await findWorkspaces(source.team, source.context.run, job.signal);
    if (job.signal.aborted) throw new SwarmError('failed', 'The abort was interrupted. Nothing was written.');
    return commitTeamPlan(job, source, (context) => planAbort(context, workspaces));
  },
});

/** The footer asks for the offer on every key, so each list of tasks is counted once. */
const countUnfinished = memoize((tasks: readonly Task[]) => {
  const count = (status: string) => tasks.reduce((sum, { nativeStatus }) => sum + Number(nativeStatus === status), 0);
  return { pending: count('pending'), running: count('in_progress') };
});

export const reopen = defineHandler(REOPEN, {
  offer({ task, view }) {
    const kept =
      task.status === 'failed' ? 'Its owner stays, and one attempt is counted' : 'Its owner and attempts stay';
    return offerTransition('reopen', task, view, () => ({ effect: `Make ${task.id} pending again. ${kept}.` }));
  },
  run: (job, source: MediatorSource) =>
    changeTask(job, source, 'reopen', (task, { team }) => {
      const change = reopening(task, team);
      if (!job.actor.isOwner) return refusalForAgent(task, team) ?? change;
      return { ...change, decision: { answer: { user_decision: 'retry' }, words: `reopen ${task.id}` } };
    }),
});

/** A scheduler tries a failed task again by reopening it, so this is where attempts are counted. */
function reopening({ id, nativeStatus, attempts: used }: Task, { config }: Team): TaskChange {
  if (nativeStatus !== 'failed') return { summary: `Reopened ${id}`, event: { action: 'reopen' } };
  const attempts = (used ?? 0) + 1;
  return {
    summary: `Reopened ${id}, with attempts at ${attempts} (the limit is ${config.maxAttempts})`,
    fields: { attempts },
    event: { action: 'reopen', fields: { attempts } },
  };
}

/** An agent may not reopen a task that the owner has decided on, or has yet to decide on. */
function refusalForAgent({ id, nativeStatus, agent, attempts }: Task, team: Team): Refusal | null {
  if (nativeStatus === 'skipped') return refuse(`${id} was skipped, and only the owner can bring it back.`);
  if (openEscalation(team, id, agent)) return refuse(`${id} waits for the owner's decision.`);
  const { maxAttempts } = team.config;
  if (nativeStatus !== 'failed' || (attempts ?? 0) < maxAttempts) return null;
  return refuse(
    `${id} has used up its ${plural(maxAttempts, 'attempt')}, so the owner decides. ` +
      `Escalate it: swarmtop escalate ${shellQuote(id)} --reason max_attempts --wait`,
  );
}
