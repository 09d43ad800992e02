import { accessSync, constants, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { causeOf, errnoOf, SwarmError } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import { type Intent, writeIntent } from './intent.ts';
import type { Held } from './lock.ts';
import { readBytes } from './read-bytes.ts';
import { tryStat } from './reader.ts';
import { type Step, sameBytes } from './steps.ts';
import { INTENT } from './traces.ts';
import { appendOnce, rewriteInPlace, type Staged, stage, syncFolder } from './write-file.ts';

/** Someone wrote between the plan's read and the commit. Nothing was written; plan again. */
export class Overtaken extends SwarmError {
  constructor(path: string) {
    super('failed', `${path}: another program keeps changing it. Nothing was written.`);
  }
}

/**
 * Makes a change under its lock. Everything that can fail for want of space or permission is tried before the
 * first step is visible; a failure after that is rolled back, or else left for `recover`.
 */
export function commit(held: Held, intent: Intent): void {
  const { steps } = intent;
  const intentPath = join(held.folder, INTENT);
  const staged = new Map<Step, Staged>();
  const applied: Step[] = [];
  let path = held.folder;
  try {
    writeIntent(held.folder, intent);
    for (const step of steps) {
      path = step.path;
      if (step.op === 'replace' && step.after && held.inPlace.get(path) == null)
        staged.set(step, stage(path, step.after));
      if (step.op === 'append' && tryStat(path)) accessSync(path, constants.W_OK);
    }
    held.check();
    for (const step of steps.slice(1)) checkUnchanged(step);
    for (const step of steps) {
      path = step.path;
      checkUnchanged(step);
      apply(step, held, staged.get(step));
      applied.push(step);
    }
    for (const folder of new Set(steps.map((step) => dirname(step.path)))) syncFolder(folder);
  } catch (error) {
    for (const file of staged.values()) file.discard();
    if (!rollBack(applied, steps[applied.length], held)) {
      const rest = 'The change is half made; the next one finishes it, and so does `swarmtop doctor`.';
      throw new SwarmError(
        'failed',
        `${path}: ${error instanceof Overtaken ? 'it changed meanwhile' : causeOf(error)}. ${rest}`,
      );
    }
    rmSync(intentPath, { force: true });
    if (error instanceof SwarmError) throw error;
    if (errnoOf(error) === 'EEXIST') throw new Overtaken(path);
    throw new SwarmError('failed', `${path}: ${causeOf(error)}. Nothing was written.`);
  } finally {
    for (const step of applied) if (step.op === 'hold') rmSync(step.path, { force: true });
  }
  rmSync(intentPath);
}

function checkUnchanged(step: Step): void {
  if (step.op === 'replace' && !sameBytes(readBytes(step.path, LIMITS.fileBytes), step.before))
    throw new Overtaken(step.path);
}

function apply(step: Step, held: Held, staged?: Staged): void {
  const fd = held.inPlace.get(step.path);
  if (step.op === 'hold') writeFileSync(step.path, '', { flag: 'wx' });
  else if (step.op === 'append') appendOnce(step.path, step.bytes);
  else if (!step.after) rmSync(step.path);
  else if (fd != null) rewriteInPlace(fd, step.before ?? Buffer.alloc(0), step.after);
  else (staged ?? stage(step.path, step.after)).publish();
}

/** An append is never taken back: someone may have read it, or appended after it. */
function rollBack(applied: readonly Step[], failed: Step | undefined, held: Held): boolean {
  if (applied.some((step) => step.op === 'append')) return false;
  if (failed?.op === 'append' && (tryStat(failed.path)?.size ?? 0) > failed.offset) return false;
  try {
    for (const step of applied.toReversed()) {
      if (step.op !== 'replace') continue;
      const reverse = { ...step, before: step.after, after: step.before };
      checkUnchanged(reverse);
      apply(reverse, held);
    }
    return true;
  } catch {
    return false;
  }
}
