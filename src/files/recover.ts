import { realpathSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { causeOf } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import { type Intent, readIntent } from './intent.ts';
import type { Held } from './lock.ts';
import { readBytes, readRange, withRegularFile } from './read-bytes.ts';
import { tryStat } from './reader.ts';
import { type Step, sameBytes } from './steps.ts';
import { INTENT, UNFINISHED } from './traces.ts';
import { appendOnce, padded, rewriteInPlace, stage, temporaryOf } from './write-file.ts';

type Rest = 'done' | 'edited' | (() => void);

/** Finishes the change that a crash cut short, and returns it; or sets it aside as a problem for the owner. */
export function recover(held: Held): Intent | null {
  const path = join(held.folder, INTENT);
  rmSync(temporaryOf(path), { force: true });
  let intent: Intent | null;
  try {
    intent = readIntent(held.folder);
  } catch {
    return setAside(path, 'a change was cut short, and its record cannot be read');
  }
  if (!intent) return null;

  const rests = intent.steps.map((step) => ({ step, rest: restOf(step, held) }));
  for (const { step } of rests) if (isInside(held.folder, step.path)) rmSync(temporaryOf(step.path), { force: true });
  const stuck = rests.find(
    ({ step, rest }) => rest === 'edited' || (rest !== 'done' && !isInside(held.folder, step.path)),
  );
  if (!stuck) for (const { rest } of rests) if (typeof rest === 'function') rest();
  for (const step of intent.steps) if (step.op === 'hold') releaseHold(held.folder, step.path, path);
  if (stuck) {
    const why = stuck.rest === 'edited' ? 'has been edited since' : 'lies outside this folder';
    return setAside(path, `"${intent.summary}" was cut short and not finished: ${stuck.step.path} ${why}`);
  }
  rmSync(path);
  return intent;
}

function restOf(step: Step, held: Held): Rest {
  try {
    if (step.op === 'hold') return 'done';
    if (step.op === 'append') return restOfAppend(step);
    const { path, before, after } = step;
    const now = readBytes(path, LIMITS.fileBytes);
    if (sameBytes(now, after)) return 'done';
    const fd = held.inPlace.get(path);
    if (fd != null && now && before && after) {
      return isMidRewrite(now, before, after) ? () => rewriteInPlace(fd, now, after) : 'edited';
    }
    if (!sameBytes(now, before)) return 'edited';
    return () => (after ? stage(path, after).publish() : rmSync(path));
  } catch {
    return 'edited';
  }
}

function restOfAppend({ path, offset, bytes }: Extract<Step, { op: 'append' }>): Rest {
  const length = (size: number) => Math.min(LIMITS.fileBytes, Math.max(0, size - offset));
  const since = withRegularFile(path, (fd, { size }) => readRange(fd, offset, length(size))) ?? Buffer.alloc(0);
  if (since.includes(bytes)) return 'done';
  const written = since.equals(bytes.subarray(0, since.length)) ? since.length : 0;
  return () => appendOnce(path, bytes.subarray(written));
}

/** The new bytes up to some point and the old ones after it, both padded: every state of `rewriteInPlace`. */
function isMidRewrite(now: Buffer, before: Buffer, after: Buffer): boolean {
  if (now.length < before.length || now.length > Math.max(before.length, after.length)) return false;
  const fresh = padded(after, now.length);
  let at = 0;
  while (at < now.length && now[at] === fresh[at]) at++;
  return now.subarray(at).equals(padded(before, now.length).subarray(at));
}

/** An intent is a file like any other, and may have come with a repository: it gets no say outside its folder. */
function isInside(folder: string, path: string): boolean {
  let existing = path;
  while (!tryStat(existing) && dirname(existing) !== existing) existing = dirname(existing);
  return !/^\.\.(\/|$)/.test(relative(realpathSync(folder), realpathSync(existing)));
}

/** A hold made within moments of the intent is the dead process's; a later one is an agent's own. */
function releaseHold(folder: string, path: string, intentPath: string): void {
  const hold = tryStat(path);
  const delay = (hold?.mtimeMs ?? 0) - (tryStat(intentPath)?.mtimeMs ?? 0);
  if (hold?.size === 0 && delay >= 0 && delay < 10_000 && isInside(folder, path)) rmSync(path);
}

function setAside(path: string, cause: string): null {
  let intent: string;
  try {
    intent = readBytes(path, 8 * LIMITS.fileBytes)?.toString() ?? '';
  } catch (error) {
    intent = causeOf(error);
  }
  const kept = join(dirname(path), `${UNFINISHED}${Date.now()}.json`);
  stage(kept, Buffer.from(JSON.stringify({ cause, intent })), temporaryOf(path)).publish();
  rmSync(path, { recursive: true });
  return null;
}
