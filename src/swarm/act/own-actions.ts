/** Actions on the owner's own state. They belong to no system. */
import type { Action, Offer, Selection } from '../../model/action.ts';
import type { InboxItem } from '../../model/snapshot.ts';
import { SOURCE_KINDS } from '../../sources/registry.ts';

export const SNOOZE_MINUTES = 60;

export const OWN_ACTIONS: readonly Action[] = [
  {
    name: 'snooze',
    command: 'inbox snooze',
    key: 's',
    label: 'snooze',
    help: 'Hide an inbox item for a while',
    example: 'inbox snooze 02-payment-api --minutes 30',
    kinds: SOURCE_KINDS,
    target: 'item',
    inputs: [{ name: 'minutes', help: `for how long (default: ${SNOOZE_MINUTES})`, type: 'number', ask: true }],
    who: 'owner',
  },
  {
    name: 'dismiss',
    command: 'inbox dismiss',
    key: 'D',
    label: 'dismiss',
    help: 'Hide an inbox item until it changes',
    example: 'inbox dismiss 02-payment-api',
    kinds: SOURCE_KINDS,
    target: 'item',
    inputs: [],
    who: 'owner',
  },
];

/** Hiding an item answers nobody. */
export const hidingWarnings = ({ awaited }: InboxItem): string[] =>
  awaited
    ? ['An agent is blocked until you decide this. Hiding it does not answer, so the agent goes on waiting.']
    : [];

export function ownOffer(action: string, { item }: Selection): Offer | undefined {
  if (action !== 'snooze' && action !== 'dismiss') return undefined;
  if (!item) return { refusal: `Only an inbox item can be ${action === 'snooze' ? 'snoozed' : 'dismissed'}` };
  const warned = (effect: string) => [...hidingWarnings(item), effect].join(' ');
  return action === 'snooze'
    ? {
        effect: warned(`Hide "${item.title}" for a while. It comes back sooner if it changes.`),
        preset: { minutes: SNOOZE_MINUTES },
      }
    : { effect: warned(`Hide "${item.title}" until it changes. The agents' files stay as they are.`) };
}
