/** The entries of the chat and of journals. */
import type { DecodedLines } from '../../../files/tail.ts';
import { escapeControls } from '../../../model/text.ts';
import { localTime } from '../../../model/time.ts';
import {
  escapeHeadings,
  type Heading,
  headingOf,
  isEntryLevel,
  resemblesHeading,
  UNKNOWN_AUTHOR,
  unescapeHeadings,
} from './headings.ts';

export interface ChatEntry extends Heading {
  text: string;
  /** A line to warn about: its heading if that has no time, or else its first line that looks like a heading. */
  doubt?: HeadingLikeLine;
}

interface HeadingLikeLine {
  /** Its line number, which is known only if the file was read from its start. */
  line: number | null;
  text: string;
  isHeading: boolean;
}

/** Drops blank lines at the start, but not the first line's indentation. */
const trimmed = (text: string) => text.slice(text.lastIndexOf('\n', text.search(/\S/)) + 1).trimEnd();

export const bodyOf = (text: string): string => trimmed(escapeControls(text.replace(/\r\n?/g, '\n')));

export const chatEntry = (name: string, text: string, now: number): string =>
  `\n## ${localTime(now)} — ${headingName(name)}\n\n${escapeHeadings(bodyOf(text))}\n`;

export const journalEntry = (text: string, now: number, isFirst: boolean): string =>
  `${isFirst ? '' : '\n'}### ${localTime(now)}\n\n${escapeHeadings(bodyOf(text))}\n`;

/** A name in capitals, unless that would spell another name, as SS does for ß. */
const headingName = (name: string) =>
  name.toUpperCase().toLowerCase() === name.toLowerCase() ? name.toUpperCase() : name;

/** Gives the entries, oldest first. Text before the first heading is the title, or the end of an earlier entry. */
export function parseChat({ text, start }: Pick<DecodedLines, 'text' | 'start'>): ChatEntry[] {
  const lead: OpenEntry = { author: UNKNOWN_AUTHOR, time: null, lines: [] };
  const found: OpenEntry[] = [];
  for (const [index, { line, heading, isDoubtful }] of classifyLines(text).entries()) {
    if (heading) found.push({ ...heading, lines: [] });
    const entry = found.at(-1) ?? lead;
    if (!heading) entry.lines.push(line);
    if (isDoubtful) entry.doubt ??= { line: start === 0 ? index + 1 : null, text: line, isHeading: heading !== null };
  }
  const isOnlyTitle = lead.lines.every((line) => /^(# .*|-{3,}|\s*)$/.test(line));
  if (lead.doubt || (found.length === 0 && (start > 0 || !isOnlyTitle))) found.unshift(lead);
  return found.map(({ lines, ...entry }) => ({ ...entry, text: unescapeHeadings(trimmed(lines.join('\n'))) }));
}

type OpenEntry = Omit<ChatEntry, 'text'> & { lines: string[] };

/** Each line, with its heading if it starts an entry. One at another level than `##` must name a likely speaker. */
function classifyLines(text: string): { line: string; heading: Heading | null; isDoubtful: boolean }[] {
  const all = text.split(/\r\n?|\n/).map((line) => ({ line, possible: headingOf(line) }));
  const speakers = new Set(
    all.flatMap(({ line, possible }) => (possible && isEntryLevel(line) ? possible.author.toLowerCase() : [])),
  );
  const isSpeaker = (name: string) =>
    speakers.size === 0 ||
    speakers.has(name.toLowerCase()) ||
    (name === name.toUpperCase() && name !== name.toLowerCase());
  let isCode = false;
  return all.map(({ line, possible }) => {
    const heading = possible && (isEntryLevel(line) || (!isCode && isSpeaker(possible.author))) ? possible : null;
    // A code fence that is never closed ends with its entry.
    isCode = heading ? false : isCode !== /^ {0,3}(```|~~~)/.test(line);
    return { line, heading, isDoubtful: heading ? heading.time === null : !isCode && resemblesHeading(line) };
  });
}
