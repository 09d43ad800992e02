/**
 * One train, merge or deploy at a time in a clone. What a run takes is noted before it is taken, so that the next
 * run can clear up after one that was killed. The kernel's lock ends with its holder, which tells dead from alive.
 */

import { randomBytes } from 'node:crypto';
import { closeSync, constants, mkdirSync, realpathSync, rmSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { openLocked } from '../../../files/flock.ts';
import type { Outcome } from '../../../model/action.ts';
import { messageOf, SwarmError } from '../../../model/errors.ts';
import { isAlive, notePath, type RunNote, readNote } from '../formats/run-note.ts';
import { type Checkout, checkoutOf, gitFor, writeRecord } from './checkout.ts';
import type { LoopSession } from './session.ts';
import type { TrainGit } from './train-git.ts';

export class CloneRun {
  private readonly note: RunNote = { version: 1, pid: process.pid, host: hostname(), pulls: [], worktree: null };

  constructor(
    private readonly session: LoopSession,
    readonly checkout: Checkout,
  ) {}

  /** Labels the pull requests. The caller then reads again, so that of two trains that start at once, one sees the other. */
  async hold(pulls: number[]): Promise<void> {
    const { session } = this;
    session.checkBasis();
    this.save({ pulls });
    await session.write(pulls.map((number) => ({ op: 'label', number, labels: [session.config.labels.train] })));
  }

  /** Git in the project's folder of a new, temporary worktree. */
  async worktree(commit: string): Promise<TrainGit> {
    const { git, prefix } = this.checkout;
    const worktree = join(
      realpathSync(this.session.context.env.TMPDIR || tmpdir()),
      `swarmtop-train-${randomBytes(6).toString('hex')}`,
    );
    this.save({ worktree });
    mkdirSync(worktree, { mode: 0o700 });
    await git.addWorktree(worktree, commit);
    mkdirSync(join(worktree, prefix), { recursive: true });
    return git.in(join(worktree, prefix));
  }

  save(taken: Partial<RunNote>): void {
    writeRecord(notePath(this.checkout.stateFolder), JSON.stringify(Object.assign(this.note, taken)));
  }
}

/** Removes a run's worktree and labels. Its note goes last, so that the next run tries again whatever fails here. */
async function clear(session: LoopSession, checkout: Checkout): Promise<void> {
  const note = readNote(checkout.stateFolder);
  try {
    if (note?.worktree) {
      rmSync(note.worktree, { recursive: true, force: true, maxRetries: 5 });
      await gitFor(session).removeWorktree(note.worktree);
    }
  } finally {
    await session.releaseHold(note?.pulls ?? []);
  }
  rmSync(notePath(checkout.stateFolder), { force: true });
}

export async function withCloneLock(session: LoopSession, work: (run: CloneRun) => Promise<Outcome>): Promise<Outcome> {
  const checkout = await checkoutOf(session);
  if (session.job.dryRun) return work(new CloneRun(session, checkout));
  mkdirSync(checkout.stateFolder, { recursive: true });
  const lock = await openLocked(checkout.stateFolder, constants.O_RDONLY, performance.now());
  const busy = () =>
    new SwarmError(
      'refused',
      'Another train holds this checkout: a train, merge or deploy is running in it. Wait for it.',
    );
  if (!lock) throw busy();
  try {
    const left = readNote(checkout.stateFolder);
    if (left && !lock.locked && isAlive(left)) throw busy();
    if (left) {
      session.job.progress('Clearing up after a run that was cut short');
      await clear(session, checkout);
    }
    const run = new CloneRun(session, checkout);
    run.save({});
    const result = await work(run).catch((error: unknown) => ({ error }));
    const leftover = await clear(session, checkout).catch(
      (error) => `Clearing up failed, and the next run will try again: ${messageOf(error)}`,
    );
    if (!('error' in result))
      return leftover ? { ...result, warnings: [...(result.warnings ?? []), leftover] } : result;
    const { error } = result;
    throw leftover && error instanceof SwarmError ? new SwarmError(error.code, `${error.message} ${leftover}`) : error;
  } finally {
    closeSync(lock.fd);
  }
}
