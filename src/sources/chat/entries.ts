/** The entries of the chat and of journals. */
import type { Stretch } from '../../files/tail.ts';
import { harmless } from '../../model/text.ts';
import { localTime, parseTime } from '../../model/time.ts';

export interface ChatEntry {
  /** As the heading spells it, without the emoji. */
  author: string;
  atMs: number | null;
  text: string;
}

/** For text whose heading is out of sight, or names nobody. */
const UNKNOWN_AUTHOR = '?';

const HEADING =
  /^ {0,3}##[ \t]*[*[]{0,2}(\d{4}[-/.]\d\d?[-/.]\d\d?[T ]{1,3}\d\d?:\d\d(?::\d\d)?(?: ?[AP]M\b)?(?: ?(?:UTC|GMT|Z)\b|[+-]\d\d:?\d\d)?)(.*)$/is;

/** Wider than any reader's idea of a heading. A backslash before it is Markdown's way to say "just text". */
const HEADING_LIKE = /^([^\S\n]*)(\\*#+[^\p{L}\p{N}\n]{0,8}\d{4})/gmu;

const escaped = (text: string) => text.replace(HEADING_LIKE, '$1\\$2');
const unescaped = (text: string) =>
  !text.includes('\\')
    ? text
    : text.replace(HEADING_LIKE, (_, space: string, rest: string) => space + rest.replace(/^\\/, ''));

/** Drops blank lines at the start, but not the first line's indentation. */
const trimmed = (text: string) => text.slice(text.lastIndexOf('\n', text.search(/\S/)) + 1).trimEnd();

export const bodyOf = (text: string): string => trimmed(harmless(text.replace(/\r\n?/g, '\n')));

export const chatEntry = (name: string, text: string, now: number): string =>
  `\n## ${localTime(now)} — ${headingName(name)}\n\n${escaped(bodyOf(text))}\n`;

export const journalEntry = (text: string, now: number, isFirst: boolean): string =>
  `${isFirst ? '' : '\n'}### ${localTime(now)}\n\n${escaped(bodyOf(text))}\n`;

/** In capitals, unless those would spell another name, as SS does for ß. */
const headingName = (name: string) =>
  name.toUpperCase().toLowerCase() === name.toLowerCase() ? name.toUpperCase() : name;

function authorIn(rest: string): string {
  const afterDash = /[—–|：]|\s-+\s/.exec(rest);
  const name = rest.slice(afterDash ? afterDash.index + afterDash[0].length : 0);
  // The patterns for every script take longer to compile than the chat takes to read.
  const plain = /^ *(\w[\w.-]{0,79})(?: *$| +[\u{1f300}-\u{1f64f}])/u.exec(name)?.[1];
  return (
    plain ??
    /[\p{L}\p{N}_][\p{L}\p{M}\p{N}_. -]{0,79}/u
      .exec(name.replace(/\p{Emoji_Presentation}|\ufe0f/gu, '!'))?.[0]
      .trim() ??
    UNKNOWN_AUTHOR
  );
}

/** Oldest first. Text before the first heading is the title, or the end of an entry that began before the stretch. */
export function parseChat({ text, start }: Pick<Stretch, 'text' | 'start'>): ChatEntry[] {
  const found: { author: string; atMs: number | null; lines: string[] }[] = [];
  const lead: string[] = [];
  for (const line of text.split(/\r\n?|\n/)) {
    const heading = HEADING.exec(line);
    if (heading) found.push({ author: authorIn(heading[2] ?? ''), atMs: parseTime(heading[1]), lines: [] });
    else (found.at(-1)?.lines ?? lead).push(line);
  }
  const isOnlyTitle = lead.every((line) => /^(# .*|-{3,}|\s*)$/.test(line));
  if (found.length === 0 && (start > 0 || !isOnlyTitle))
    found.push({ author: UNKNOWN_AUTHOR, atMs: null, lines: lead });
  return found.map(({ author, atMs, lines }) => ({ author, atMs, text: unescaped(trimmed(lines.join('\n'))) }));
}
