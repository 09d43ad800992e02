import type { ChangeMark } from '../model/change-marks.ts';
import { ParseError } from '../model/errors.ts';
import { fingerprint } from '../model/fingerprint.ts';
import { isRecord } from '../model/json-value.ts';
import { parseTime } from '../model/time.ts';
import type { Reader } from './reader.ts';

export interface JournalEntry {
  version: 1;
  id: string;
  at: number;
  actor: string;
  /** The agent that made the change in the owner's name. */
  through?: string;
  action: string;
  /** The source's id at the time, and its `locationKey`, which never changes. */
  source: string;
  place: string;
  subject: string | null;
  /** The tasks of a batch, whose `subject` is `null`. */
  subjects?: string[];
  summary: string;
  /** The git branch that was checked out, or the commit if none was. Older entries have none. */
  branch?: string;
  /** The subject's `progressFingerprintOf` as the change left it. */
  standing?: string;
  marks?: ChangeMark[];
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

export function parseEntry(text: string): JournalEntry {
  try {
    const entry: unknown = JSON.parse(text);
    if (isEntry(entry)) return entry;
  } catch {}
  throw new ParseError(1, 'not a journal entry that this version can read', 'Upgrade swarmtop, or delete the file.');
}

/** Who made a change, as a log shows it. */
export const authorOf = ({ actor, through }: Pick<JournalEntry, 'actor' | 'through'>): string =>
  through ? `${actor} through ${through}` : actor;

/**
 * An entry's place in the journal's order: the number that its id starts with. That is the time of the change, raised
 * where needed to be above every earlier entry's, so that a clock which was set back cannot change the order.
 */
export const journalPositionOf = (id: string): number => Number.parseInt(id, 10);

/** What `log` shows and `undo` takes. It is the same on every machine. */
export const shortIdOf = ({ id }: Pick<JournalEntry, 'id'>): string => fingerprint(id).slice(-7);

/** The entries made at or after the time `since`, in the order in which they were recorded. */
export function readJournal(folder: string, reader: Reader, since = 0): JournalEntry[] {
  return reader
    .list(folder)
    .filter(({ name }) => name.endsWith('.json') && journalPositionOf(name) >= since)
    .flatMap(({ path }) => reader.file(path, parseEntry)?.value ?? [])
    .filter(({ at }) => at >= since);
}
