/** The kernel's `flock`, which Node does not offer. It ends with its holder, however that dies. */
import { spawn } from 'node:child_process';
import { closeSync, constants, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { errnoOf } from '../model/errors.ts';

/** `locked` is false where the file system or the machine has no `flock`. Close `fd` to let go. */
export interface Flock {
  fd: number;
  locked: boolean;
}

const MACOS_O_EXLOCK = 0x20;
const TIMED_OUT = 75;

/** `null` when someone else still holds it at the deadline. */
export async function openLocked(path: string, flags: number, deadline: number): Promise<Flock | null> {
  if (process.platform === 'darwin') return openExclusively(path, flags, deadline);
  const fd = openSync(path, flags | constants.O_NONBLOCK);
  const seconds = (Math.max(50, deadline - Date.now()) / 1000).toFixed(3);
  // The lock belongs to the open file, which the command inherits, so it outlives the command.
  const code = await new Promise<number | null>((resolve) => {
    const args = ['--exclusive', '--wait', seconds, '--conflict-exit-code', String(TIMED_OUT), '3'];
    spawn('flock', args, { stdio: ['ignore', 'ignore', 'ignore', fd] })
      .on('error', () => resolve(-1))
      .on('exit', resolve);
  });
  if (code !== TIMED_OUT && code !== null) return { fd, locked: code === 0 };
  closeSync(fd);
  return null;
}

async function openExclusively(path: string, flags: number, deadline: number): Promise<Flock | null> {
  for (;;) {
    try {
      return { fd: openSync(path, flags | constants.O_NONBLOCK | MACOS_O_EXLOCK), locked: true };
    } catch (error) {
      if (errnoOf(error) === 'ENOTSUP') return { fd: openSync(path, flags | constants.O_NONBLOCK), locked: false };
      if (errnoOf(error) !== 'EAGAIN') throw error;
      if (Date.now() >= deadline) return null;
      await sleep(10 + Math.random() * 20);
    }
  }
}
