import type { Offer, Selection } from '../../../model/action.ts';
import { SwarmError } from '../../../model/errors.ts';
import { isFinished } from '../../../model/vocabulary.ts';
import { flag, list, optional, text } from '../../inputs.ts';
import { ABORT } from '../../shared/task-actions.ts';
import type { Session } from '../commands/session.ts';
import type { LoopDetails } from '../view/details.ts';
import { announce, chosenTasks, isFullyPaused, loopCommand, loopHandler } from './define.ts';

const pausing = {
  offer(details: LoopDetails, { inputs }: Selection): Offer {
    if (isFullyPaused(details) && !inputs) return { refusal: 'The loop is paused already.' };
    return {
      effect: `Pause ${details.repository}: no claims, trains, merges or deploys until you post a restart list.`,
    };
  },
  run: (session: Session, { reason }: { reason?: string }) =>
    announce(session, (plans, loop, issue) => plans.pause(loop, issue, reason)),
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
      if (!resumed) return { refusal: 'The loop is not paused.' };
      const items = chosenTasks(selection).flatMap(({ id, status }) => (isFinished(status) ? [] : id));
      return { effect: 'Let only these items resume, or "all" to end the pause.', preset: { items } };
    },
    run: (session, { items = [], all = false }) =>
      announce(session, async (plans, loop, issue) => {
        const named = items.join(' ').trim();
        if (all === (named !== ''))
          throw new SwarmError('usage', 'Name the items that resume, or end the pause with --all.');
        return plans.restart(loop, issue, all || named === 'all' ? [] : await session.unfinishedItems(items));
      }),
  },
);
