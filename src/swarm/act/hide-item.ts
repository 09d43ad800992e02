/** Snoozing and dismissing an inbox item. These change only the owner's own state, so they belong to no system. */
import type { Action, Offer, Outcome, Request, Selection } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import type { InboxItem } from '../../model/snapshot.ts';
import { MINUTE } from '../../model/time.ts';
import { describeInputs, number, optional, parseInputs } from '../../sources/inputs.ts';
import { SOURCE_KINDS } from '../../sources/registry.ts';
import { hide, itemKey } from '../owner-state/hidden-items.ts';
import type { Swarm } from '../swarm.ts';

/** Like a source's handler, but it runs on this machine for an item of any machine. */
export interface OwnerHandler {
  action: Action;
  offer(item: InboxItem): Offer;
  run(swarm: Swarm, request: Request, selection: Selection, item: InboxItem): Promise<Outcome>;
}

const SNOOZE_MINUTES = 60;
const snoozeInputs = { minutes: optional(number(`for how long (default: ${SNOOZE_MINUTES})`, { ask: true })) };
const onAnyItem = { kinds: SOURCE_KINDS, target: 'item', who: 'owner', takesSeveral: true } as const;

const warningsFor = ({ awaited, request }: InboxItem): string[] =>
  awaited || request
    ? ['An agent is blocked until you decide this. Hiding it does not answer, so the agent goes on waiting.']
    : [];

const snooze: OwnerHandler = {
  action: {
    ...onAnyItem,
    name: 'snooze',
    command: 'inbox snooze',
    key: 's',
    label: 'snooze',
    help: 'Hide an inbox item for a while',
    example: 'inbox snooze 02-payment-api --minutes 30',
    inputs: describeInputs(snoozeInputs),
  },
  offer: (item) => ({
    effect: [...warningsFor(item), `Hide "${item.title}" for a while. It comes back sooner if it changes.`].join(' '),
    preset: { minutes: SNOOZE_MINUTES },
  }),
  run(swarm, request, selection, item) {
    const { minutes = SNOOZE_MINUTES } = parseInputs(snoozeInputs, request.inputs);
    if (!(minutes > 0 && minutes < 1e7)) throw new SwarmError('usage', '--minutes must be above 0 and below 10000000.');
    const until = Math.round(swarm.context.now() + minutes * MINUTE);
    return hideItem(swarm, request, selection, {
      item,
      until,
      summary: `Snoozed "${item.title}" for ${minutes} minutes`,
    });
  },
};

const dismiss: OwnerHandler = {
  action: {
    ...onAnyItem,
    name: 'dismiss',
    command: 'inbox dismiss',
    key: 'D',
    label: 'dismiss',
    help: 'Hide an inbox item until it changes',
    example: 'inbox dismiss 02-payment-api',
    inputs: [],
  },
  offer: (item) => ({
    effect: [...warningsFor(item), `Hide "${item.title}" until it changes. The agents' files stay as they are.`].join(
      ' ',
    ),
  }),
  run: (swarm, request, selection, item) =>
    hideItem(swarm, request, selection, { item, until: null, summary: `Dismissed "${item.title}"` }),
};

export const OWNER_HANDLERS = [snooze, dismiss];

export const ownerHandlerFor = (name: string): OwnerHandler | undefined =>
  OWNER_HANDLERS.find(({ action }) => action.name === name);

async function hideItem(
  swarm: Swarm,
  request: Request,
  { view }: Selection,
  { item, until, summary }: { item: InboxItem; until: number | null; summary: string },
): Promise<Outcome> {
  const warnings = warningsFor(item);
  if (request.dryRun) return { summary, warnings, diff: '' };
  const { recordChange } = await import('./job.ts');
  const key = itemKey(item, view.source);
  hide(swarm.ownerState.hiddenItems, key, swarm.context.now(), until);
  const recorded = recordChange(swarm, request, view.source, {
    subject: item.subject,
    summary,
    memo: { setAside: key },
  });
  return { summary, warnings: [...warnings, ...recorded.warnings], undoable: recorded.undoable };
}
