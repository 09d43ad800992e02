import { closeSync, constants, fstatSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import lockfile from 'proper-lockfile';
import { SwarmError } from '../model/errors.ts';
import { openLocked } from './flock.ts';
import { isMissing, readBytes } from './read-bytes.ts';
import { tryStat } from './reader.ts';

export interface LockScope {
  /** The lock and the intent live here. */
  folder: string;
  /** Files that their owner locks with `flock` and rewrites in place. So do we. */
  inPlace?: readonly string[];
}

export interface Held {
  folder: string;
  /** The open, locked descriptor of each `inPlace` file that exists; `null` for one that does not. */
  inPlace: ReadonlyMap<string, number | null>;
  /** Throws if another process has taken the lock over. */
  check(): void;
}

/** Neither name ends in `.lock`: in a chat folder that would mean that an agent is speaking. */
const LOCK = '.swarmtop-lock';
const HOLDER = '.swarmtop-holder';
const STALE_MS = 5000;

export async function withLock<T>(scope: LockScope, waitMs: number, work: (held: Held) => T): Promise<T> {
  const { folder } = scope;
  const deadline = Date.now() + waitMs;
  const busy = (path: string) => {
    const holder = path === folder ? holderOf(folder) : null;
    const who = holder ? `swarmtop (${holder})` : 'another program';
    return new SwarmError('failed', `${path}: ${who} has held the lock for ${waitMs / 1000} s. Nothing was written.`);
  };
  const releases: (() => unknown)[] = [];
  try {
    const outer = await openLocked(folder, constants.O_RDONLY, deadline);
    if (!outer) throw busy(folder);
    releases.push(() => closeSync(outer.fd));
    // Everyone on this machine takes the flock first, so a lock of this machine's that is still here is a dead one's.
    if (outer.locked && holderOf(folder)?.endsWith(` on ${hostname()}`)) removeLock(folder);

    let compromised = false;
    const release = await takeLockfile(folder, deadline, () => (compromised = true));
    if (!release) throw busy(folder);
    releases.push(release);
    const holder = join(folder, HOLDER);
    releases.push(() => compromised || rmSync(holder, { force: true }));
    rmSync(holder, { force: true });
    writeFileSync(holder, `process ${process.pid} on ${hostname()}`, { flag: 'wx' });

    const inPlace = new Map<string, number | null>();
    for (const path of scope.inPlace ?? []) {
      const fd = await lockInPlace(path, deadline, () => busy(path));
      if (fd !== null) releases.push(() => closeSync(fd));
      inPlace.set(path, fd);
    }
    const check = () => {
      compromised ||= holderOf(folder) !== `process ${process.pid} on ${hostname()}`;
      if (compromised) throw new SwarmError('failed', `${folder}: the lock was taken over. Nothing was written.`);
    };
    return work({ folder, inPlace, check });
  } finally {
    for (const release of releases.reverse())
      await Promise.resolve()
        .then(release)
        .catch(() => {});
  }
}

async function takeLockfile(folder: string, deadline: number, onCompromised: () => void) {
  for (;;) {
    try {
      return await lockfile.lock(folder, { lockfilePath: join(folder, LOCK), stale: STALE_MS, onCompromised });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error;
      if (Date.now() >= deadline) return null;
      await sleep(20 + Math.random() * 40);
    }
  }
}

async function lockInPlace(path: string, deadline: number, busy: () => Error): Promise<number | null> {
  for (;;) {
    const flock = await openLocked(path, constants.O_RDWR, deadline).catch((error) => {
      if (isMissing(error)) return undefined;
      throw error;
    });
    if (flock === undefined) return null;
    if (flock === null) throw busy();
    // Someone may have renamed another file over this one while we waited.
    if (flock.locked && fstatSync(flock.fd).ino === tryStat(path)?.ino) return flock.fd;
    closeSync(flock.fd);
    if (!flock.locked) {
      const cause = "its owner's `flock` cannot be taken here. Install util-linux's flock command";
      throw new SwarmError('failed', `${path}: ${cause}. Nothing was written.`);
    }
  }
}

function holderOf(folder: string): string | null {
  try {
    return readBytes(join(folder, HOLDER), 1024)?.toString() || null;
  } catch {
    return null;
  }
}

function removeLock(folder: string): void {
  try {
    rmdirSync(join(folder, LOCK));
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
}
