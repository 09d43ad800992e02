import { accessSync, constants, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { causeOf, errnoOf, SwarmError } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import { type Intent, writeIntent } from './intent.ts';
import type { Held } from './lock.ts';
import { readBytes } from './read-bytes.ts';
import { type Step, sameBytes } from './steps.ts';
import { INTENT } from './traces.ts';
import { tryStat } from './try-stat.ts';
import {
  appendOnce,
  createFile,
  isMidRewrite,
  rewriteInPlace,
  type Staged,
  stage,
  syncFolder,
  tryRemove,
} from './write-file.ts';

/** Someone wrote between the plan's read and the commit. Nothing was written; plan again. */
export class Overtaken extends SwarmError {
  constructor(path: string) {
    super('failed', `${path}: another program keeps changing it. Nothing was written.`);
  }
}

/** The intent stays, so the change is not lost: it will be finished, or reported. */
export class CutShort extends SwarmError {
  constructor(path: string, cause: string) {
    super('failed', `${path}: ${cause}. The change was cut short: \`swarmtop doctor\` finishes or reports it.`);
  }
}

/** How long an empty file counts as one that its writer has truncated, and is about to fill. */
const SAVING_MS = 400;

/**
 * Makes a change under its lock. Everything that can fail for want of space or permission is tried before the
 * first step is visible; a failure after that is rolled back, or else left for `recover`. The intent stays until
 * `made` has run, so that no crash leaves a change that is in neither the intent nor the journal.
 */
export function commit<T>(held: Held, intent: Intent, made: () => T): T {
  const { steps } = intent;
  const intentPath = join(held.folder, INTENT);
  const staged = new Map<Step, Staged>();
  const begun: Step[] = [];
  const holds: string[] = [];
  let path = held.folder;
  const reach = (step: Step) => {
    path = step.path;
    if (!held.isOurs()) throw new Overtaken(held.folder);
  };
  for (const step of steps) checkNotBeingSaved(step, held);
  if (!held.isOurs()) throw new Overtaken(held.folder);
  try {
    writeIntent(held.folder, intent);
    for (const step of steps) {
      reach(step);
      if (step.op === 'replace' && step.after && held.inPlace.get(path) == null)
        staged.set(step, stage(path, step.after));
      if (step.op === 'append' && tryStat(path)) accessSync(path, constants.W_OK);
    }
    for (const step of steps.slice(1)) checkUnchanged(step);
    for (const step of steps) {
      reach(step);
      checkUnchanged(step);
      begun.push(step);
      apply(step, held, staged.get(step));
      if (step.op === 'hold') holds.push(path);
    }
    for (const folder of new Set(steps.map((step) => dirname(step.path)))) syncFolder(folder);
  } catch (error) {
    // The intent and the temporary files are the successor's by now.
    if (!held.isOurs())
      throw new CutShort(held.folder, 'another swarmtop took the lock over while this one stood still');
    for (const file of staged.values()) file.discard();
    const isTaken = errnoOf(error) === 'EEXIST';
    const isRolledBack = rollBack(isTaken ? begun.slice(0, -1) : begun, held);
    for (const hold of holds) tryRemove(hold);
    if (!isRolledBack || !tryRemove(intentPath)) {
      throw new CutShort(path, isTaken || error instanceof Overtaken ? 'it changed meanwhile' : causeOf(error));
    }
    if (error instanceof SwarmError) throw error;
    throw isTaken ? new Overtaken(path) : new SwarmError('failed', `${path}: ${causeOf(error)}. Nothing was written.`);
  }
  const isTidy = holds.every(tryRemove) && held.isOurs() && [...staged.values()].every((file) => file.discard());
  const result = made();
  if (isTidy && held.isOurs() && tryRemove(intentPath)) syncFolder(held.folder);
  return result;
}

/** A rename now would send the rest of that writer's save into a deleted file. */
function checkNotBeingSaved(step: Step, held: Held): void {
  if (step.op !== 'replace' || !step.after || step.before?.length !== 0 || held.inPlace.get(step.path) != null) return;
  if (Math.abs(Date.now() - (tryStat(step.path)?.mtimeMs ?? 0)) < SAVING_MS) throw new Overtaken(step.path);
}

function checkUnchanged(step: Step): void {
  if (step.op === 'replace' && !sameBytes(readBytes(step.path, LIMITS.fileBytes), step.before))
    throw new Overtaken(step.path);
}

function apply(step: Step, held: Held, staged?: Staged): void {
  const fd = held.inPlace.get(step.path);
  if (step.op === 'hold') createFile(step.path);
  else if (step.op === 'append') appendOnce(step.path, step.bytes);
  else if (!step.after) rmSync(step.path);
  else if (fd != null) rewriteInPlace(fd, step.before ?? Buffer.alloc(0), step.after);
  else (staged ?? stage(step.path, step.after)).publish();
}

/** The last step may be in any state. An append is never taken back: someone may have read it, or appended after it. */
function rollBack(begun: readonly Step[], held: Held): boolean {
  if (begun.some((step) => step.op === 'append' && (tryStat(step.path)?.size ?? 0) > step.offset)) return false;
  try {
    for (const step of begun.toReversed()) {
      if (step.op !== 'replace') continue;
      const { path, before, after } = step;
      const now = readBytes(path, LIMITS.fileBytes);
      if (sameBytes(now, before)) continue;
      const isOurs = now && before && after && held.inPlace.get(path) != null && isMidRewrite(now, before, after);
      if (!isOurs && !sameBytes(now, after)) return false;
      apply({ ...step, before: now, after: before }, held);
    }
    return true;
  } catch {
    return false;
  }
}
