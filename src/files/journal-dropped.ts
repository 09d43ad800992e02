/** A short list of the changes that the journal has dropped, so that `undo` can say that one is too old. */
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fingerprint } from '../model/fingerprint.ts';
import { parseEntry, shortIdOf } from './journal-entries.ts';
import { tryStat } from './try-stat.ts';
import { writePrivately } from './write-file.ts';

/** The list is cut to half of this when it passes it. A line takes 25 bytes. */
const MOST_BYTES = 1_000_000;

const listPath = (journal: string) => `${journal}-dropped`;

/** Each line holds a change's short id, and a fingerprint of who made it in which source. */
export function noteDroppedJournalEntry(journal: string, id: string): void {
  const path = listPath(journal);
  try {
    const { actor, place } = parseEntry(readFileSync(join(journal, `${id}.json`), 'utf8'));
    appendFileSync(path, `${shortIdOf({ id })} ${fingerprint([actor, place])}\n`, { mode: 0o600 });
    if ((tryStat(path)?.size ?? 0) > MOST_BYTES) writePrivately(path, readFileSync(path).subarray(-MOST_BYTES / 2));
  } catch {
    // The list only improves a message, so a damaged entry or a full disk must not stop the pruning.
  }
}

const readList = (journal: string) => (tryStat(listPath(journal)) ? readFileSync(listPath(journal), 'utf8') : '');

/** Whether the change with this id, long or short, was dropped. */
export function wasDroppedFromJournal(journal: string, id: string): boolean {
  const ids = new Set(readList(journal).match(/^\w+(?= )/gm));
  return ids.has(id) || ids.has(shortIdOf({ id }));
}

/** Whether any change that this actor made in one of these sources was dropped. */
export function hasDroppedChanges(journal: string, actor: string, places: readonly string[]): boolean {
  const list = readList(journal);
  return places.some((place) => list.includes(fingerprint([actor, place])));
}
