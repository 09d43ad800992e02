/** The actions on tasks that several systems share. Each system's handler gives one its own meaning. */

import type { Choice, Proposal } from '../../../model/action.ts';
import { declareAction } from '../../handler.ts';
import { list, longText, offeredChoice, oneOf, optional, text } from '../../inputs.ts';
import type { Handler, Source } from '../../system.ts';

const note = (help: string) => optional(text(help, { ask: true }));

const WORK_REPORT = {
  outputs: optional(list('the files that the task has made')),
  gate: optional(oneOf(['passed', 'failed', 'pending'], 'what its quality gate says')),
  'gate-note': optional(text('why the gate says so')),
};

export const CLAIM = declareAction({
  name: 'claim',
  command: 'task claim',
  key: 'c',
  label: 'claim',
  help: 'Give an open task to an agent',
  example: 'task claim 06-docs --agent writer',
  target: 'task',
  takesSeveral: true,
  inputs: { agent: optional(offeredChoice('who takes it (default: the agent named by --as)', { ask: true })) },
});

export const COMPLETE = declareAction({
  name: 'complete',
  command: 'task complete',
  key: 'd',
  label: 'done',
  help: 'Mark an active task done',
  example: 'task complete 03-cart-page',
  target: 'task',
  takesSeveral: true,
  inputs: WORK_REPORT,
});

export const RETRY = declareAction({
  name: 'retry',
  command: 'task retry',
  key: 'r',
  label: 'retry',
  help: 'Put a failed task back in the queue',
  example: 'task retry 02-payment-api --note "The key is renewed"',
  target: 'task',
  takesSeveral: true,
  inputs: { note: note('a hint for the agent') },
  who: 'leader',
  isTypedToAgent: true,
});

export const SWAP = declareAction({
  name: 'swap',
  command: 'task swap',
  key: 'w',
  label: 'swap',
  help: 'Hand a task to another agent',
  example: 'task swap 02-payment-api --agent fullstack',
  target: 'task',
  takesSeveral: true,
  inputs: { agent: offeredChoice('the new agent'), note: note('a hint for the new agent') },
  recipient: 'agent',
  who: 'leader',
  isTypedToAgent: true,
});

export const SKIP = declareAction({
  name: 'skip',
  command: 'task skip',
  key: 'x',
  label: 'skip',
  help: 'Give a task up, so that what waits for it can run',
  example: 'task skip 02-payment-api --note "Not in this release"',
  target: 'task',
  takesSeveral: true,
  inputs: { note: note('why it is skipped') },
  who: 'owner',
  isTypedToAgent: true,
});

export const FAIL = declareAction({
  name: 'fail',
  command: 'task fail',
  key: 'f',
  label: 'fail',
  help: 'Mark a task failed',
  example: 'task fail 03-cart-page --reason "The design is missing"',
  target: 'task',
  takesSeveral: true,
  inputs: { reason: text('what went wrong') },
});

export const ABORT = declareAction({
  name: 'abort',
  command: 'abort',
  key: 'A',
  label: 'abort',
  help: "Stop one source's run: nothing new starts, and running work may finish",
  example: 'abort --yes',
  target: 'source',
  inputs: {},
  confirm: true,
  who: 'owner',
});

export const ADD = declareAction({
  name: 'add',
  command: 'task add',
  key: '+',
  label: 'new task',
  help: 'Add a task',
  example: 'task add "Write the changelog" --agent writer --after 06-docs',
  target: 'source',
  inputs: {
    title: text('what is to be done', { positional: true }),
    agent: optional(offeredChoice('who it is for', { ask: true })),
    after: optional(list('tasks that must finish first', { ask: true })),
    body: optional(longText('a description, in Markdown', { ask: true })),
  },
});

export const EDIT = declareAction({
  name: 'edit-task',
  command: 'task edit',
  label: 'edit task',
  help: "Change a task's title, description, dependencies, outputs or quality gate",
  example: 'task edit 06-docs --title "Write the API guide" --after 02-payment-api',
  target: 'task',
  inputs: {
    title: optional(text('the new title', { ask: true })),
    after: optional(list('the tasks that must finish first, or "none"', { ask: true })),
    body: optional(longText('the new description, in Markdown', { ask: true })),
    ...WORK_REPORT,
  },
});

export const REOPEN = declareAction({
  name: 'reopen',
  command: 'task reopen',
  label: 'reopen',
  help: 'Make a task open again',
  example: 'task reopen 01-schema',
  target: 'task',
  takesSeveral: true,
  inputs: {},
});

/** The handlers of a system that supports every basic task action. With this type, a missing one does not compile. */
export type TaskHandlers<Opened extends Source> = Record<
  'claim' | 'complete' | 'retry' | 'swap' | 'skip' | 'fail' | 'abort',
  Handler<Opened>
>;

/** An offer whose `agent` is picked from a list, the first by default. */
export function offerAgents(effect: string, agents: Choice[]): Omit<Proposal, 'basis'> {
  return { effect, preset: { agent: agents[0]?.value }, choices: { agent: agents } };
}

/** The choice that leaves a new task without an agent. */
export const NOBODY_YET: Choice = { value: '', note: 'nobody yet' };
