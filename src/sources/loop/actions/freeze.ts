import { refuse } from '../../../model/plan.ts';
import { optional, text } from '../../inputs.ts';
import type { Item } from '../forge/forge.ts';
import { formatNumbers, hasLabel, type Loop } from '../rules/board.ts';
import { freezeOutlastsPause, frozenBy, pauseOf } from '../rules/stops.ts';
import { type ForgePlan, label, unlabel } from '../rules/writes.ts';
import { announce, announcement, isFullyPaused, loopCommand, loopHandler } from './define.ts';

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
        ? refuse('There is a freeze already.')
        : { effect: 'Stop all merges and deploys until you unfreeze.', basis: [] },
    run: (session, { reason }) => announce(session, (loop, issue) => planFreeze(loop, issue, reason)),
  },
);

export const unfreeze = loopHandler(
  { ...loopCommand('unfreeze', 'End the freeze', '--as owner'), key: 'U', target: 'source', inputs: {}, who: 'owner' },
  {
    offer(details) {
      if (isFullyPaused(details)) return refuse('The loop is paused: post a restart list instead.');
      if (details.frozen.length === 0) return refuse('There is no freeze.');
      return { effect: `Take the freeze label off ${formatNumbers(details.frozen)}.`, basis: details.frozen };
    },
    run: (session) => announce(session, planUnfreeze),
  },
);

/** The label goes on first and comes off last, so that a write that fails half way leaves the loop stopped. */
export function planFreeze(loop: Loop, issue: Item, reason?: string): ForgePlan {
  const name = loop.config.labels.freeze;
  if (hasLabel(issue, name) && (!pauseOf(loop) || freezeOutlastsPause(loop)))
    return refuse('There is a freeze already.');
  return {
    summary: 'Froze merges and deploys',
    writes: [...label(issue, name), announcement(issue, 'freeze.', reason)],
  };
}

export function planUnfreeze(loop: Loop, issue: Item): ForgePlan {
  const frozen = frozenBy(loop);
  if (pauseOf(loop)?.resumed.length === 0)
    return refuse('The loop is paused. Post a restart list with "loop restart".');
  if (frozen.length === 0) return refuse('There is no freeze.');
  const labels = frozen.flatMap((item) => unlabel(item, loop.config.labels.freeze));
  return {
    summary: `Ended the freeze (${formatNumbers(frozen)})`,
    writes: [announcement(issue, 'unfreeze.'), ...labels],
  };
}
