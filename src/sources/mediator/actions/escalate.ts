import { hostname } from 'node:os';
import { SwarmError } from '../../../model/errors.ts';
import { defineHandler } from '../../handler.ts';
import { flag, number, oneOf, optional, text } from '../../inputs.ts';
import { commitTeamPlan } from '../changes/commit-plan.ts';
import { planEscalation, type Question } from '../changes/escalate.ts';
import type { MediatorSource } from '../source.ts';
import { offerTransition } from '../transitions.ts';
import { REASONS } from '../vocabulary.ts';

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
