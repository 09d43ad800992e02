/** Snoozing and dismissing an inbox item. These change only the owner's own state, so they belong to no system. */

import type { Action, ActionRequest, Offer, Outcome } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import { shownOf } from '../../model/fingerprint.ts';
import type { InboxItem, SourceInfo } from '../../model/snapshot.ts';
import { plural } from '../../model/text.ts';
import { MINUTE } from '../../model/time.ts';
import { describeInputs, number, optional, parseInputs } from '../../sources/inputs.ts';
import { SOURCE_KINDS } from '../../sources/registry.ts';
import { hide, itemKey } from '../owner-state/hidden-items.ts';
import type { Swarm } from '../swarm.ts';

/** Like a source's handler, but it runs on this machine for an item of any machine. */
interface OwnerHandler {
  action: Action;
  offer(item: InboxItem): Offer;
  /** `items` are one or more items of `source`. */
  run(swarm: Swarm, request: ActionRequest, source: SourceInfo, items: readonly InboxItem[]): Promise<Outcome>;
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
    basis: shownOf(item),
    preset: { minutes: SNOOZE_MINUTES },
  }),
  run(swarm, request, source, items) {
    const { minutes = SNOOZE_MINUTES } = parseInputs(snoozeInputs, request.inputs);
    if (!(minutes > 0 && minutes < 1e7)) throw new SwarmError('usage', '--minutes must be above 0 and below 10000000.');
    const until = Math.round(swarm.context.now() + minutes * MINUTE);
    const summary = `Snoozed ${nameItems(items)} for ${minutes} minutes`;
    return hideItems(swarm, request, source, { items, until, summary });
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
    basis: shownOf(item),
  }),
  run: (swarm, request, source, items) =>
    hideItems(swarm, request, source, { items, until: null, summary: `Dismissed ${nameItems(items)}` }),
};

export const OWNER_HANDLERS = [snooze, dismiss];

export const ownerHandlerFor = (name: string): OwnerHandler | undefined =>
  OWNER_HANDLERS.find(({ action }) => action.name === name);

const nameItems = (items: readonly InboxItem[]) =>
  items.length === 1 ? `"${items[0]?.title}"` : plural(items.length, 'item');

/** However many items there are, they are one change in the journal, which one undo takes back. */
async function hideItems(
  swarm: Swarm,
  request: ActionRequest,
  source: SourceInfo,
  { items, until, summary }: { items: readonly InboxItem[]; until: number | null; summary: string },
): Promise<Outcome> {
  const warnings = [...new Set(items.flatMap(warningsFor))];
  const data = { ids: items.map(({ subject }) => subject) };
  if (request.dryRun) return { summary, data, warnings, diff: '' };
  const { recordChange } = await import('./job.ts');
  const keys = items.map((item) => itemKey(item, source));
  hide(swarm.ownerState.hiddenItems, keys, swarm.context.now(), until);
  const [only] = items.length === 1 ? items : [];
  const details = { subject: only?.subject ?? null, summary, memo: { setAside: only ? keys[0] : keys } };
  const recorded = recordChange(swarm, request, source, details);
  return { summary, data, warnings: [...warnings, ...recorded.warnings], undoable: recorded.undoable };
}
