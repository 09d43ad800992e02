/** What is wrong with a task file that swarmtop can still read. */
import { isRecord, textOf } from '../../../model/json-value.ts';
import type { Problem, Task } from '../../../model/snapshot.ts';
import { shorten } from '../../../model/text.ts';

/** `index` is the entry that it is about, or -1 for the whole file. */
export type Fault = Pick<Problem, 'severity' | 'message' | 'remedy'> & { index: number };

/** One entry of the file. `task` is `null` if the entry is not a valid task. */
export type ReadEntry = { entry: Record<string, unknown>; task: Task } | { entry: unknown; task: null };

const REQUIRED_FIELDS = ['id', 'title', 'status', 'createdAtMs', 'updatedAtMs'];
export const POND_FIELDS = [...REQUIRED_FIELDS, 'claimedByAgentId', 'failureReason'];

export function faultsOf(text: string, entries: readonly ReadEntry[]): Fault[] {
  const faults = entries.flatMap(({ entry, task }, index): Fault[] => {
    if (task)
      return warningsOf(task, entry).map(([message, remedy]) => ({ index, severity: 'warning', message, remedy }));
    const message = `entry ${index + 1} is not a task with an id, so Pond itself would refuse this file`;
    return [{ index, severity: 'error', message, remedy: 'Give it an "id", or take it out.' }];
  });
  const refusal = refusedEntry(entries) ?? refusedFile(text);
  if (!refusal) return faults;
  const message = `Pond itself would refuse this file: ${refusal.cause}`;
  const remedy = 'Pond needs plain UTF-8 JSON, with an id, a title, a status and two integer times for each task.';
  return [{ index: refusal.index, severity: 'warning', message, remedy }, ...faults];
}

function warningsOf({ id, status, nativeStatus, agent, reason }: Task, entry: Record<string, unknown>) {
  const warnings: [message: string, remedy: string][] = [];
  if (id !== textOf(entry.id))
    warnings.push([`an id is used twice; the later task shows as ${id}`, 'Give it its own id.']);
  if (status === 'unknown') {
    const word = nativeStatus === null ? 'no status' : `the unknown status "${shorten(nativeStatus, 40)}"`;
    warnings.push([
      `task ${id} has ${word}`,
      'Pond knows open, claimed, done and failed. `swarmtop task reopen` sets it open.',
    ]);
  }
  if (status === 'active' && agent === null) {
    const message = `task ${id} is claimed by no agent${misspelling(entry, 'claimedByAgentId')}`;
    warnings.push([message, 'Name one in "claimedByAgentId", or swap or retry it.']);
  }
  if (status === 'failed' && reason === null) {
    const message = `task ${id} failed with no reason given${misspelling(entry, 'failureReason')}`;
    warnings.push([message, 'Ask its agent, or retry it.']);
  }
  return warnings;
}

/** Pond ignores a key that it does not know, so an optional field in another spelling is lost without a word. */
function misspelling(entry: Record<string, unknown>, field: string): string {
  const key = Object.keys(entry).find(
    (each) => each !== field && each.replace(/[\W_]/g, '').toLowerCase() === field.toLowerCase(),
  );
  return key === undefined ? '' : `: Pond reads "${field}", not "${shorten(key, 40)}"`;
}

function refusedEntry(entries: readonly ReadEntry[]): { index: number; cause: string } | null {
  for (const [index, { entry, task }] of entries.entries()) {
    const fault = task && POND_FIELDS.map((key) => fieldFault(key, entry[key])).find(Boolean);
    if (fault) return { index, cause: `task ${task.id} ${fault}` };
  }
  return null;
}

function fieldFault(key: string, value: unknown): string | null {
  if (value === undefined || value === null) return REQUIRED_FIELDS.includes(key) ? `has no "${key}"` : null;
  if (key.endsWith('Ms')) return Number.isInteger(value) ? null : `has a value for "${key}" that is not an integer`;
  return typeof value === 'string' ? null : `has a value for "${key}" that is not text`;
}

function refusedFile(text: string): { index: number; cause: string } | null {
  if (text.trim() === '') return null;
  try {
    const file: unknown = JSON.parse(text);
    return isRecord(file) && file.tasks !== null ? null : { index: -1, cause: 'it is not {"tasks": [...]}' };
  } catch {
    return { index: -1, cause: 'it has Markdown, comments or trailing commas' };
  }
}
