import { readPage } from '../../../files/tail.ts';
import { causeOf, SwarmError } from '../../../model/errors.ts';

const SEARCHED_BYTES = 8 * 1024 * 1024;

/** The lines at the end of a record, oldest first. */
export function linesOf(path: string): string[] {
  try {
    return readPage(path, undefined, SEARCHED_BYTES)?.text.split(/\r?\n/) ?? [];
  } catch (error) {
    throw new SwarmError('failed', `${path}: ${causeOf(error)}.`);
  }
}
