/** A change by hand or by git answers no waiting agent. The owner sees it in the inbox, and may pass it on. */
import type { Offer } from '../../../model/action.ts';
import { refuse } from '../../../model/plan.ts';
import { newInboxItem } from '../../../model/records.ts';
import type { InboxItem } from '../../../model/snapshot.ts';
import { declareAction } from '../../handler.ts';

export const PASS_ON = declareAction({
  name: 'pass-on',
  command: 'inbox pass-on',
  key: 'p',
  label: 'pass on',
  help: 'Answer a waiting agent with what was changed by hand',
  example: 'inbox pass-on 02-payment-api',
  target: 'item',
  inputs: {},
  who: 'owner',
});

const KIND = 'edited';

type About = Pick<InboxItem, 'subject' | 'subjectType' | 'title' | 'agent' | 'since' | 'path'>;

interface HandEdit {
  /** Who waits. */
  waiter: string;
  /** What is different from when it asked, as a sentence without its full stop. */
  change: string;
  /** What passing that on tells the waiter, to follow "tell NAME". */
  answer: string;
  /** The other ways to answer. */
  advice?: Record<string, string>;
}

export function editedItem(source: string, about: About, { waiter, change, answer, advice }: HandEdit): InboxItem {
  const all = { [PASS_ON.name]: `tell ${waiter} ${answer}`, ...advice };
  const why = `${change}, by hand or by git. That is no answer, so ${waiter} still waits.`;
  return newInboxItem(source, {
    ...about,
    tier: 1,
    kind: KIND,
    why,
    awaited: true,
    options: Object.keys(all),
    advice: all,
  });
}

export function offerPassOn({ kind, why, advice }: InboxItem): Offer {
  if (kind !== KIND) return refuse('No agent waits on something that was changed by hand here.');
  const answer = advice[PASS_ON.name];
  return { effect: `${why} Pass it on: ${answer}.`, basis: [why, answer] };
}
