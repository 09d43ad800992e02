/** The snapshot as commands hand it out: narrowed to a source, and in its JSON form. */

import { blockedBy } from '../../model/inbox.ts';
import type { InboxItem, Snapshot } from '../../model/snapshot.ts';
import type { Swarm } from '../swarm.ts';

/** The snapshot as `--source` narrows it, to an id or else a kind. Problems of no source, such as the config's, stay. */
export function narrowToSource<T extends Snapshot>(snapshot: T, source: string | undefined): T {
  if (source === undefined) return snapshot;
  const named = snapshot.sources.some(({ id }) => id === source) ? 'id' : 'kind';
  const ids = snapshot.sources.filter((candidate) => candidate[named] === source).map(({ id }) => id);
  const own = <R extends { source: string | null }>(records: R[]) =>
    records.filter((record) => record.source === null || ids.includes(record.source));
  return {
    ...snapshot,
    sources: snapshot.sources.filter(({ id }) => ids.includes(id)),
    agents: own(snapshot.agents),
    tasks: own(snapshot.tasks),
    messages: own(snapshot.messages),
    queues: own(snapshot.queues),
    inbox: own(snapshot.inbox),
    problems: own(snapshot.problems),
  };
}

/** An item as JSON output has it. `blocks` can be as long as the task list, so it is worked out only here. */
export function publishItem(swarm: Swarm, item: InboxItem): InboxItem & { blocks: string[] } {
  return { ...item, blocks: item.holds > 0 ? blockedBy(item, swarm.view(item.source)?.tasks ?? []) : [] };
}

/**
 * Limits the ids in all `blocks` together. In a long chain of failed tasks, their number is the square of its length.
 */
const MOST_BLOCKS = 200_000;

/** Once `MOST_BLOCKS` is reached, the remaining items get an empty `blocks`, and keep only their count, `holds`. */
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
