import { blockedBy } from '../../model/inbox.ts';
import type { InboxItem } from '../../model/snapshot.ts';
import type { Swarm } from '../swarm.ts';

/** `blocks` can be as long as the task list, so it is spelt out only for JSON. */
export function publishItem(swarm: Swarm, item: InboxItem): InboxItem & { blocks: string[] } {
  return { ...item, blocks: item.holds > 0 ? blockedBy(item, swarm.view(item.source)?.tasks ?? []) : [] };
}

export function publishSnapshot(swarm: Swarm) {
  const { snapshot } = swarm;
  return { ...snapshot, inbox: snapshot.inbox.map((item) => publishItem(swarm, item)) };
}
