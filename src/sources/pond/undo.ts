/** Undo goes by each task's fields, because Pond lays the whole file out anew whenever it writes. */
import { isDeepStrictEqual } from 'node:util';
import { decode } from '../../files/encoding.ts';
import type { FreshFiles } from '../../files/fresh.ts';
import { isRecord } from '../../model/json-value.ts';
import { type Edit, type Plan, type Refusal, refuse } from '../../model/plan.ts';
import { parseTime } from '../../model/time.ts';
import type { PastChange } from '../system.ts';
import { removeEntry, setFields } from './formats/edit-tasks.ts';
import { type Entry, idsOf, parseEntries } from './formats/task-file.ts';

const FIELDS = ['status', 'claimedByAgentId', 'failureReason', 'updatedAtMs'];
/** Pond's list command fails on a file with nothing in it, and a removed one would swallow a waiting write. */
const NO_TASKS = '{\n  "tasks": []\n}';

export function planUndo({ steps, summary }: PastChange, files: FreshFiles): Plan {
  const edits: Edit[] = [];
  for (const step of steps) {
    if (step.op !== 'replace' || !step.after) continue;
    const { path } = step;
    files.parse(path, parseEntries);
    const [before, after] = [step.before ? decode(step.before).text : NO_TASKS, decode(step.after).text];
    const now = files.text(path) ?? '';
    const text = now === after ? before : revert(parseEntries(before), parseEntries(after), now);
    if (typeof text !== 'string') return text;
    edits.push({ op: 'write', path, text });
  }
  return { summary, edits, warnings: ['An undo sends no notice: tell any agent that heard of the change.'] };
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
    const ownFields = isRecord(old) ? FIELDS : Object.keys({ ...ours, ...current });
    if (!agree(current, ours, ownFields)) return refuse(`task ${id} has been changed since.`);
    if (!isRecord(old)) return removeEntry(text, index);
    const earlier = Object.fromEntries(FIELDS.map((key) => [key, old[key] ?? undefined]));
    // A time that Pond would refuse does not go back into a file that it may now be reading.
    const updatedAtMs = Number.isInteger(old.updatedAtMs) ? old.updatedAtMs : parseTime(old.updatedAtMs);
    changes.set(index, { ...earlier, updatedAtMs: updatedAtMs ?? ours.updatedAtMs });
  }
  return setFields(text, changes);
}

const agree = (a: Entry, b: Entry, keys: readonly string[]) =>
  keys.every((key) => isDeepStrictEqual(a[key] ?? null, b[key] ?? null));
