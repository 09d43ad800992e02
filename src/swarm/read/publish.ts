import { blockedBy } from '../../model/inbox.ts';
import type { InboxItem } from '../../model/snapshot.ts';
import type { Swarm } from '../swarm.ts';

/** `blocks` can be as long as the task list, so it is spelt out only for JSON. */
export function publishItem(swarm: Swarm, item: InboxItem): InboxItem & { blocks: string[] } {
  return { ...item, blocks: item.holds > 0 ? blockedBy(item, swarm.view(item.source)?.tasks ?? []) : [] };
}

/** In a long chain of failed tasks each holds up all the rest, which would be the square of its length. */
const MOST_BLOCKS = 200_000;

/** Once the lists are too long in all, the items that rank lower have only their count, `holds`. */
export function publishItems(swarm: Swarm, items: readonly InboxItem[]) {
  let spelt = 0;
  return items.map((item) => {
    if (spelt >= MOST_BLOCKS) return { ...item, blocks: [] };
    spelt += item.holds;
    return publishItem(swarm, item);
  });
}

export function publishSnapshot(swarm: Swarm) {
  const { snapshot } = swarm;
  return { ...snapshot, inbox: publishItems(swarm, snapshot.inbox) };
}
