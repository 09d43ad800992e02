import type { Reader } from '../../files/reader.ts';

/** The paths of a folder's JSON files. Claude Code's own lock files start with a dot. */
export function jsonFiles(reader: Reader, folder: string): string[] {
  return reader.list(folder).flatMap(({ name, path }) => (name.endsWith('.json') && name[0] !== '.' ? path : []));
}
