/** Whether the owner has accepted or rejected the result in `candidate.md`. The file stays afterwards, so only the log can tell. */

import { join, resolve } from 'node:path';
import { branchesBelow } from '../../../files/git-repository.ts';
import type { LoadedFile, Reader } from '../../../files/reader.ts';
import { tryStat } from '../../../files/try-stat.ts';
import { fingerprint } from '../../../model/fingerprint.ts';
import { MINUTE, SECOND } from '../../../model/time.ts';
import { timeInLikelyZone, type WrittenTime, zoneShift } from '../../../model/time-zones.ts';
import type { Candidate } from '../formats/candidate-file.ts';
import type { Log } from '../formats/log-file.ts';
import type { TaskFile } from '../formats/task-file.ts';
import type { Layout } from '../layout.ts';

/** The merger logs a result within this time of stamping it. */
const LOGGED_WITHIN_MS = 10 * MINUTE;
/** Two files whose times are this close were checked out or copied together, so those times say nothing. */
const COPIED_TOGETHER_MS = 2 * SECOND;

/** `null` where the stamp does not fit the file's time in any zone. */
function shiftOf({ value: { stamp }, modifiedMs }: LoadedFile<Candidate>): number | null {
  return stamp ? zoneShift(stamp, modifiedMs) : 0;
}

export function candidateTime(candidate: LoadedFile<Candidate>): number {
  const { stamp } = candidate.value;
  return stamp ? timeInLikelyZone(stamp, candidate.modifiedMs, [shiftOf(candidate), 0]) : candidate.modifiedMs;
}

/** The true time of a line of the scheduler's. Its zone shows in its last line, or else in `otherShift`. */
export function logLineTime(time: WrittenTime, log: LoadedFile<Log>, otherShift: number | null = null): number {
  const { lastTime } = log.value;
  return timeInLikelyZone(time, log.modifiedMs, [lastTime && zoneShift(lastTime, log.modifiedMs), otherShift, 0]);
}

export function isSettled(candidate: LoadedFile<Candidate>, log: LoadedFile<Log>): boolean {
  const { verdict, cutAt } = log.value;
  const { stamp } = candidate.value;
  const logIsNewer = log.modifiedMs >= candidate.modifiedMs;
  // With a whole page of log written since, the result belongs to an earlier run.
  if (!verdict) return cutAt !== null && logIsNewer && follows(cutAt, candidate, log);
  if (verdict.isSuperseded) return false;
  if (verdict.at === null) return logIsNewer;
  // Where the log has this very result above the verdict, the order of its lines decides, whatever the clock did.
  const delay = stamp && verdict.resultAt ? verdict.resultAt.ms - stamp.ms : Number.NaN;
  if (delay > -MINUTE && delay <= LOGGED_WITHIN_MS) return true;
  return follows(verdict.at, candidate, log);
}

/** Whether a line of the log was written after the result. The log's times stop at the minute. */
function follows(time: WrittenTime, candidate: LoadedFile<Candidate>, log: LoadedFile<Log>): boolean {
  const { stamp } = candidate.value;
  const shift = shiftOf(candidate);
  const isStampLocal = stamp !== null && !stamp.hasZone;
  const fileTimesCount = shift !== null && Math.abs(log.modifiedMs - candidate.modifiedMs) >= COPIED_TOGETHER_MS;
  // One scheduler wrote both times, so they can be compared as they are written.
  if (isStampLocal && !time.hasZone && !fileTimesCount) return time.ms > stamp.ms - MINUTE;
  if (shift !== null && log.modifiedMs < candidate.modifiedMs) return false;
  return logLineTime(time, log, isStampLocal ? shift : null) > candidateTime(candidate) - MINUTE;
}

const NO_WORK = fingerprint([]);

/**
 * The version of a result, which a verdict is for: a hash of `candidate.md`, a hyphen, and a hash of the merger's branches,
 * its diff files and the forks' outputs.
 */
export function candidateRevision(text: string, layout: Layout, tasks: readonly TaskFile[], reader: Reader): string {
  const patches = diffFilesIn(text).map((name) => resolve(layout.project, name));
  const outputs = reader.list(layout.forks).flatMap(({ name, path }) => {
    const own = tasks.filter(({ id }) => name.endsWith(`-${id}`));
    return own.flatMap((task) => task.outputs.map((output) => join(path, output)));
  });
  const tips = branchesBelow(layout.project, 'agent-team').map(String).sort();
  const work = [...tips, ...[...patches, ...outputs].flatMap(fileVersion)];
  return `${fingerprint(text)}-${fingerprint(work)}`;
}

/** Whether a verdict on `judged` still stands. The scheduler removes the work when it acts, which is no new result. */
export const isJudged = (revision: string, judged: string | null): boolean =>
  revision === judged || revision === `${judged?.split('-')[0]}-${NO_WORK}`;

export const diffFilesIn = (text: string): string[] => [...new Set(text.match(/[^\s"'`,[\]{}]+\.(?:diff|patch)\b/g))];

function fileVersion(path: string): string[] {
  const stats = tryStat(path);
  return stats ? [`${path} ${stats.size} ${stats.mtimeMs}`] : [];
}
