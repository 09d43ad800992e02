/** When one of the user's processes started, and which files it writes to. Without `/proc`, `ps` and `lsof` say. */
import { constants, lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { uptime } from 'node:os';
import { SECOND } from '../model/time.ts';
import { recordProcess } from './recorded-process.ts';
import type { Runner } from './run.ts';

/** Linux gives programs its times in these ticks, whatever its own clock's rate. */
const TICK_MS = 10;
const PATIENCE = { timeoutMs: 2 * SECOND };

/** It errs on the early side. */
export async function processStartTime(pid: number, run: Runner): Promise<number | null> {
  const { start } = recordProcess(pid);
  if (start !== null) return Date.now() - uptime() * SECOND + (Number(start) - 2) * TICK_MS;
  const age = parseElapsedTime((await run('ps', ['-o', 'etime=', '-p', String(pid)], PATIENCE)).stdout);
  return age === null ? null : Date.now() - age - SECOND;
}

/** Reads the `[[dd-]hh:]mm:ss` that POSIX prescribes for `ps -o etime`, as milliseconds. */
export function parseElapsedTime(text: string): number | null {
  const match = /^(?:(?:(\d+)-)?(\d+):)?(\d+):(\d+)$/.exec(text.trim());
  if (!match) return null;
  const [days = 0, hours = 0, minutes = 0, seconds = 0] = match.slice(1).map((part) => Number(part ?? 0));
  return (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * SECOND;
}

/** The files that these processes have open for writing. */
export async function filesWrittenBy(pids: readonly number[], run: Runner): Promise<string[]> {
  if (pids.length === 0) return [];
  if (process.platform !== 'linux') {
    const { stdout } = await run('lsof', ['-nPFan', '-p', pids.join(',')], PATIENCE);
    return writtenFilesIn(stdout);
  }
  // A process may end, or close a file, at any moment.
  const orNone = (read: () => string[]) => {
    try {
      return read();
    } catch {
      return [];
    }
  };
  return pids.flatMap((pid) =>
    orNone(() => readdirSync(`/proc/${pid}/fd`)).flatMap((fd) =>
      orNone(() => fileWrittenThrough(`/proc/${pid}/fd/${fd}`)),
    ),
  );
}

/** The link's mode is how the file was opened. It is read twice, since its number may go to another file meanwhile. */
function fileWrittenThrough(link: string): string[] {
  const path = readlinkSync(link);
  return lstatSync(link).mode & constants.S_IWUSR && readlinkSync(link) === path ? [path] : [];
}

/** Reads the output of `lsof -Fan`, where a line with each file's access comes before the line with its name. */
export const writtenFilesIn = (output: string): string[] =>
  [...output.matchAll(/^a[wu]\nn(\/.*)$/gm)].flatMap(([, path]) => path ?? []);
