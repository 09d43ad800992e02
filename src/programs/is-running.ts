import { errnoOf } from '../model/errors.ts';

/** Whether this machine has such a process. Another user's counts, although it may not be signalled. */
export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === 'EPERM';
  }
}
