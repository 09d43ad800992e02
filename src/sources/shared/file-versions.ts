import { decode } from '../../files/encoding.ts';
import type { FreshFiles } from '../../files/fresh.ts';
import type { PastChange } from '../system.ts';

/** A file's text before a change, after it, and now. `null` is for a file that does not exist. */
export interface FileVersions {
  path: string;
  before: string | null;
  after: string | null;
  now: string | null;
}

/** The files that a change replaced, for an undo that works field by field. */
export function versionsOf({ steps }: PastChange, files: FreshFiles): FileVersions[] {
  const textOf = (bytes: Buffer | null) => bytes && decode(bytes).text;
  return steps
    .filter((step) => step.op === 'replace')
    .map(({ path, before, after }) => ({ path, before: textOf(before), after: textOf(after), now: files.text(path) }));
}
