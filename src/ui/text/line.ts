/** Styled lines, measured in terminal columns. */
import { pointWidth, widthOf } from '../../model/width.ts';
import { displayText } from './display.ts';

export type Tone = 'text' | 'muted' | 'border' | 'focus' | 'accent' | 'good' | 'warn' | 'bad' | 'info';

export interface Span {
  text: string;
  tone?: Tone;
  bold?: boolean;
  italic?: boolean;
  selected?: boolean;
  /** The terminal's cursor goes at its start, which is where an input method opens its window. */
  caret?: boolean;
}

export type Line = Span[];

/** The way that text gets on the screen. */
export const span = (text: string, tone?: Tone): Span => ({ text: displayText(text), tone });
export const bold = (text: string, tone?: Tone): Span => ({ ...span(text, tone), bold: true });
export const muted = (text: string): Span => span(text, 'muted');
export const gap = (width: number): Span => ({ text: ' '.repeat(Math.max(0, width)) });

export const lineWidth = (line: Line): number => line.reduce((sum, { text }) => sum + widthOf(text), 0);
export const selected = (line: Line): Line => line.map((part) => ({ ...part, selected: true }));
export const joined = (lines: Line[], separator: Span): Line =>
  lines.flatMap((line, index) => (index > 0 ? [separator, ...line] : line));

/** The longest start of `text` that fits. */
function take(text: string, width: number): string {
  let used = 0;
  let length = 0;
  for (const point of text) {
    used += pointWidth(point);
    if (used > width) break;
    length += point.length;
  }
  return text.slice(0, length);
}

/** Ends in an ellipsis where it is cut. */
export function clip(line: Line, width: number): Line {
  if (lineWidth(line) <= width) return line;
  const kept: Line = [];
  let room = width - 1;
  for (const part of width > 0 ? line : []) {
    const text = take(part.text, room);
    if (text !== part.text) return [...kept, { ...part, text: `${text}…` }];
    kept.push(part);
    room -= widthOf(text);
  }
  return kept;
}

/** Exactly `width` wide. */
export function fit(line: Line, width: number): Line {
  const clipped = clip(line, width);
  const spare = width - lineWidth(clipped);
  return spare > 0 ? [...clipped, gap(spare)] : clipped;
}

/** `right` against the right edge; `left` gives way. */
export function spread(left: Line, right: Line, width: number): Line {
  const used = lineWidth(right);
  return used === 0 || used + 2 > width ? fit(left, width) : [...fit(left, width - used - 1), gap(1), ...right];
}

/** Breaks at spaces, between wide characters, and inside a word that is longer than a line. */
export function wrap(line: Line, width: number): Line[] {
  if (lineWidth(line) <= width) return [line];
  const lines: Line[] = [];
  let current: Line = [];
  let used = 0;
  const breakLine = () => {
    lines.push(current);
    current = [];
    used = 0;
  };
  for (const part of line) {
    let piece: Span | undefined;
    for (let word of part.text.match(/ +|[\u2e80-\ud7a3][，。、！？；：）」]?|[^ \u2e80-\ud7a3]+/g) ?? []) {
      const size = widthOf(word);
      if (used > 0 && used + size > width && size <= width) breakLine();
      if (used === 0 && lines.length > 0 && word.startsWith(' ')) continue;
      while (word !== '') {
        const head = take(word, width - used) || (used === 0 ? String.fromCodePoint(word.codePointAt(0) ?? 32) : '');
        if (piece && current.at(-1) === piece) piece.text += head;
        else {
          piece = { ...part, text: head };
          current.push(piece);
        }
        used += widthOf(head);
        word = word.slice(head.length);
        if (word !== '') breakLine();
      }
    }
  }
  return used > 0 ? [...lines, current] : lines;
}

/** `lead`, then `line` wrapped beside it. */
export function hang(lead: Line, line: Line, width: number): Line[] {
  const indent = lineWidth(lead);
  return wrap(line, Math.max(4, width - indent)).map((part, index) => [
    ...(index === 0 ? lead : [gap(indent)]),
    ...part,
  ]);
}

/** Text of several lines, as it is. */
export const plainLines = (text: string, width: number, tone?: Tone): Line[] =>
  text.split(/\r?\n/).flatMap((line) => wrap([span(line.replaceAll('\t', '    '), tone)], width));
