/** What the last heal of each member did. It keeps a member from being woken twice in one silence. */
import { join } from 'node:path';
import type { FreshFiles } from '../../../files/fresh.ts';
import { isRecord, textOf } from '../../../model/json-value.ts';
import type { Edit } from '../../../model/plan.ts';
import { HEALS } from '../file-names.ts';
import { sameName } from '../names.ts';

export interface HealRecord {
  name: string;
  atMs: number;
  /** Why the wake did not get through; `null` if it did. */
  failure: string | null;
  /** The member's `last_write` at the time, as the queue spelt it. */
  lastWrite: string | null;
}

/** Only swarmtop writes this file, so a damaged one counts as empty and the next heal replaces it. */
export function parseHeals(text: string): HealRecord[] {
  try {
    const file: unknown = JSON.parse(text);
    const heals = isRecord(file) && file.version === 1 && Array.isArray(file.heals) ? file.heals : [];
    return heals.filter(isRecord).flatMap(({ name, atMs, failure, lastWrite }) => {
      const isValid = typeof name === 'string' && typeof atMs === 'number' && atMs > 0 && atMs < 1e14;
      return isValid
        ? { name, atMs, failure: typeof failure === 'string' ? failure : null, lastWrite: textOf(lastWrite) }
        : [];
    });
  } catch {
    return [];
  }
}

/** Replaces a member's record. `null` is for a member that has shown itself alive. */
export function healEdits(
  files: FreshFiles,
  folder: string,
  name: string,
  record: Omit<HealRecord, 'name'> | null,
): Edit[] {
  const path = join(folder, HEALS);
  const known = files.parse(path, parseHeals) ?? [];
  const others = known.filter((heal) => !sameName(heal.name, name));
  if (!record && others.length === known.length) return [];
  const heals = record ? [...others, { name, ...record }] : others;
  if (heals.length === 0) return [{ op: 'remove', path }];
  return [{ op: 'write', path, text: `${JSON.stringify({ version: 1, heals }, null, 2)}\n` }];
}
