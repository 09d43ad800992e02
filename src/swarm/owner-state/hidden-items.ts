/** Snoozed and dismissed items. They are known by their content, so one that changes comes back. */
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Reader } from '../../files/reader.ts';
import { writePrivately } from '../../files/write-file.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import type { InboxItem, SourceInfo } from '../../model/snapshot.ts';

const MOST_KEPT = 5000;

export function itemKey(item: InboxItem, { host, kind, path }: SourceInfo): string {
  if (item.occurrence) return fingerprint([host, item.ref.slice(item.source.length), item.occurrence]);
  // A decision is identified by its words, because its time may be only its file's. Other items are identified by
  // their time.
  const content = item.tier === 1 ? [item.why, item.body] : [item.since];
  return fingerprint([
    host,
    kind,
    path,
    item.kind,
    item.subjectType === 'source' ? '' : item.subject,
    item.title,
    content,
  ]);
}

/**
 * Hides each item with an empty file named `<made>-<key>-<until>`, so one listing reads them all. An `until` of 0 is for
 * ever.
 */
export function hide(folder: string, keys: readonly string[], now: number, until: number | null): void {
  for (const key of keys) writePrivately(join(folder, `${now}-${key}-${until ?? 0}`), '');
  for (const name of readdirSync(folder).sort().slice(0, -MOST_KEPT)) rmSync(join(folder, name), { force: true });
}

export function unhide(folder: string, keys: ReadonlySet<unknown>): void {
  for (const name of readdirSync(folder)) if (keys.has(name.split('-')[1])) rmSync(join(folder, name), { force: true });
}

export function hiddenKeys(folder: string, reader: Reader, now: number): Set<string> {
  const keys = new Set<string>();
  for (const { name } of reader.list(folder)) {
    const [, key, until] = name.split('-');
    if (key && (until === '0' || Number(until) > now)) keys.add(key);
  }
  return keys;
}
