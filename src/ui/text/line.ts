/** Styled lines, measured in terminal columns. */
import { pointWidth, widthOf } from '../../model/width.ts';
import { displayText } from './display.ts';

export type Tone = 'text' | 'muted' | 'border' | 'focus' | 'accent' | 'good' | 'warn' | 'bad' | 'info';

export interface Span {
  text: string;
  tone?: Tone;
  bold?: boolean;
  italic?: boolean;
  inverse?: boolean;
}

export type Line = Span[];

/** Makes a span, and turns the control characters in its text into visible ones. */
export const span = (text: string, tone?: Tone): Span => ({ text: displayText(text), tone });
export const bold = (text: string, tone?: Tone): Span => ({ ...span(text, tone), bold: true });
export const muted = (text: string): Span => span(text, 'muted');
export const gap = (width: number): Span => ({ text: ' '.repeat(Math.max(0, width)) });

export const lineWidth = (line: Line): number => line.reduce((sum, { text }) => sum + widthOf(text), 0);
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

/** Breaks the text exactly at the edge, so that code keeps every space. */
export function breakAtEdge(text: string, width: number): string[] {
  if (widthOf(text) <= width) return [text];
  const pieces: string[] = [];
  for (let rest = text; rest !== ''; rest = rest.slice(pieces.at(-1)?.length)) {
    pieces.push(take(rest, width) || String.fromCodePoint(rest.codePointAt(0) ?? 32));
  }
  return pieces;
}

/** Runs of spaces, single wide characters with their closing punctuation, and the words between them. */
const WORDS = / +|[\u2e80-\ud7a3][，。、！？；：）」]?|[^ \u2e80-\ud7a3]+/g;

/** Breaks at spaces, between wide characters, and inside a word that is longer than a line. */
export function wrap(line: Line, width: number): Line[] {
  if (lineWidth(line) <= width) return [line];
  const wrapper = new Wrapper(width);
  for (const part of line) for (const word of part.text.match(WORDS) ?? []) wrapper.add(word, part);
  return wrapper.finish();
}

class Wrapper {
  private readonly lines: Line[] = [];
  private current: Line = [];
  private used = 0;
  /** The span that the end of the current line was cut from. */
  private source: Span | undefined;

  constructor(private readonly width: number) {}

  add(word: string, source: Span): void {
    const size = widthOf(word);
    if (this.used > 0 && this.used + size > this.width && size <= this.width) this.breakLine();
    if (this.used === 0 && this.lines.length > 0 && word.startsWith(' ')) return;
    for (let rest = word; rest !== ''; ) {
      const firstCharacter = this.used === 0 ? String.fromCodePoint(rest.codePointAt(0) ?? 32) : '';
      const head = take(rest, this.width - this.used) || firstCharacter;
      this.append(head, source);
      rest = rest.slice(head.length);
      if (rest !== '') this.breakLine();
    }
  }

  finish(): Line[] {
    return this.used > 0 ? [...this.lines, this.current] : this.lines;
  }

  private append(text: string, source: Span): void {
    const last = this.current.at(-1);
    if (last && this.source === source) last.text += text;
    else this.current.push({ ...source, text });
    this.source = source;
    this.used += widthOf(text);
  }

  private breakLine(): void {
    this.lines.push(this.current);
    this.current = [];
    this.used = 0;
  }
}

/** `lead`, then `line` wrapped beside it. */
export function wrapWithHangingIndent(lead: Line, line: Line, width: number): Line[] {
  const indent = lineWidth(lead);
  return wrap(line, Math.max(4, width - indent)).map((part, index) => [
    ...(index === 0 ? lead : [gap(indent)]),
    ...part,
  ]);
}

/** Text of several lines, as it is. A line that wraps keeps its indentation. */
export const plainLines = (text: string, width: number, tone?: Tone): Line[] =>
  text.split(/\r?\n/).flatMap((raw) => {
    const line = span(raw.replaceAll('\t', '    '), tone);
    const indent = Math.min(line.text.search(/[^ ]|$/), Math.floor(width / 2));
    if (indent === 0 || widthOf(line.text) <= width) return wrap([line], width);
    return wrapWithHangingIndent([gap(indent)], [{ ...line, text: line.text.slice(indent) }], width);
  });
