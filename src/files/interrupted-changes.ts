/** What an interrupted change leaves in a source's folder, and how the owner hears of it. */

import { isRecord } from '../model/json-value.ts';
import { newProblem } from '../model/records.ts';
import type { Problem } from '../model/snapshot.ts';
import type { Reader } from './reader.ts';
import { tryStat } from './try-stat.ts';

export const INTENT_FILE = '.swarmtop-intent';
export const UNFINISHED_CHANGE_PREFIX = '.swarmtop-unfinished-';

/** A running change removes its intent long before this. */
const INTERRUPTED_MS = 3000;

function causeIn(text: string): string {
  const record: unknown = JSON.parse(text);
  return isRecord(record) ? String(record.cause) : 'its record cannot be read';
}

export function interruptedChangeProblems(source: string, folder: string, reader: Reader): Problem[] {
  return reader.list(folder).flatMap(({ name, path }) => {
    if (name === INTENT_FILE && Math.abs(Date.now() - (tryStat(path)?.mtimeMs ?? Date.now())) > INTERRUPTED_MS) {
      const remedy = 'The next change finishes it; so does `swarmtop doctor`. Edit none of its files until then.';
      return newProblem(source, { path, severity: 'warning', message: 'a change was cut short', remedy });
    }
    const cause =
      name.startsWith(UNFINISHED_CHANGE_PREFIX) && name.endsWith('.json')
        ? reader.file(path, causeIn)?.value
        : undefined;
    if (cause === undefined) return [];
    const remedy = 'Check the files, then delete this one and the .intent beside it, which has their bytes in base64.';
    return newProblem(source, { path, severity: 'error', message: cause, remedy });
  });
}
