import { countWaitingForOwner, leadingItem } from '../../model/inbox.ts';
import type { InboxItem } from '../../model/snapshot.ts';
import { titleSequence } from './desktop.ts';

export const describeItem = (item: InboxItem): string => `${item.kind}: ${item.title}`;

/** The sequence that puts the number of waiting items, and the one to lead with, in the terminal's title. */
export function inboxTitle(inbox: readonly InboxItem[], now: number): string {
  const needs = countWaitingForOwner(inbox);
  const item = leadingItem(inbox, now);
  return titleSequence(needs > 0 && item ? `(${needs}) swarmtop: ${describeItem(item)}` : 'swarmtop');
}
