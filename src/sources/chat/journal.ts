import { readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { tryStat } from '../../files/try-stat.ts';
import type { Edit } from '../../model/plan.ts';
import { expandHome } from '../../model/text.ts';
import type { Context } from '../system.ts';
import { JOURNAL_SUFFIX } from './file-names.ts';
import { journalEntry } from './formats/entries.ts';
import { findName } from './names.ts';
import { JOURNAL } from './settings.ts';

/** The path of a member's journal. The setting names a file, or the folder that holds `<name>-journal.md`. */
export function journalPath(folder: string, name: string, { settings, home }: Context): string {
  const place = expandHome(JOURNAL.of(settings) ?? '.', home).replaceAll('{name}', () => name);
  const path = resolve(folder, /\.(md|txt)$/i.test(place) ? place : join(place, name + JOURNAL_SUFFIX));
  if (tryStat(path)) return path;
  try {
    return join(dirname(path), findName(readdirSync(dirname(path)), basename(path)) ?? basename(path));
  } catch {
    return path;
  }
}

export const journalEdit = (path: string, text: string, now: number): Edit & { op: 'append' } => ({
  op: 'append',
  path,
  text: journalEntry(text, now, !tryStat(path)?.size),
});
