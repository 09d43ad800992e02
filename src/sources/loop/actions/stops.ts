/** The actions that stop the loop or a part of it: a pause, a freeze and an incident. */
import type { Offer, Selection } from '../../../model/action.ts';
import { SwarmError } from '../../../model/errors.ts';
import { refuse } from '../../../model/plan.ts';
import { isFinished } from '../../../model/vocabulary.ts';
import { flag, list, optional, text } from '../../inputs.ts';
import { ABORT } from '../../shared/actions/task-actions.ts';
import type { LoopSession } from '../commands/session.ts';
import type { Item } from '../forge/forge.ts';
import { FREEZE_STAYS_SENTENCE, PAUSE_RULE } from '../rules/authority/statements.ts';
import { formatNumbers, hasLabel, type Loop, openWith } from '../rules/board.ts';
import { formatStatus } from '../rules/comments.ts';
import { lastRelease, MARKED_FAILED, releaseContext } from '../rules/releases.ts';
import { freezeOutlastsPause, frozenBy, PAUSED, pauseOf } from '../rules/stops.ts';
import { comment, type ForgePlan, label, unlabel } from '../rules/writes.ts';
import type { LoopDetails } from '../view/details.ts';
import { ACTING_TEAM, announce, announcement, chosenTasks, isFullyPaused, loopCommand, loopHandler } from './define.ts';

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

export const incident = loopHandler(
  {
    ...loopCommand(
      'incident',
      'Mark the latest deploy as failed, for the scorecard',
      '"Rolled back: checkout returned 500" --team a',
    ),
    label: 'mark deploy failed',
    target: 'source',
    inputs: { text: text('what went wrong', { positional: true }), team: ACTING_TEAM },
  },
  {
    offer: () => ({ effect: 'Mark the latest deploy as failed, on the coordination issue.', basis: [] }),
    async run(session, inputs) {
      const team = session.nameOf(session.actingTeam());
      const loop = await session.readBoard();
      const last = lastRelease(loop.board.comments, loop.config.branch);
      if (!last) throw new SwarmError('refused', 'No deploy has been reported.');
      const context = releaseContext(loop.config.branch, last.commit);
      if (last.result === 'failed') throw new SwarmError('refused', `${context} is already marked as failed.`);
      const lines = [`Cause: ${inputs.text}`, `Report: ${last.report.url}`];
      const body = formatStatus({ status: 'blocked', team, context: `${MARKED_FAILED}: ${context}`, lines });
      return session.apply({
        summary: `Marked ${context} as failed`,
        writes: [comment(session.coordination(loop), body)],
      });
    },
  },
);
