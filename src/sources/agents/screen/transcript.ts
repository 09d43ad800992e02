/** The conversation above an input box, which says how the last turn ended. */
import { blockText, joinWrapped } from './lines.ts';

/** How a program prints its conversation. Each pattern is tried on one entry, with its lines joined by newlines. */
export interface TranscriptFormat {
  /** Matches a line that starts an entry. An agent's own text is indented, so it cannot match. */
  entryStart: RegExp;
  /** An entry that says nothing about how the turn ended, such as its duration. */
  aside: RegExp;
  /** The sign in front of the agent's words. */
  reply: RegExp;
  /** What comes before the message of an error that ended the turn. */
  error: RegExp;
  /** An entry that ends only a turn that went well. What looks like an error before it is the agent's own words. */
  success?: RegExp;
  /** What the program adds to the end of a reply. */
  trailer?: RegExp;
}

export type TurnEnd = { is: 'reply' | 'error'; text: string } | { is: 'nothing' };

/** The entries, first to last. The first has no sign if its start has scrolled away. */
export function entriesOf(lines: readonly string[], format: TranscriptFormat): string[] {
  const entries: string[][] = [[]];
  for (const line of lines) {
    if (format.entryStart.test(line)) entries.push([]);
    entries.at(-1)?.push(line);
  }
  return entries.map((entry) => entry.join('\n').trimEnd()).filter(Boolean);
}

export function turnEnd(lines: readonly string[], format: TranscriptFormat): TurnEnd {
  const entries = entriesOf(lines, format);
  const last = entries.findLastIndex((each) => !format.aside.test(each));
  const entry = entries[last] ?? '';
  const wentWell = entries.slice(last + 1).some((each) => format.success?.test(each));
  const error = wentWell ? null : format.error.exec(entry);
  if (error) return { is: 'error', text: joinWrapped([entry.slice(error.index + error[0].length)]) };
  const isCutOff = !format.entryStart.test(entry.split('\n', 1)[0] ?? '');
  if (!isCutOff && !format.reply.test(entry)) return { is: 'nothing' };
  const words = entry
    .replace(format.reply, (sign) => sign.replace(/\ufe0e/, '').replace(/./g, ' '))
    .replace(format.trailer ?? /$/, '');
  const text = blockText(words.split('\n'));
  return text === '' ? { is: 'nothing' } : { is: 'reply', text };
}
