import { errnoOf } from '../model/errors.ts';

/** Whether a process with this id exists. Another user's process counts too, although we may not signal it. */
export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === 'EPERM';
  }
}
