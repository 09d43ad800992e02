/**
 * Agents write times with no zone, from machines in any zone. Such a time is first read as local, and then checked
 * against the modification time of its file, which has no such doubt.
 */
import { HOUR, hasZone, MINUTE, parseTime } from './time.ts';

export interface WrittenTime {
  /** Read as local, if the text names no zone. */
  ms: number;
  hasZone: boolean;
}

export function parseWrittenTime(value: unknown): WrittenTime | null {
  const ms = parseTime(value);
  return ms === null ? null : { ms, hasZone: hasZone(value) };
}

/** An agent looks at the clock, words its text, and saves the file up to this much later. */
const SAVE_DELAY_MS = 4 * MINUTE;
/** The writer's clock may be this much ahead of the clock of the file's server. */
const CLOCK_SKEW_MS = MINUTE;

const WHOLE_HOURS = Array.from({ length: 27 }, (_, at) => at - 12);
/** The offsets from UTC that are in use, in hours. */
const ZONES = [...WHOLE_HOURS, -9.5, -3.5, -2.5, 3.5, 4.5, 5.5, 5.75, 6.5, 8.75, 9.5, 10.5, 12.75, 13.75];

/** What to add to a time that was read as local, for each zone that it could have been written in. */
export function possibleShifts(time: WrittenTime): number[] {
  if (time.hasZone) return [0];
  const localOffset = -new Date(time.ms).getTimezoneOffset() * MINUTE;
  return ZONES.map((hours) => localOffset - hours * HOUR);
}

/**
 * For a time that was written when its file was last saved: what to add to it to get the true time. That is 0 for a
 * writer in this zone. It is `null` if no zone fits, as when the file has been touched since.
 */
export function zoneShift(time: WrittenTime, fileMs: number): number | null {
  const fits = (shift: number) => isNotAfter(time.ms + shift, fileMs) && fileMs - time.ms - shift <= SAVE_DELAY_MS;
  return possibleShifts(time).find(fits) ?? null;
}

/** Whether a file that was last saved at `fileMs` could hold something that was written at `ms`. */
export const isNotAfter = (ms: number, fileMs: number): boolean => ms <= fileMs + CLOCK_SKEW_MS;

/**
 * The true time, by the first of `shifts` that does not put it after its file was saved. Where none fits, the file's
 * own time is the best that is known.
 */
export function timeInLikelyZone(time: WrittenTime, fileMs: number, shifts: readonly (number | null)[]): number {
  if (time.hasZone) return time.ms;
  const candidates = shifts.flatMap((shift) => (shift === null ? [] : time.ms + shift));
  return candidates.find((ms) => isNotAfter(ms, fileMs)) ?? fileMs;
}
