import { lightFormat } from 'date-fns/lightFormat';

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

function fromParts(match: RegExpExecArray): number | null {
  const [year = 0, month = 0, day = 0, clockHour = 0, minute = 0, second = 0] = match
    .slice(1, 7)
    .map((part) => Number(part ?? 0));
  const [fraction = '0', half, zone] = match.slice(7);
  const hour = half ? (clockHour % 12) + (/p/i.test(half) ? 12 : 0) : clockHour;
  const exists = new Date(Date.UTC(year, month - 1, day)).getUTCMonth() === month - 1;
  if (year < 1970 || year > 9998 || !exists || hour > 23 || minute > 59 || second > 60) return null;
  const parts = [year, month - 1, day, hour, minute, second, Math.round(Number(`0.${fraction}`) * SECOND)] as const;
  if (!zone) return new Date(...parts).getTime();
  const offset = /([+-])(\d\d):?(\d\d)?/.exec(zone);
  const shift = offset ? Number(`${offset[1]}1`) * (Number(offset[2]) * HOUR + Number(offset[3] ?? 0) * MINUTE) : 0;
  return Date.UTC(...parts) - shift;
}
