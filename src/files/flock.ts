/** The kernel's `flock`, which Node does not offer. It ends with its holder, however that dies. */

import { spawn } from 'node:child_process';
import { closeSync, constants, openSync } from 'node:fs';
import { constants as os } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { errnoOf } from '../model/errors.ts';

/** `locked` is false where the file system or the machine has no `flock`. Close `fd` to let go. */
export interface Flock {
  fd: number;
  locked: boolean;
}

const MACOS_O_EXLOCK = 0x20;
/** Time for the command to start, however near the deadline is. */
const LEAST_WAIT_MS = 1000;

/** `null` when someone else still holds it at the deadline, which is a time of `performance.now()`. */
export async function openLocked(path: string, flags: number, deadline: number): Promise<Flock | null> {
  if (process.platform === 'darwin') return openExclusively(path, flags, deadline);
  const fd = openSync(path, flags | constants.O_NONBLOCK);
  // The lock belongs to the open file, which the command inherits, so it outlives the command.
  // The time-out is ours because BusyBox's command has none.
  const code = await new Promise<number | null>((resolve) => {
    const timeout = Math.ceil(Math.max(LEAST_WAIT_MS, deadline - performance.now()));
    const child = spawn('flock', ['-x', '3'], { stdio: ['ignore', 'ignore', 'ignore', fd] });
    const timer = setTimeout(() => child.kill('SIGKILL'), Math.min(timeout, 2 ** 31 - 1));
    const end = (code: number | null) => {
      clearTimeout(timer);
      resolve(code);
    };
    child.on('error', () => end(-1)).on('exit', end);
  });
  if (code !== null) return { fd, locked: code === 0 };
  closeSync(fd);
  return null;
}

/** macOS's open(2) gives EOPNOTSUPP for a file system with no locks. It differs from ENOTSUP there, and has no name in Node. */
const isUnsupported = (error: unknown) =>
  [os.errno.ENOTSUP, os.errno.EOPNOTSUPP].includes(-((error as NodeJS.ErrnoException).errno ?? 0));

async function openExclusively(path: string, flags: number, deadline: number): Promise<Flock | null> {
  for (;;) {
    try {
      return { fd: openSync(path, flags | constants.O_NONBLOCK | MACOS_O_EXLOCK), locked: true };
    } catch (error) {
      if (isUnsupported(error)) return { fd: openSync(path, flags | constants.O_NONBLOCK), locked: false };
      if (errnoOf(error) !== 'EAGAIN') throw error;
      if (performance.now() >= deadline) return null;
      await sleep(10 + Math.random() * 20);
    }
  }
}
