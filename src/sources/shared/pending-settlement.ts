/** The file that settles a pending question. See `pending.ts` for the whole exchange. */
import { randomUUID } from 'node:crypto';
import { linkSync, readFileSync, rmSync } from 'node:fs';
import { writePrivately } from '../../files/write-file.ts';
import { errnoOf } from '../../model/errors.ts';
import type { Settlement } from './pending.ts';

/** Creates the file, whole, unless it exists. Of any number of processes that try, exactly one gets `true`. */
export function settleOnce(path: string, settlement: Settlement): boolean {
  const draft = `${path}.${randomUUID()}.draft`;
  writePrivately(draft, JSON.stringify(settlement));
  try {
    linkSync(draft, path);
    return true;
  } catch (error) {
    if (errnoOf(error) === 'EEXIST') return false;
    throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

export function readSettlement(path: string): Settlement | null {
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch (error) {
    if (errnoOf(error) === 'ENOENT') return null;
    throw error;
  }
}
