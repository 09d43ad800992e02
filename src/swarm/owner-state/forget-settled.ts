/** A dismissal or a follow-up ends with its item. Otherwise the same failure next week would be hidden from the start. */
import { locationKey } from '../../sources/system.ts';
import type { Swarm } from '../swarm.ts';
import { dropFollowUpOf } from './follow-ups.ts';
import { itemKey, unhide } from './hidden-items.ts';

/** Notes the items that the desk holds something for. What it returns forgets those that have gone since. */
export function watchForSettledItems(swarm: Swarm): () => void {
  const { ownerState, snapshot } = swarm;
  const shown = new Set(snapshot.inbox);
  const held = swarm.wholeInbox.flatMap((item) => {
    const isHidden = !shown.has(item);
    const source = (isHidden || item.kind === 'tell') && snapshot.sources.find(({ id }) => id === item.source);
    return source ? { item, source, isHidden, key: itemKey(item, source) } : [];
  });
  return () => {
    if (held.length === 0) return;
    const present = new Map(swarm.wholeInbox.map((item) => [item.ref, item]));
    for (const { item, source, isHidden, key } of held) {
      const now = present.get(item.ref);
      // A source that went, or has a new id, has not settled anything.
      if ((now && itemKey(now, source) === key) || !swarm.view(source.id)) continue;
      try {
        if (isHidden) unhide(ownerState.hiddenItems, key);
        if (item.kind === 'tell' && source.host === null)
          dropFollowUpOf(ownerState.followUps, locationKey(source), item);
      } catch {
        // The change that settled the item stands, whatever became of the owner's state folder.
      }
      ownerState.reader.invalidate();
      swarm.changed();
    }
  };
}
