/**
 * Who holds a folder's lock, which proper-lockfile does not record. A writer leaves an empty file with its name
 * before it asks for the lock and removes it after letting go, so that even after a crash a lock's holder is known.
 */
import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { fingerprint } from '../model/fingerprint.ts';

export interface LockHolder {
  path: string;
  pid: number;
  /** `process 412 on box`. */
  who: string;
  /** It took the folder's `flock` from the kernel that we run on. */
  sharesFlock: boolean;
}

const NAME = /^\.swarmtop-holder-(\d+)-(\w+)-\w+-(.*)$/;

let knownKernel: string | undefined;

/** Names the running kernel. Host names alone repeat (`localhost`, `raspberrypi`), so the boot is part of the name. */
function kernel(): string {
  knownKernel ??= fingerprint([hostname(), bootId()]);
  return knownKernel;
}

function bootId(): string {
  try {
    if (process.platform !== 'darwin') return readFileSync('/proc/sys/kernel/random/boot_id', 'utf8');
    // The status line imports this file, and would start more slowly with an import of this module.
    const { execFileSync } = process.getBuiltinModule('node:child_process');
    return execFileSync('/usr/sbin/sysctl', ['-n', 'kern.boottime'], {
      encoding: 'utf8',
      stdio: 'pipe',
      timeout: 2000,
    });
  } catch {
    // No other process then counts as sharing this kernel, so its lock is taken over only once it is stale.
    return randomBytes(8).toString('hex');
  }
}

export function lockHolderPath(folder: string, hasFlock: boolean): string {
  const host = hostname().replace(/\W/g, '-').slice(0, 64);
  const parts = [process.pid, hasFlock ? kernel() : 'none', randomBytes(4).toString('hex'), host];
  return join(folder, `.swarmtop-holder-${parts.join('-')}`);
}

export function lockHoldersIn(folder: string, names = readdirSync(folder)): LockHolder[] {
  return names.flatMap((name) => {
    const [, pid, itsKernel, host] = NAME.exec(name) ?? [];
    if (!pid) return [];
    return {
      path: join(folder, name),
      pid: Number(pid),
      who: `process ${pid} on ${host}`,
      sharesFlock: itsKernel === kernel(),
    };
  });
}
