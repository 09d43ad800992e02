/** Values that several of Claude Code's files hold. The format is undocumented, so little is insisted on. */
import { parseJson } from '../../../files/json.ts';
import type { Reader } from '../../../files/reader.ts';
import { ParseError } from '../../../model/errors.ts';
import { isRecord, textOf } from '../../../model/json-value.ts';

/** An agent's name without its team: `docs@my-team` is `docs`. */
export const nameOf = (value: unknown): string | null => textOf(value)?.replace(/(?<=.)@[^@]*$/, '') ?? null;

export function parseObject(text: string): Record<string, unknown> {
  const value = parseJson(text);
  if (!isRecord(value)) throw new ParseError(1, 'it does not hold a JSON object');
  return value;
}

/** The paths of a folder's JSON files. Claude Code's own lock files start with a dot. */
export function jsonFiles(reader: Reader, folder: string): string[] {
  return reader.list(folder).flatMap(({ name, path }) => (name.endsWith('.json') && name[0] !== '.' ? path : []));
}
