import { lightFormat } from 'date-fns/lightFormat';
import { parseISO } from 'date-fns/parseISO';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const toIso = (ms: number): string => new Date(ms).toISOString();

/** A time in the future is another machine's clock, not a negative age. */
export const ageOf = (iso: string, now: number): number => Math.max(0, now - Date.parse(iso));

/** Nothing finer than a minute, so that an idle screen has nothing to redraw. */
export function shortAge(iso: string | null, now: number): string {
  if (iso === null) return '';
  const age = ageOf(iso, now);
  if (age < MINUTE) return 'now';
  if (age < HOUR) return `${Math.floor(age / MINUTE)}m`;
  if (age < 2 * DAY) return `${Math.floor(age / HOUR)}h`;
  return age < 365 * DAY ? `${Math.floor(age / DAY)}d` : `${Math.floor(age / (365 * DAY))}y`;
}

/** `14m ago`, or `just now`. */
export function ago(iso: string, now: number): string {
  const age = shortAge(iso, now);
  return age === 'now' ? 'just now' : `${age} ago`;
}

/** In the local zone, with a date-fns pattern. */
export const localTime = (ms: number, pattern = 'yyyy-MM-dd HH:mm'): string => lightFormat(ms, pattern);

const LAST_MS = Date.UTC(9999, 11, 31);
const WRITTEN =
  /^(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})日?(?:[T\s]+(\d{1,2}):(\d{2})(?::(\d{2})(?:[.,](\d+))?)?\s*([AP]M)?)?\s*(Z|UTC|GMT|[+-]\d{2}(?::?\d{2})?)?$/i;

/**
 * Milliseconds from seconds, milliseconds, either as a string, or year-first text. Text with no zone is local.
 * Day-first and month-first dates cannot be told apart, so they give `null`.
 */
export function parseTime(value: unknown): number | null {
  const text = typeof value === 'string' ? value.trim() : null;
  const number = text !== null && /^\d+(\.\d+)?$/.test(text) ? Number(text) : value;
  if (typeof number === 'number') {
    // 1e11 is the year 5138 in seconds and 1973 in milliseconds.
    const ms = Math.round(number < 1e11 ? number * SECOND : number);
    return ms >= 0 && ms <= LAST_MS ? ms : null;
  }
  const match = text === null ? null : WRITTEN.exec(text);
  return match && fromParts(match);
}

/** Whether a value that `parseTime` reads means the same moment in every zone. */
export function hasZone(value: unknown): boolean {
  const match = typeof value === 'string' ? WRITTEN.exec(value.trim()) : null;
  return match === null || match[9] !== undefined;
}

/** Spells the parts of a written time as ISO 8601, which date-fns checks and reads. */
function fromParts(match: RegExpExecArray): number | null {
  const [, year, month, day, clockHour = 0, minute = 0, second = 0, fraction = 0, half, zone = ''] = match;
  const afternoon = half?.toUpperCase() === 'PM' ? 12 : 0;
  const hour = half ? (Number(clockHour) % 12) + afternoon : Number(clockHour);
  if (Number(year) < 1970 || Number(year) > 9998 || hour > 23) return null;
  const [mm, dd, hh, min, ss] = [month, day, hour, minute, second].map((part) => String(part).padStart(2, '0'));
  const ms = parseISO(`${year}-${mm}-${dd}T${hh}:${min}:${ss}.${fraction}${zone.replace(/^[a-z]+$/i, 'Z')}`).getTime();
  return Number.isNaN(ms) ? null : ms;
}
