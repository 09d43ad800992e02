import { ParseError } from '../model/errors.ts';
import { isRecord } from '../model/json-value.ts';
import type { Mark } from '../model/marks.ts';
import { parseTime } from '../model/time.ts';
import type { Reader } from './reader.ts';

export interface JournalEntry {
  version: 1;
  id: string;
  at: number;
  actor: string;
  action: string;
  /** The source's id at the time, and its `placeKey`, which never changes. */
  source: string;
  place: string;
  subject: string | null;
  summary: string;
  /** The subject's `standingOf` as the change left it. */
  standing?: string;
  marks?: Mark[];
  memo?: unknown;
  /** Why it cannot be undone. */
  final?: string;
  /** The id of the entry that this one took back. */
  undoes?: string;
}

const isMark = (mark: unknown) => isRecord(mark) && typeof mark.id === 'string' && typeof mark.before === 'object';

function isEntry(entry: unknown): entry is JournalEntry {
  if (!isRecord(entry) || entry.version !== 1 || typeof entry.at !== 'number' || parseTime(entry.at) === null)
    return false;
  const { id, actor, action, source, place, summary, marks = [] } = entry;
  const texts = [id, actor, action, source, place, summary];
  return texts.every((text) => typeof text === 'string') && Array.isArray(marks) && marks.every(isMark);
}

function parseEntry(text: string): JournalEntry {
  try {
    const entry: unknown = JSON.parse(text);
    if (isEntry(entry)) return entry;
  } catch {}
  throw new ParseError(1, 'not a journal entry that this version can read', 'Upgrade swarmtop, or delete the file.');
}

/** Oldest first. */
export function readJournal(folder: string, reader: Reader, since = 0): JournalEntry[] {
  return reader
    .list(folder)
    .filter(({ name }) => name.endsWith('.json') && Number.parseInt(name, 10) >= since)
    .flatMap(({ path }) => reader.file(path, parseEntry)?.value ?? []);
}
