import { lstatSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { causeOf, SwarmError } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import { branchAt } from './git-repository.ts';
import { readIntent, type WriteIntent } from './intent.ts';
import { INTENT_FILE, UNFINISHED_CHANGE_PREFIX } from './interrupted-changes.ts';
import type { HeldLock } from './lock.ts';
import { readBytes, readRange, withRegularFile } from './read-bytes.ts';
import { sameBytes, type WriteStep } from './steps.ts';
import { tryStat } from './try-stat.ts';
import {
  appendOnce,
  isMidRewrite,
  mustKeepInode,
  rewriteInPlace,
  stageFile,
  syncFolder,
  temporaryPathOf,
  tryRemove,
} from './write-file.ts';

/** What is left of one step: nothing, nothing that may safely be done, or the write that completes it. */
type Remainder = { state: 'done' } | { state: 'edited' } | { state: 'pending'; write(): void };
type OpenStep = Remainder & { path: string };

const DONE = { state: 'done' } as const;
const EDITED = { state: 'edited' } as const;
const pending = (write: () => void): Remainder => ({ state: 'pending', write });

export type Recovery = { finished: WriteIntent } | { unfinished: string };

/** Finishes the change that a crash cut short, or sets it aside as a problem for the owner. */
export function recover(held: HeldLock, report: (recovery: Recovery) => void): void {
  const { folder } = held;
  const path = join(folder, INTENT_FILE);
  tryRemove(temporaryPathOf(path));
  const stats = tryStat(path, lstatSync);
  if (!stats) return;
  const intent = readIntent(folder);
  if (!intent) return report(setAside(path, 'a change was cut short, and its record cannot be read'));

  const obstacle = finishSteps(intent, held, stats.mtimeMs);
  for (const step of intent.steps) if (step.op === 'hold') releaseHold(folder, step.path, stats.mtimeMs);
  if (obstacle) return report(setAside(path, `"${intent.summary}" was cut short and not finished: ${obstacle}`));
  for (const changed of new Set(intent.steps.map((step) => dirname(step.path)))) syncFolder(changed);
  // An undo would write the intent's bytes, so it is held to the same bounds.
  const isBounded = intent.steps.every((step) => step.op !== 'replace' || isInside(folder, step.path));
  report({ finished: isBounded ? intent : { ...intent, final: 'it was cut short, and reached outside its folder' } });
  rmSync(path);
}

/** Makes all of the writes that are left, or none of them and says why. */
function finishSteps(intent: WriteIntent, held: HeldLock, intendedMs: number): string | null {
  const steps = intent.steps.map((step) => ({ path: step.path, ...remainderOf(step, held, intendedMs) }));
  for (const { path } of steps) if (isInside(held.folder, path)) tryRemove(temporaryPathOf(path));
  const open = steps.filter(({ state }) => state !== 'done');
  const obstacle = open.length > 0 ? obstacleTo(intent, open, held.folder) : null;
  if (obstacle) return obstacle;
  for (const step of open) if (step.state === 'pending') finish(intent, step.path, step.write, held);
  return null;
}

function obstacleTo({ branch }: WriteIntent, open: readonly OpenStep[], folder: string): string | null {
  if (branch !== undefined && branch !== branchAt(folder)) return `it was begun on the git branch ${branch}`;
  const stuck = open.find(({ path, state }) => state === 'edited' || !isInside(folder, path));
  if (!stuck) return null;
  return `${stuck.path} ${stuck.state === 'edited' ? 'has been edited since' : 'lies outside this folder'}`;
}

function finish({ summary }: WriteIntent, path: string, write: () => void, held: HeldLock): void {
  try {
    if (!held.isOurs()) throw new Error('another swarmtop took the lock over');
    write();
  } catch (error) {
    const why = `"${summary}" was cut short, and must be finished first`;
    throw new SwarmError('failed', `${path}: ${causeOf(error)}. Nothing new was written: ${why}.`);
  }
}

function remainderOf(step: WriteStep, held: HeldLock, intendedMs: number): Remainder {
  try {
    if (step.op === 'hold') return DONE;
    return step.op === 'append' ? remainderOfAppend(step) : remainderOfReplace(step, held, intendedMs);
  } catch {
    return EDITED;
  }
}

function remainderOfReplace(
  { path, before, after }: Extract<WriteStep, { op: 'replace' }>,
  held: HeldLock,
  intendedMs: number,
) {
  const now = readBytes(path, LIMITS.fileBytes);
  if (sameBytes(now, after)) return DONE;
  const fd = held.inPlace.get(path);
  if (fd != null && now && before && after) {
    return isMidRewrite(now, before, after) ? pending(() => rewriteInPlace(fd, now, after)) : EDITED;
  }
  const isHalfWritten = now && before && after && isMidRewrite(now, before, after) && mustKeepInode(path);
  if (!sameBytes(now, before) && !isHalfWritten) return EDITED;
  // Empty files, such as an agent's lock, are all alike: a younger one is not the one that was to go.
  if (!after && now?.length === 0 && (tryStat(path)?.mtimeMs ?? 0) > intendedMs) return DONE;
  return pending(() => (after ? stageFile(path, after).publish() : rmSync(path)));
}

function remainderOfAppend({ path, offset, bytes }: Extract<WriteStep, { op: 'append' }>): Remainder {
  const length = (size: number) => Math.min(LIMITS.fileBytes, Math.max(0, size - offset));
  const since = withRegularFile(path, (fd, { size }) => readRange(fd, offset, length(size))) ?? Buffer.alloc(0);
  if (since.includes(bytes)) return DONE;
  const written = since.equals(bytes.subarray(0, since.length)) ? since.length : 0;
  return pending(() => appendOnce(path, bytes.subarray(written)));
}

/**
 * An intent is a file like any other, and may have come with a repository. So it may not write outside its folder,
 * nor in any hidden file but swarmtop's own: a source's folder may hold `.git`.
 */
function isInside(folder: string, path: string): boolean {
  let existing = path;
  while (!tryStat(existing, lstatSync) && dirname(existing) !== existing) existing = dirname(existing);
  if (!tryStat(existing)) return false;
  const real = join(realpathSync(existing), relative(existing, path));
  return !/(^|\/)\.(?!swarmtop-)/.test(relative(realpathSync(folder), real));
}

/** A hold made within moments of the intent is the dead process's; a later one is an agent's own. */
function releaseHold(folder: string, path: string, intendedMs: number): void {
  const hold = tryStat(path);
  const delay = (hold?.mtimeMs ?? 0) - intendedMs;
  if (hold?.size === 0 && delay >= 0 && delay < 10_000 && isInside(folder, path)) rmSync(path);
}

/** The record is moved, not copied: it may be one that only another account can read. */
function setAside(path: string, cause: string): Recovery {
  const stem = join(dirname(path), `${UNFINISHED_CHANGE_PREFIX}${Date.now()}`);
  const record = `${stem}.intent`;
  stageFile(`${stem}.json`, Buffer.from(JSON.stringify({ cause, record: basename(record) })), {
    temporary: temporaryPathOf(path),
  }).publish();
  renameSync(path, record);
  return { unfinished: cause };
}
