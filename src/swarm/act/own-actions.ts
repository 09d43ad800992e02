/** Actions on the owner's own state. They belong to no system. */
import type { Action, Offer, Selection } from '../../model/action.ts';
import { SOURCE_KINDS } from '../../model/vocabulary.ts';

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

export function ownOffer(action: string, { item }: Selection): Offer | undefined {
  if (action !== 'snooze' && action !== 'dismiss') return undefined;
  if (!item) return { refusal: `Only an inbox item can be ${action === 'snooze' ? 'snoozed' : 'dismissed'}` };
  return action === 'snooze'
    ? {
        effect: `Hide "${item.title}" for a while. It comes back sooner if it changes.`,
        preset: { minutes: SNOOZE_MINUTES },
      }
    : { effect: `Hide "${item.title}" until it changes. The agents' files stay as they are.` };
}
