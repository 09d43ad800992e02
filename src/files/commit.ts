import { accessSync, constants, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { ActionChannel } from '../model/action.ts';
import { causeOf, errnoOf, SwarmError } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import { mayHaveAcl } from './access.ts';
import { type WriteIntent, writeIntent } from './intent.ts';
import { INTENT_FILE } from './interrupted-changes.ts';
import type { HeldLock } from './lock.ts';
import { readBytes } from './read-bytes.ts';
import { realPath } from './real-path.ts';
import type { ReplacedFiles } from './replaced-files.ts';
import { sameBytes, type WriteStep } from './steps.ts';
import { tryStat } from './try-stat.ts';
import {
  appendOnce,
  createFile,
  isMidRewrite,
  mustKeepInode,
  rewriteInPlace,
  type StagedFile,
  stageFile,
  stageTogether,
  syncFolder,
  tryRemove,
} from './write-file.ts';

/** Someone wrote between the plan's read and the commit. Nothing was written; plan again. */
export class ConcurrentWriteError extends SwarmError {
  constructor(path: string) {
    super('failed', `${path}: another program keeps changing it. Nothing was written.`);
  }
}

/** The intent stays, so the change is not lost: it will be finished, or reported. */
export class InterruptedChangeError extends SwarmError {
  constructor(path: string, cause: string) {
    super('failed', `${path}: ${cause}. The change was cut short: \`swarmtop doctor\` finishes or reports it.`);
  }
}

/** Whoever waits for a change, and may cancel it. */
export type CommitMonitor = Pick<ActionChannel, 'signal' | 'progress'>;

/** How many files are synced side by side. */
const GROUP_SIZE = 32;
const PROGRESS_MS = 250;

/** How long an empty file counts as one that its writer has truncated, and is about to fill. */
const SAVING_MS = 400;

/**
 * Makes a change under its lock. Everything that can fail for want of space or permission is tried before the
 * first step is visible; a failure after that is rolled back, or else left for `recover`. The intent stays until
 * `made` has run, so that no crash leaves a change that is in neither the intent nor the journal.
 */
export async function commit<T>(
  held: HeldLock,
  intent: WriteIntent,
  made: () => T,
  replaced: ReplacedFiles,
  monitor?: CommitMonitor,
): Promise<T> {
  for (const step of intent.steps) checkNotBeingSaved(step, held);
  if (!held.isOurs()) throw new ConcurrentWriteError(held.folder);
  const paths = intent.steps.flatMap(({ path }) => [path, dirname(realPath(path))]);
  const hasAcl = mayHaveAcl([...new Set([held.folder, ...paths])]);
  const writer = new ChangeWriter(held, intent.steps, hasAcl);
  try {
    writeIntent(held.folder, intent, hasAcl);
    await writer.stageAll(monitor);
    writer.applyAll(replaced);
  } catch (error) {
    throw writer.rollBackAfter(error);
  }
  const isTidy = writer.removeHolds() && held.isOurs() && writer.discardStaged();
  const result = made();
  if (isTidy && held.isOurs() && tryRemove(join(held.folder, INTENT_FILE))) syncFolder(held.folder);
  return result;
}

/** Carries out one change's steps, and remembers how far it has got. */
class ChangeWriter {
  private readonly staged = new Map<WriteStep | undefined, StagedFile>();
  private readonly begun: WriteStep[] = [];
  private readonly holds: string[] = [];
  /** The file being worked on, which an error then names. */
  private path: string;

  constructor(
    private readonly held: HeldLock,
    private readonly steps: readonly WriteStep[],
    private readonly hasAcl: boolean,
  ) {
    this.path = held.folder;
  }

  /** A large change is staged in groups, between which it shows its progress and can be cancelled whole. */
  async stageAll(monitor?: CommitMonitor): Promise<void> {
    const files = this.steps.flatMap((step) => {
      const isRenamed = step.op === 'replace' && this.held.inPlace.get(step.path) == null;
      return isRenamed && step.after ? [{ step, path: step.path, bytes: step.after }] : [];
    });
    let done = 0;
    for (let shownAt = performance.now(); done + GROUP_SIZE <= files.length; done += GROUP_SIZE) {
      const group = files.slice(done, done + GROUP_SIZE);
      this.moveTo({ path: dirname(group[0]?.path ?? '') });
      await stageTogether(group, this.hasAcl, (staged, index) => this.staged.set(group[index]?.step, staged));
      if (monitor?.signal.aborted) throw new SwarmError('failed', 'The change was interrupted. Nothing was written.');
      if (performance.now() - shownAt < PROGRESS_MS) continue;
      shownAt = performance.now();
      monitor?.progress(`Writing file ${done + GROUP_SIZE} of ${files.length}`);
    }
    for (const { step, path, bytes } of files.slice(done)) {
      this.moveTo(step);
      this.staged.set(step, stageFile(path, bytes, { hasAcl: this.hasAcl }));
    }
    for (const step of this.steps.filter(({ op }) => op === 'append')) {
      this.moveTo(step);
      if (tryStat(step.path)) accessSync(step.path, constants.W_OK);
    }
  }

  applyAll(replaced: ReplacedFiles): void {
    for (const step of this.steps.slice(1)) checkUnchanged(step);
    for (const step of this.steps) {
      this.moveTo(step);
      const staged = this.staged.get(step);
      const old = staged?.isReplacement && replaced.keep(step.path);
      try {
        checkUnchanged(step);
        this.begun.push(step);
        apply(step, this.held, staged);
      } catch (error) {
        if (old) tryRemove(old);
        throw error;
      }
      if (step.op === 'hold') this.holds.push(step.path);
    }
    for (const folder of new Set(this.steps.map(({ path }) => dirname(path)))) syncFolder(folder);
  }

  /** Takes back what was written, where it can. Gives the error that says how the files have been left. */
  rollBackAfter(error: unknown): SwarmError {
    const { held, begun, path } = this;
    // The intent and the temporary files belong to whoever has the lock now.
    if (!held.isOurs())
      return new InterruptedChangeError(held.folder, 'another swarmtop took the lock over while this one stood still');
    this.discardStaged();
    const isNameTaken = errnoOf(error) === 'EEXIST';
    const isRolledBack = rollBack(isNameTaken ? begun.slice(0, -1) : begun, held);
    this.removeHolds();
    if (!isRolledBack || !tryRemove(join(held.folder, INTENT_FILE))) {
      return new InterruptedChangeError(
        path,
        isNameTaken || error instanceof ConcurrentWriteError ? 'it changed meanwhile' : causeOf(error),
      );
    }
    if (error instanceof SwarmError) return error;
    return isNameTaken
      ? new ConcurrentWriteError(path)
      : new SwarmError('failed', `${path}: ${causeOf(error)}. Nothing was written.`);
  }

  /** These two say whether every such file has gone. */
  removeHolds = (): boolean => this.holds.map(tryRemove).every(Boolean);
  discardStaged = (): boolean => [...this.staged.values()].map((file) => file.discard()).every(Boolean);

  private moveTo({ path }: Pick<WriteStep, 'path'>): void {
    this.path = path;
    if (!this.held.isOurs()) throw new ConcurrentWriteError(this.held.folder);
  }
}

/** A rename now would send the rest of that writer's save into a deleted file. */
function checkNotBeingSaved(step: WriteStep, held: HeldLock): void {
  if (step.op !== 'replace' || !step.after || step.before?.length !== 0 || held.inPlace.get(step.path) != null) return;
  if (Math.abs(Date.now() - (tryStat(step.path)?.mtimeMs ?? 0)) < SAVING_MS) throw new ConcurrentWriteError(step.path);
}

function checkUnchanged(step: WriteStep): void {
  if (step.op === 'replace' && !sameBytes(readBytes(step.path, LIMITS.fileBytes), step.before))
    throw new ConcurrentWriteError(step.path);
}

function apply(step: WriteStep, held: HeldLock, staged?: StagedFile): void {
  const fd = held.inPlace.get(step.path);
  if (step.op === 'hold') createFile(step.path);
  else if (step.op === 'append') appendOnce(step.path, step.bytes);
  else if (!step.after) rmSync(step.path);
  else if (fd != null) rewriteInPlace(fd, step.before ?? Buffer.alloc(0), step.after);
  else (staged ?? stageFile(step.path, step.after)).publish();
}

/** The last step may be in any state. An append is never taken back: someone may have read it, or appended after it. */
function rollBack(begun: readonly WriteStep[], held: HeldLock): boolean {
  if (begun.some((step) => step.op === 'append' && (tryStat(step.path)?.size ?? 0) > step.offset)) return false;
  try {
    for (const step of begun.toReversed()) {
      if (step.op !== 'replace') continue;
      const { path, before, after } = step;
      const now = readBytes(path, LIMITS.fileBytes);
      if (sameBytes(now, before)) continue;
      const isInPlace = held.inPlace.get(path) != null || mustKeepInode(path);
      const isOurs = isInPlace && now && before && after && isMidRewrite(now, before, after);
      if (!isOurs && !sameBytes(now, after)) return false;
      apply({ ...step, before: now, after: before }, held);
    }
    return true;
  } catch {
    return false;
  }
}
