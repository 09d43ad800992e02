/** A dismissal or a follow-up ends with its item. Otherwise the same failure next week would be hidden from the start. */
import { join } from 'node:path';
import { findRepository } from '../../files/git-repository.ts';
import { tryStat } from '../../files/try-stat.ts';
import type { InboxItem, SourceInfo } from '../../model/snapshot.ts';
import { SECOND } from '../../model/time.ts';
import { locationKey } from '../../sources/system.ts';
import type { Swarm } from '../swarm.ts';
import { dropFollowUpOf } from './follow-ups.ts';
import { itemKey, unhide } from './hidden-items.ts';

/** An item for which the owner's state holds a dismissal or a follow-up. */
interface Remembered {
  item: InboxItem;
  source: SourceInfo;
  isHidden: boolean;
  key: string;
}

const GIT_QUIET_MS = 5 * SECOND;

/**
 * Notes the items that the owner's state holds something for. What it returns forgets those that have gone since.
 * With `isOwnChange`, they go through an action of this process, so git cannot be the cause.
 */
export function watchForSettledItems(swarm: Swarm, isOwnChange = false): () => void {
  const remembered = rememberedIn(swarm);
  return () => {
    if (remembered.length === 0) return;
    const present = new Map(swarm.wholeInbox.map((item) => [item.ref, item]));
    const isSettled = ({ item, source, key }: Remembered) => {
      const now = present.get(item.ref);
      // A source that went, or has a new id, has not settled anything.
      if ((now && itemKey(now, source) === key) || !swarm.view(source.id)) return false;
      return isOwnChange || !isGitAtWork(source);
    };
    const settled = remembered.filter(isSettled);
    if (settled.length > 0) forget(swarm, settled);
  };
}

/**
 * An answer from a transcript is known by its own turn, so its dismissal can hide no later one. It is kept, because the
 * item may be missing for just a moment, while a pane is drawn again. What only a screen shows may recur word for word.
 */
const canNeverRecur = ({ kind, answers }: InboxItem): boolean => kind === 'finished' && answers !== undefined;

function rememberedIn({ snapshot, wholeInbox }: Swarm): Remembered[] {
  const shown = new Set(snapshot.inbox);
  return wholeInbox.flatMap((item): Remembered | [] => {
    if (canNeverRecur(item)) return [];
    const isHidden = !shown.has(item);
    const source = (isHidden || item.kind === 'tell') && snapshot.sources.find(({ id }) => id === item.source);
    return source ? { item, source, isHidden, key: itemKey(item, source) } : [];
  });
}

/** A stash or a checkout makes an item vanish only until the files come back. Both write git's index. */
function isGitAtWork({ host, path }: SourceInfo): boolean {
  const gitFolder = host === null && findRepository(path)?.commonFolder;
  if (!gitFolder) return false;
  const indexAge = Math.abs(Date.now() - (tryStat(join(gitFolder, 'index'))?.mtimeMs ?? 0));
  return indexAge < GIT_QUIET_MS || tryStat(join(gitFolder, 'index.lock')) !== null;
}

function forget(swarm: Swarm, settled: readonly Remembered[]): void {
  const { ownerState } = swarm;
  try {
    const hidden = settled.flatMap(({ isHidden, key }) => (isHidden ? key : []));
    if (hidden.length > 0) unhide(ownerState.hiddenItems, new Set(hidden));
    for (const { item, source } of settled) {
      if (item.kind === 'tell' && source.host === null) dropFollowUpOf(ownerState.followUps, locationKey(source), item);
    }
  } catch {
    // The change that settled the item stands, whatever became of the owner's state folder.
  }
  ownerState.reader.invalidate();
  swarm.changed();
}
