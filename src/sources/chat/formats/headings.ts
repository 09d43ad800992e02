/** Which lines of the chat start an entry, and how text is kept from looking like one. */
import { parseWrittenTime, type WrittenTime } from '../../../model/time-zones.ts';

export interface Heading {
  /** As the heading spells it, without the emoji. */
  author: string;
  /** The heading's time, or `null` if its day does not exist or could be read in two ways. */
  time: WrittenTime | null;
}

/** Whether a line has the level that the chat's headings should have. At any other it may be a title inside an entry. */
export const isEntryLevel = (line: string): boolean => /^##(?!#)/.test(bare(line));

/** The author of text whose heading was not read, or names nobody. */
export const UNKNOWN_AUTHOR = '?';

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const MONTH = `(?:${MONTHS.join('|')})[a-z]{0,6}\\.?`;
const YEAR_FIRST_DAY = /\d{4}[-/.年]\d\d?[-/.月]\d\d?日?/.source;
const DAY = [
  YEAR_FIRST_DAY,
  /\d\d?[-/.]\d\d?[-/.]\d{4}/.source,
  `${MONTH} \\d\\d?(?:st|nd|rd|th)?,? \\d{4}`,
  `\\d\\d?(?:st|nd|rd|th|\\.)? ${MONTH},? \\d{4}`,
].join('|');
const CLOCK = /\d\d?:\d\d(?::\d\d)?(?: ?[AP]M\b)?(?: ?(?:UTC|GMT|Z)\b|[+-]\d\d:?\d\d)?/.source;
const WEEKDAY = '(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?';
const headingWith = (day: string) =>
  new RegExp(`^(#{1,6})[ \\t]*[*[]{0,2}${day}(?:,? at |[T, ]{1,3})(${CLOCK})(.*)$`, 'is');
const USUAL_HEADING = headingWith(`(${YEAR_FIRST_DAY})`);
const ANY_HEADING = headingWith(`${WEEKDAY}(${DAY})`);

const DASH = /[—–|：]|\s-+\s/;
const STAMP = /\d:\d\d|\d{4}[-/.]\d\d?[-/.]\d|\d[-/.]\d\d?[-/.]\d{4}/;
const RELEASE = /^#+ \[?v?\d{1,3}\.\d{1,3}\.\d{1,3}\b/;

/** Matches a terminal's colour codes, which a program may append along with a byte-order mark of its own. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: those colours
const COLOUR = /\u001b\[[\d;]{0,40}m/g;
const bare = (line: string) => line.replace(COLOUR, '').replace(/^[\ufeff\ufffd]{0,3} {0,3}/, '');

export function headingOf(line: string): Heading | null {
  if (!line.includes('#') || !line.includes(':')) return null;
  const text = bare(line);
  // The names of months and weekdays take milliseconds to compile, so the usual heading is tried first.
  const [, level, day, clock, rest = ''] = USUAL_HEADING.exec(text) ?? ANY_HEADING.exec(text) ?? [];
  if (day === undefined) return null;
  const author = authorIn(rest);
  const isName = author !== UNKNOWN_AUTHOR && (!author.includes(' ') || author === author.toUpperCase());
  if (level !== '##' && !(DASH.test(rest) && isName)) return null;
  return { author, time: parseWrittenTime(`${yearFirst(day)} ${clock}`) };
}

/** Whether a line that is not a heading was probably meant as one. */
export function resemblesHeading(line: string): boolean {
  const start = bare(line.slice(0, 120));
  return /^(?:##|# \d|\*\*\d{4}-)/.test(start) && STAMP.test(start) && DASH.test(start) && !RELEASE.test(start);
}

/** Rewrites a date with its year first. Gives empty text if the day and the month cannot be told apart. */
function yearFirst(day: string): string {
  if (/^\d{4}/.test(day)) return day;
  const [first = 0, second = 0, year] = (day.match(/\d+/g) ?? []).map(Number);
  const month = MONTHS.findIndex((name) => day.toLowerCase().includes(name)) + 1;
  if (month > 0) return `${second}-${month}-${first}`;
  const [low, high] = [Math.min(first, second), Math.max(first, second)];
  return high > 12 || low === high ? `${year}-${low}-${high}` : '';
}

function authorIn(rest: string): string {
  const afterDash = DASH.exec(rest);
  const name = rest.slice(afterDash ? afterDash.index + afterDash[0].length : 0);
  // The Unicode patterns are slow to compile, so an ASCII name is tried first.
  const plain = /^ *(\w[\w.-]{0,79})(?: *$| +[\u{1f300}-\u{1f64f}])/u.exec(name)?.[1];
  return (
    plain ??
    /[\p{L}\p{N}_][\p{L}\p{M}\p{N}_. -]{0,79}/u
      .exec(name.replace(/\p{Emoji_Presentation}|\ufe0f/gu, '!'))?.[0]
      .trim() ??
    UNKNOWN_AUTHOR
  );
}

const HASHED = /^([^\S\n]*|\ufeff*\ufffd[\ufffd\ufeff ]*)(\\*)(#[^\n]*)/gm;

/** Whether any program might take the line for a heading. It matches more than `headingOf` does. */
const needsEscape = (line: string) =>
  /^#+[^\p{L}\p{N}]{0,8}\d{4}/u.test(line) || headingOf(line) !== null || resemblesHeading(line);

/** Puts a backslash before each line that looks like a heading, so that it reads as plain text. */
export const escapeHeadings = (text: string): string =>
  text.replace(HASHED, (all, lead: string, slashes: string, line: string) =>
    needsEscape(line) ? `${lead}\\${slashes}${line}` : all,
  );

export const unescapeHeadings = (text: string): string =>
  !text.includes('\\')
    ? text
    : text.replace(HASHED, (all, lead: string, slashes: string, line: string) =>
        slashes && needsEscape(line) ? lead + slashes.slice(1) + line : all,
      );
