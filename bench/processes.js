// What Linux knows of a process and of those that it started.
import { readdirSync, readFileSync } from 'node:fs';

const TICK_MS = 10;

function read(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

/** From the third field on: the second is a name, which may hold anything. */
const statOf = (pid) =>
  read(pid, 'stat')
    .replace(/^.*\) /s, '')
    .split(' ')
    .map(Number);

export function familyOf(root) {
  const all = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  const parents = all.map((pid) => [Number(pid), statOf(pid)[1]]);
  const family = [root];
  for (const member of family) family.push(...parents.flatMap(([pid, parent]) => (parent === member ? pid : [])));
  return family;
}

/** Every thread's, with that of children which have ended. */
export const cpuMs = (root) =>
  familyOf(root)
    .flatMap((pid) => statOf(pid).slice(11, 15))
    .reduce((sum, ticks) => sum + ticks * TICK_MS, 0);

/** Of all the programs that the benchmark has run to their end. */
export const endedChildrenCpuMs = () => (statOf('self')[13] + statOf('self')[14]) * TICK_MS;

/** One process's own threads, to the nanosecond. 0 once it has ended. */
export function exactCpuMs(pid) {
  const threads = read(pid, 'stat') === '' ? [] : readdirSync(`/proc/${pid}/task`);
  return threads.reduce((sum, thread) => sum + Number(read(pid, `task/${thread}/schedstat`).split(' ')[0]) / 1e6, 0);
}

/** The largest process alone, which spares Backlog.md the Node launcher in front of it. */
export const residentMb = (root) =>
  Math.max(...familyOf(root).map((pid) => Number(/VmRSS:\s+(\d+)/.exec(read(pid, 'status'))?.[1] ?? 0) / 1024));

export const bytesRead = (pid) => Number(/rchar: (\d+)/.exec(read(pid, 'io'))?.[1]);
