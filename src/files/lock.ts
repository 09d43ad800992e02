import fs, { closeSync, constants, fstatSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import lockfile from 'proper-lockfile';
import { causeOf, errnoOf, SwarmError } from '../model/errors.ts';
import { type Flock, openLocked } from './flock.ts';
import { type LockHolder, lockHolderPath, lockHoldersIn } from './lock-holders.ts';
import { isMissing } from './read-bytes.ts';
import { tryStat } from './try-stat.ts';
import { tryRemove } from './write-file.ts';

export interface LockScope {
  /** The lock and the intent live here. */
  folder: string;
  /** Files that their owner locks with `flock` and rewrites in place. So do we. */
  inPlace?: readonly string[];
}

/** A lock that this process holds. */
export interface HeldLock {
  folder: string;
  /** The open, locked descriptor of each `inPlace` file that exists; `null` for one that does not. */
  inPlace: ReadonlyMap<string, number | null>;
  /** False once another process has taken the lock over. Asking also keeps the lock from going stale. */
  isOurs(): boolean;
}

/** The lock's name must not end in `.lock`: in a chat folder that would mean that an agent is speaking. */
const LOCK = '.swarmtop-lock';
const STALE_MS = 10_000;
const TOUCH_MS = 1000;

// proper-lockfile's exit hook makes this signal fatal. Node alone ignores it, and fails the write with EFBIG.
process.on('SIGXFSZ', () => {});

export async function withLock<T>(
  scope: LockScope,
  waitMs: number,
  work: (held: HeldLock) => T | Promise<T>,
): Promise<T> {
  const { folder } = scope;
  const deadline = performance.now() + waitMs;
  const busy = (path: string) => {
    const [holder] = path === folder ? lockHoldersIn(folder) : [];
    const who = holder ? `swarmtop (${holder.who})` : 'another program';
    return new SwarmError('failed', `${path}: ${who} has held the lock for ${waitMs / 1000} s. Nothing was written.`);
  };
  const releases: (() => unknown)[] = [];
  try {
    const outer = await flockPath(folder, constants.O_RDONLY, deadline);
    if (!outer) throw busy(folder);
    releases.push(() => closeSync(outer.fd));

    const lock = await takeLockfile(folder, outer.locked, deadline);
    if (!lock) throw busy(folder);
    releases.push(lock.release);

    const inPlace = new Map<string, number | null>();
    for (const path of scope.inPlace ?? []) {
      const fd = await lockInPlace(path, deadline, () => busy(path));
      if (fd !== null) releases.push(() => closeSync(fd));
      inPlace.set(path, fd);
    }
    return await work({ folder, inPlace, isOurs: lock.isOurs });
  } finally {
    for (const release of releases.reverse()) {
      try {
        await release();
      } catch {
        // The next writer treats a lock that could not be released as that of a dead process.
      }
    }
  }
}

const isOlder = (path: string, ms: number) => Date.now() - (tryStat(path)?.mtimeMs ?? Date.now()) > ms;

/** After the clock is set back, a dead holder's lock has a time in the future. It is stale once that stops moving. */
function watchForAbandonment(path: string): () => boolean {
  let last: { modifiedMs: number | undefined; since: number } | undefined;
  return () => {
    const modifiedMs = tryStat(path)?.mtimeMs;
    if (!last || last.modifiedMs !== modifiedMs) last = { modifiedMs, since: performance.now() };
    return modifiedMs !== undefined && performance.now() - last.since > STALE_MS;
  };
}

/** Takes the proper-lockfile lock, which also works between machines. `null` if it is still held at the deadline. */
async function takeLockfile(folder: string, hasFlock: boolean, deadline: number) {
  const lockfilePath = join(folder, LOCK);
  const holder = lockHolderPath(folder, hasFlock);
  const others = () => lockHoldersIn(folder).filter(({ path }) => path !== holder);
  const isAbandoned = watchForAbandonment(lockfilePath);
  for (; ; await sleep(20 + Math.random() * 40)) {
    // A holder that shares our flock must be dead, since we have that now. There is no need to wait until it is stale.
    if (hasFlock && tryStat(lockfilePath) && others().every(({ sharesFlock }) => sharesFlock)) tryRemove(lockfilePath);
    const isTakeover = isOlder(lockfilePath, STALE_MS) || (isAbandoned() && tryRemove(lockfilePath));
    const lock = await lockAs(holder, folder, lockfilePath);
    if (lock?.isOurs()) removeFormerHolders(others(), isTakeover, hasFlock);
    if (lock || performance.now() >= deadline) return lock;
  }
}

/**
 * Two processes can take over one stale lock. Each then removes the other's holder file, so that they cannot both go on.
 * Without a takeover, a young holder file from another machine belongs to a writer that is asking for the lock just now.
 */
function removeFormerHolders(others: readonly LockHolder[], isTakeover: boolean, hasFlock: boolean): void {
  for (const { path, sharesFlock } of others) {
    if (isTakeover || (hasFlock && sharesFlock) || isOlder(path, STALE_MS / 2)) tryRemove(path);
  }
}

/** One try for the lock. `null` if someone else has it. */
async function lockAs(holder: string, folder: string, lockfilePath: string) {
  let isHeld = false;
  let isLost = false;
  let touched = Date.now();
  writeFileSync(holder, '', { flag: 'wx' });
  const unlock = await lockfile
    .lock(folder, {
      lockfilePath,
      stale: STALE_MS,
      fs: {
        ...fs,
        // The library refreshes the lock from a timer, which cannot fire during synchronous work, and it takes a refresh by
        // anyone else for a takeover. So once the lock is held its check is left unanswered, and `isOurs` refreshes instead.
        stat: (path: string, done: (error: Error | null, stats: fs.Stats) => void) => isHeld || fs.stat(path, done),
        // Its release and its exit hook remove whatever lock is there, even a successor's.
        rmdir: (path: string, done: fs.NoParamCallback) => (isLost ? done(null) : fs.rmdir(path, done)),
        rmdirSync: (path: string) => tryStat(holder) && fs.rmdirSync(path),
      },
    })
    .catch((error) => {
      rmSync(holder, { force: true });
      if (error.code !== 'ELOCKED') throw error;
    });
  if (!unlock) return null;
  isHeld = true;
  const isOurs = () => {
    if (!tryStat(holder)) return false;
    if (Math.abs(Date.now() - touched) <= TOUCH_MS) return true;
    touched = Date.now();
    try {
      utimesSync(lockfilePath, new Date(touched), new Date(touched));
    } catch (error) {
      return !isMissing(error);
    }
    return true;
  };
  const refresh = setInterval(isOurs, TOUCH_MS).unref();
  return {
    isOurs,
    async release() {
      clearInterval(refresh);
      isLost = !tryStat(holder);
      await unlock().finally(() => rmSync(holder, { force: true }));
    },
  };
}

/** Someone may put another file in this one's place while we wait. */
async function flockPath(path: string, flags: number, deadline: number): Promise<Flock | null> {
  for (;;) {
    const flock = await openLocked(path, flags, deadline);
    if (!flock?.locked || fstatSync(flock.fd).ino === tryStat(path)?.ino) return flock;
    closeSync(flock.fd);
    if (performance.now() >= deadline) return null;
  }
}

async function lockInPlace(path: string, deadline: number, busy: () => Error): Promise<number | null> {
  const flock = await flockPath(path, constants.O_RDWR, deadline).catch((error) => {
    if (isMissing(error)) return undefined;
    throw errnoOf(error) ? new SwarmError('failed', `${path}: ${causeOf(error)}. Nothing was written.`) : error;
  });
  if (flock === undefined) return null;
  if (flock === null) throw busy();
  if (flock.locked) return flock.fd;
  closeSync(flock.fd);
  const cause = "its owner's `flock` cannot be taken here. Install util-linux's flock command";
  throw new SwarmError('failed', `${path}: ${cause}. Nothing was written.`);
}
