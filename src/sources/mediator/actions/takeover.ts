import { OWNER } from '../../../model/vocabulary.ts';
import { defineHandler } from '../../handler.ts';
import { changeTask } from '../changes/change-task.ts';
import { modeEdit } from '../changes/plan-context.ts';
import type { MediatorSource } from '../source.ts';
import { offerTransition } from '../transitions.ts';
import { offerMode, switchMode } from './mode.ts';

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
