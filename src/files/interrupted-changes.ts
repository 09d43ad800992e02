/** What an interrupted change leaves in a source's folder, and how the owner hears of it. */

import { errnoOf } from '../model/errors.ts';
import { isRecord } from '../model/json-value.ts';
import { newProblem } from '../model/records.ts';
import type { Problem } from '../model/snapshot.ts';
import { type LockHolder, lockHoldersIn } from './lock-holders.ts';
import type { Reader } from './reader.ts';
import { tryStat } from './try-stat.ts';

export const INTENT_FILE = '.swarmtop-intent';
export const UNFINISHED_CHANGE_PREFIX = '.swarmtop-unfinished-';

/** How long an intent counts as a change under way: when its writer is seen to run, and when that cannot be known. */
const PATIENCE_MS = { running: 120_000, unknown: 3000 };

/** Whether the problem is a change that is half made, and that the next writer will finish. */
export const isInterruptedChange = ({ path }: Problem): boolean => path.endsWith(INTENT_FILE);

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === 'EPERM';
  }
}

function isAbandoned(intent: string, holders: readonly LockHolder[]): boolean {
  const isKnown = holders.length > 0 && holders.every(({ sharesFlock }) => sharesFlock);
  const hasDied = isKnown && !holders.some(({ pid }) => isRunning(pid));
  // A writer that has just ended well has removed its intent, so this comes second.
  const modifiedMs = tryStat(intent)?.mtimeMs;
  if (modifiedMs === undefined) return false;
  return hasDied || Math.abs(Date.now() - modifiedMs) > PATIENCE_MS[isKnown ? 'running' : 'unknown'];
}

function causeIn(text: string): string {
  const record: unknown = JSON.parse(text);
  return isRecord(record) ? String(record.cause) : 'its record cannot be read';
}

export function interruptedChangeProblems(source: string, folder: string, reader: Reader): Problem[] {
  const entries = reader.list(folder);
  const holders = () =>
    lockHoldersIn(
      folder,
      entries.map(({ name }) => name),
    );
  return entries.flatMap(({ name, path }) => {
    if (name === INTENT_FILE && isAbandoned(path, holders())) {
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
