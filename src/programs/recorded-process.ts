/** Checks a process that another program recorded in a file, which may have outlived it. */
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { errnoOf } from '../model/errors.ts';

export interface RecordedProcess {
  pid: number;
  /** Its start in clock ticks after boot, as Linux gives it. It tells the process from a later one with its id. */
  start: string | null;
  /** The machine that it ran on, where the record says. */
  host: string | null;
  /** Its process namespace, such as `pid:[4026531836]`, where the record says. */
  namespace: string | null;
}

/** `unknown` is for a process of another machine or container, whose id means nothing here. */
export type ProcessState = 'running' | 'ended' | 'unknown';

export function processState({ pid, start, host, namespace }: RecordedProcess): ProcessState {
  const found = linuxProcess(pid);
  if (found && found.start === start) return found.isZombie ? 'ended' : 'running';
  if (host !== null && host !== hostname()) return 'unknown';
  if (namespace !== null && namespace !== ownNamespace()) return 'unknown';
  if (found) return start === null && !found.isZombie ? 'running' : 'ended';
  // Without /proc, as on macOS, only the id can be checked.
  return isRunning(pid) ? 'running' : 'ended';
}

function linuxProcess(pid: number): { start: string | undefined; isZombie: boolean } | null {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    // The second field is the program's name in brackets, and may hold spaces. The start is field 22.
    const fromThird = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return { start: fromThird[22 - 3], isZombie: fromThird[0] === 'Z' };
  } catch {
    return null;
  }
}

function ownNamespace(): string | null {
  try {
    return readlinkSync('/proc/self/ns/pid');
  } catch {
    return null;
  }
}

/** A running process, as it can later be checked with `processState`. */
export function recordProcess(pid: number): RecordedProcess {
  const namespace = ownNamespace();
  // A Mac changes its host name with the network, so the name is kept only where there is a namespace too.
  return { pid, start: linuxProcess(pid)?.start ?? null, host: namespace && hostname(), namespace };
}

export const thisProcess = (): RecordedProcess => recordProcess(process.pid);

/** Whether a process with this id exists. Another user's process counts too, although we may not signal it. */
export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === 'EPERM';
  }
}
