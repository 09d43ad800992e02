/** The audit trail: a file for each change, so that writers need no lock. Private to its user, and bounded. */

import { randomBytes } from 'node:crypto';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { LIMITS } from '../model/limits.ts';
import { maskSecrets } from '../model/secrets.ts';
import { MINUTE } from '../model/time.ts';
import { stepsSchema } from './intent.ts';
import { type JournalEntry, journalPositionOf } from './journal-entries.ts';
import { readBytes } from './read-bytes.ts';
import type { WriteStep } from './steps.ts';
import { tryStat } from './try-stat.ts';
import { writePrivately } from './write-file.ts';

export const JOURNAL_BOUNDS = { entries: 2000, kilobytes: 64 * 1024, entryKilobytes: 16 * 1024 };

const TOO_LARGE = 'its files are too large for the journal';

/** An entry's name starts with its position and ends with its size, so that one listing orders and bounds them all. */
export function appendToJournal(
  folder: string,
  entry: Omit<JournalEntry, 'version' | 'id'>,
  steps: WriteStep[] = [],
): JournalEntry {
  const bytes = steps.length > 0 && !entry.final ? JSON.stringify(z.encode(stepsSchema, steps)) : null;
  // One change must not push all the others out.
  if (bytes && bytes.length > JOURNAL_BOUNDS.entryKilobytes * 1024)
    return appendToJournal(folder, { ...entry, final: TOO_LARGE });
  const kilobytes = Math.ceil(((bytes?.length ?? 0) + Buffer.byteLength(JSON.stringify(entry)) + 100) / 1024);
  const position = Math.max(entry.at, journalPositionOf(idsIn(folder)[0] ?? '0') + 1);
  const id = `${String(position).padStart(14, '0')}-${process.hrtime.bigint().toString(36)}${randomBytes(2).toString('hex')}-${kilobytes}`;
  const stored: JournalEntry = { version: 1, id, ...entry, summary: maskSecrets(entry.summary) };
  if (bytes) writePrivately(join(folder, `${id}.steps`), bytes);
  writePrivately(join(folder, `${id}.json`), JSON.stringify(stored));
  prune(folder);
  return stored;
}

/** `null` once they have been pruned, or if a power cut left them incomplete. */
export function stepsOfEntry(folder: string, entry: JournalEntry): WriteStep[] | null {
  const bytes = readBytes(join(folder, `${entry.id}.steps`), 8 * LIMITS.fileBytes);
  try {
    return bytes && z.decode(stepsSchema, JSON.parse(bytes.toString()));
  } catch {
    return null;
  }
}

/** The ids of the entries, newest first. */
function idsIn(folder: string, names = tryStat(folder)?.isDirectory() ? readdirSync(folder) : []): string[] {
  return [...new Set(names.flatMap((name) => /^\d+-\w+-\d+/.exec(name)?.[0] ?? []))].sort().reverse();
}

function prune(folder: string): void {
  const names = readdirSync(folder);
  for (const path of names.filter((name) => name.endsWith('.tmp')).map((name) => join(folder, name))) {
    if (Date.now() - (tryStat(path)?.mtimeMs ?? 0) > MINUTE) rmSync(path, { force: true });
  }
  let kilobytes = 0;
  for (const [index, id] of idsIn(folder, names).entries()) {
    kilobytes += Number(id.slice(id.lastIndexOf('-') + 1));
    if (index === 0 || (index < JOURNAL_BOUNDS.entries && kilobytes <= JOURNAL_BOUNDS.kilobytes)) continue;
    for (const ending of ['json', 'steps']) rmSync(join(folder, `${id}.${ending}`), { force: true });
  }
}
