import { optional, text } from '../../inputs.ts';
import { formatNumbers } from '../rules/board.ts';
import { announce, isFullyPaused, loopCommand, loopHandler } from './define.ts';

export const freeze = loopHandler(
  {
    ...loopCommand('freeze', 'Stop merges and deploys', '--as owner'),
    key: 'F',
    target: 'source',
    inputs: { reason: optional(text('why, for the teams to read', { ask: true })) },
    who: 'owner',
  },
  {
    offer: ({ frozen, resumed }) =>
      frozen.length > 0 && !resumed
        ? { refusal: 'There is a freeze already.' }
        : { effect: 'Stop all merges and deploys until you unfreeze.' },
    run: (session, { reason }) => announce(session, (plans, loop, issue) => plans.freeze(loop, issue, reason)),
  },
);

export const unfreeze = loopHandler(
  { ...loopCommand('unfreeze', 'End the freeze', '--as owner'), key: 'U', target: 'source', inputs: {}, who: 'owner' },
  {
    offer(details) {
      if (isFullyPaused(details)) return { refusal: 'The loop is paused: post a restart list instead.' };
      if (details.frozen.length === 0) return { refusal: 'There is no freeze.' };
      return { effect: `Take the freeze label off ${formatNumbers(details.frozen)}.` };
    },
    run: (session) => announce(session, (plans, loop, issue) => plans.unfreeze(loop, issue)),
  },
);
