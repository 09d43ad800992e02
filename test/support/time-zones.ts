import { utimesSync } from 'node:fs';
import { onTestFinished, vi } from 'vitest';

export const MINUTE = 60_000;

/** Puts this process in a time zone until the test ends. */
export function inZone(zone) {
  vi.stubEnv('TZ', zone);
  onTestFinished(() => vi.unstubAllEnvs());
}

/** What a clock in that zone shows, as `2026-05-07 12:00:00`. */
export const clockIn = (timeZone, ms) => new Date(ms).toLocaleString('sv-SE', { timeZone });

/** Writes a file as if it had been saved at that moment. */
export function saveAt(scratch, path, text, ms) {
  scratch.write(path, text);
  utimesSync(scratch.path(path), new Date(ms), new Date(ms));
}

const NEW_YORK = 'America/New_York';
/** Ten minutes after New York's clocks went back from 02:00 to 01:00. */
export const CLOCKS_BACK = Date.UTC(2025, 10, 2, 6, 10);
const SUMMER = Date.UTC(2025, 6, 1, 12);

/** The owner's zone, the writer's zone, and the moment. */
export const ZONE_CASES = [
  ['UTC', 'UTC', SUMMER],
  ['Asia/Shanghai', 'UTC', SUMMER],
  ['America/Los_Angeles', 'Asia/Kolkata', SUMMER],
  ['Europe/Berlin', 'Europe/London', SUMMER],
  [NEW_YORK, NEW_YORK, CLOCKS_BACK],
  [NEW_YORK, NEW_YORK, Date.UTC(2025, 2, 9, 7, 10)],
];
