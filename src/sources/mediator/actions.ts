import type { Action } from '../../model/action.ts';

export const MODES = ['commander', 'observer'] as const;
export type Mode = (typeof MODES)[number];

export const REASONS = ['timeout', 'max_attempts', 'agent_request', 'deadlock'] as const;
export type Reason = (typeof REASONS)[number];

export const MODE_MEANINGS: Record<Mode, string> = {
  commander: 'you approve each step, and nothing is dispatched unasked',
  observer: 'you are asked only on failure and before the merge',
};

const kinds = ['mediator'] as const;

export const ACTIONS: readonly Action[] = [
  {
    name: 'escalate',
    command: 'escalate',
    label: 'escalate',
    help: 'Mark a task failed and ask the owner what to do',
    example: 'escalate 02-payment-api --reason max_attempts --error "The key was refused" --wait',
    kinds,
    target: 'task',
    inputs: [
      { name: 'reason', help: 'the kind of failure', type: 'choice', choices: REASONS, required: true },
      { name: 'error', help: 'the last error, or the question', type: 'text' },
      { name: 'wait', help: 'wait for the decision, and print it', type: 'flag' },
      { name: 'timeout', help: 'give up waiting after this many seconds', type: 'number' },
    ],
    who: 'agent',
  },
  // Anyone may read the mode and only the owner may switch it, so each mode is a subcommand with rules of its own.
  {
    name: 'mode',
    command: 'mode',
    label: 'show mode',
    help: "Show or switch the agent team's mode",
    example: 'mode',
    kinds,
    target: 'source',
    inputs: [{ name: 'mode', help: 'the mode to switch to', type: 'choice', choices: MODES, positional: true }],
    reads: true,
  },
  ...MODES.map(
    (mode): Action => ({
      name: mode,
      command: `mode ${mode}`,
      label: `${mode} mode`,
      help: `Switch to ${mode} mode: ${MODE_MEANINGS[mode]}`,
      example: `mode ${mode}`,
      kinds,
      target: 'source',
      inputs: [],
      who: 'owner',
    }),
  ),
  {
    name: 'team-log',
    command: 'team-log',
    label: 'team log',
    help: "Read the agent team's log, from its end",
    example: 'team-log',
    kinds,
    target: 'source',
    inputs: [{ name: 'before', help: 'show the page that ends at this byte', type: 'number' }],
    reads: true,
  },
  {
    name: 'candidate',
    command: 'candidate',
    label: 'read result',
    help: "Read the agent team's finished result, which waits to be accepted or rejected",
    example: 'candidate',
    kinds,
    target: 'source',
    inputs: [],
    reads: true,
  },
];
