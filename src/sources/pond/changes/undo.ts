/** Undo goes by each task's fields, because Pond lays the whole file out anew whenever it writes. */
import { isDeepStrictEqual } from 'node:util';
import type { FreshFiles } from '../../../files/fresh.ts';
import { isRecord } from '../../../model/json-value.ts';
import { type Edit, type Plan, type Refusal, refuse } from '../../../model/plan.ts';
import { parseTime } from '../../../model/time.ts';
import { versionsOf } from '../../shared/file-versions.ts';
import type { PastChange } from '../../system.ts';
import { type Entry, idsOf, parseEntries, removeEntry, setFields } from '../formats/task-file.ts';

const FIELDS = ['title', 'status', 'claimedByAgentId', 'failureReason', 'updatedAtMs'];
/** What an undo leaves of a file that we created. Pond fails on an empty file, and a removed one would lose a write. */
const NO_TASKS = '{\n  "tasks": []\n}';

export function planUndo(past: PastChange, files: FreshFiles): Plan {
  const edits: Edit[] = [];
  for (const { path, before, after, now } of versionsOf(past, files)) {
    if (after === null) continue;
    // This throws for a file that is not whole.
    files.parse(path, parseEntries);
    const earlier = before ?? NO_TASKS;
    const text = now === after ? earlier : revert(parseEntries(earlier), parseEntries(after), now ?? '');
    if (typeof text !== 'string') return text;
    edits.push({ op: 'write', path, text });
  }
  return {
    summary: past.summary,
    edits,
    warnings: ['An undo sends no notice: tell any agent that heard of the change.'],
  };
}

/** Our changes keep every entry in its place, and add at most one at the end. */
function revert(before: unknown[], after: unknown[], text: string): string | Refusal {
  const entries = parseEntries(text);
  const indexes = new Map(idsOf(entries).map((id, index) => [id, index]));
  const changes = new Map<number, Entry>();
  for (const [at, id] of idsOf(after).entries()) {
    const [old, ours] = [before[at], after[at]];
    if (!isRecord(ours) || (isRecord(old) && agree(old, ours, FIELDS))) continue;
    const index = indexes.get(id) ?? -1;
    const current = entries[index];
    if (!isRecord(current)) return refuse(`task ${id} is no longer in the file.`);
    if (!isAsLeft(current, ours, old)) return refuse(`task ${id} has been changed since.`);
    if (!isRecord(old)) return removeEntry(text, index);
    changes.set(index, earlierFields(old, ours));
  }
  return setFields(text, changes);
}

/** A task that we added must be unchanged in every field, and any other only in those that we write. */
const isAsLeft = (current: Entry, ours: Entry, old: unknown) =>
  agree(current, ours, isRecord(old) ? FIELDS : Object.keys({ ...ours, ...current }));

function earlierFields(old: Entry, ours: Entry): Entry {
  // A time that Pond would refuse does not go back into a file that it may now be reading.
  const updatedAtMs = Number.isInteger(old.updatedAtMs) ? old.updatedAtMs : parseTime(old.updatedAtMs);
  const fields = Object.fromEntries(FIELDS.map((key) => [key, old[key] ?? undefined]));
  return { ...fields, updatedAtMs: updatedAtMs ?? ours.updatedAtMs };
}

const agree = (a: Entry, b: Entry, keys: readonly string[]) =>
  keys.every((key) => isDeepStrictEqual(a[key] ?? null, b[key] ?? null));
