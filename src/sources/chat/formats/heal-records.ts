/** What the last heal of each member did. It keeps a member from being woken twice in one silence. */

import { join } from 'node:path';
import * as z from 'zod/mini';
import type { FreshFiles } from '../../../files/fresh.ts';
import type { Edit } from '../../../model/plan.ts';
import { sameName } from '../../../model/text.ts';
import { HEALS_FILE } from '../file-names.ts';

const healSchema = z.object({
  name: z.string(),
  atMs: z.number().check(z.positive(), z.lt(1e14)),
  /** Why the wake did not get through; `null` if it did. */
  failure: z.catch(z.nullable(z.string()), null),
  /** The member's `last_write` at the time, as the queue spelt it. */
  lastWrite: z.catch(z.nullable(z.string()), null),
});
const fileSchema = z.object({ version: z.literal(1), heals: z.array(z.unknown()) });

export type HealRecord = z.infer<typeof healSchema>;

/** Only swarmtop writes this file, so a damaged one counts as empty and the next heal replaces it. */
export function parseHeals(text: string): HealRecord[] {
  try {
    return fileSchema.parse(JSON.parse(text)).heals.flatMap((heal) => healSchema.safeParse(heal).data ?? []);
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
  const path = join(folder, HEALS_FILE);
  const known = files.parse(path, parseHeals) ?? [];
  const others = known.filter((heal) => !sameName(heal.name, name));
  if (!record && others.length === known.length) return [];
  const heals = record ? [...others, { name, ...record }] : others;
  if (heals.length === 0) return [{ op: 'remove', path }];
  return [{ op: 'write', path, text: `${JSON.stringify({ version: 1, heals }, null, 2)}\n` }];
}
