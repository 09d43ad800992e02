/** A reviewer must see every change, so what a terminal would drop or hide is spelt out. */
import type { Diff } from '../work.ts';

/** Direction controls, spaces of no width, line separators and tags. Joiners stay, because scripts and emoji need them. */
const INVISIBLE = /[\p{Bidi_Control}\u00ad\u200b\u2028\u2029\u2060-\u2064\ufeff\u{e0000}-\u{e007f}]/gu;
const CHANGED_LINE = /(?<=\n)(?!\+\+\+ |--- )[+-][^\n]*/g;

/** A file whose changed lines all end in a carriage return simply has Windows line ends, and is left alone. */
function revealLineEnds(file: string): string {
  const changed = file.includes('\r') ? (file.match(CHANGED_LINE) ?? []) : [];
  if (changed.every((line) => line.endsWith('\r'))) return file;
  return file.replace(CHANGED_LINE, (line) => line.replace(/\r$/, '^M'));
}

export function revealHidden(text: string): Diff {
  const code = (char: string) => `<U+${char.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}>`;
  const spelt = text.replace(INVISIBLE, code);
  const notes = [
    ...(spelt === text ? [] : ['It has invisible characters, which are shown by their codes, such as <U+200B>.']),
    ...(text.includes('\ufffd') ? ['Bytes that are not UTF-8 are shown as \ufffd.'] : []),
  ];
  const files = spelt.includes('\r') ? spelt.split(/(?<=\n)(?=diff --git )/).map(revealLineEnds) : [spelt];
  return { text: files.join(''), notes };
}
