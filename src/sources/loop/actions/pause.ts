import type { Offer, Selection } from '../../../model/action.ts';
import { SwarmError } from '../../../model/errors.ts';
import { refuse } from '../../../model/plan.ts';
import { isFinished } from '../../../model/vocabulary.ts';
import { flag, list, optional, text } from '../../inputs.ts';
import { ABORT } from '../../shared/task-actions.ts';
import type { LoopSession } from '../commands/session.ts';
import type { Item } from '../forge/forge.ts';
import { FREEZE_STAYS_SENTENCE, PAUSE_RULE } from '../rules/authority/statements.ts';
import { formatNumbers, hasLabel, type Loop, openWith } from '../rules/board.ts';
import { freezeOutlastsPause, frozenBy, PAUSED, pauseOf } from '../rules/stops.ts';
import { type ForgePlan, label, unlabel } from '../rules/writes.ts';
import type { LoopDetails } from '../view/details.ts';
import { announce, announcement, chosenTasks, isFullyPaused, loopCommand, loopHandler } from './define.ts';

const pausing = {
  offer(details: LoopDetails, { inputs }: Selection): Offer {
    if (isFullyPaused(details) && !inputs) return refuse('The loop is paused already.');
    return {
      effect: `Pause ${details.repository}: no claims, trains, merges or deploys until you post a restart list.`,
      basis: [details.repository],
    };
  },
  run: (session: LoopSession, { reason }: { reason?: string }) =>
    announce(session, (loop, issue) => planPause(loop, issue, reason)),
};

export const abort = loopHandler(ABORT, pausing);

export const pause = loopHandler(
  {
    ...loopCommand('pause', 'Stop claims, trains, merges and deploys until you post a restart list', '--as owner'),
    key: 'Z',
    target: 'source',
    inputs: { reason: optional(text('why, for the teams to read', { ask: true })) },
    who: 'owner',
  },
  pausing,
);

export const restart = loopHandler(
  {
    ...loopCommand('restart', 'Post the restart list of a pause', '12 41 --as owner'),
    target: 'source',
    inputs: {
      items: optional(list('the issues and pull requests that resume, or "all"', { positional: true, ask: true })),
      all: flag('end the pause for everything'),
    },
    together: true,
    who: 'owner',
  },
  {
    offer({ resumed }, selection) {
      if (!resumed) return refuse('The loop is not paused.');
      const items = chosenTasks(selection).flatMap(({ id, status }) => (isFinished(status) ? [] : id));
      return { effect: 'Let only these items resume, or "all" to end the pause.', basis: [], preset: { items } };
    },
    run: (session, { items = [], all = false }) =>
      announce(session, async (loop, issue) => {
        const named = items.join(' ').trim();
        if (all === (named !== ''))
          throw new SwarmError('usage', 'Name the items that resume, or end the pause with --all.');
        return planRestart(loop, issue, all || named === 'all' ? [] : await session.unfinishedItems(items));
      }),
  },
);

export function planPause(loop: Loop, issue: Item, reason?: string): ForgePlan {
  const name = loop.config.labels.freeze;
  const current = pauseOf(loop);
  if (current?.resumed.length === 0) return refuse('The loop is paused already.');
  const words = announcement(issue, 'pause.', PAUSE_RULE, hasLabel(issue, name) && FREEZE_STAYS_SENTENCE, reason);
  return { summary: 'Paused the loop', writes: [...label(issue, PAUSED, name), words] };
}

/** With no items, everything resumes. */
export function planRestart(loop: Loop, issue: Item, items: readonly Item[]): ForgePlan {
  if (!pauseOf(loop)) return refuse('The loop is not paused.');
  const name = loop.config.labels.freeze;
  const thaw = freezeOutlastsPause(loop) ? [] : unlabel(issue, name);
  const stillFrozen = frozenBy(loop).filter(({ number }) => number !== issue.number || thaw.length === 0);
  const warnings =
    stillFrozen.length > 0 ? [`The freeze on ${formatNumbers(stillFrozen)} stays until "loop unfreeze".`] : [];
  if (items.length === 0) {
    const labels = openWith(loop.board, PAUSED).flatMap((item) => unlabel(item, PAUSED));
    return {
      summary: 'Ended the pause',
      writes: [announcement(issue, 'restart everything.'), ...thaw, ...labels],
      warnings,
    };
  }
  const writes = [...label(issue, PAUSED), announcement(issue, `restart list: ${formatNumbers(items)}`), ...thaw];
  return { summary: `Restarted ${formatNumbers(items)}; the rest stays paused`, writes, warnings };
}
