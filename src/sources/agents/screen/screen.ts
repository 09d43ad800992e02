/** A pane's content as lines, with the little styling that tells a program's own words from an agent's. */
import type { PaneContent } from '../pane.ts';

const STYLE_CODES = { bold: 1, dim: 2, italic: 3, inverse: 7 } as const;
type Style = keyof typeof STYLE_CODES;

/** The codes that switch styles off, and the styles that each one ends. */
const ENDS: Record<number, number[]> = { 0: [1, 2, 3, 7], 22: [1, 2], 23: [3], 27: [7] };
const COLOUR_CODES = [38, 48, 58];
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the colours and links that `capture-pane -e` adds
const TOKEN = /\x1b\[([\d;:]*)m|\x1b\]8;[^\x1b]*\x1b\\|([^\x1b\x0e\x0f]+)/g;
/** No pane is this wide, so a longer line is wrapped output. Cutting it bounds the work of every pattern. */
const LONGEST_LINE = 2000;

/** The colours of a piece of text. Each is empty for the terminal's own, and can be compared with any other. */
interface Paint {
  colour: string;
  background: string;
}

export class Screen {
  /** Without trailing spaces, and without the blank lines at the end. */
  readonly lines: readonly string[];
  readonly title: string;
  private readonly styled: string;
  private painted?: (Paint & { text: string })[][];

  constructor({ screen, styled, title }: PaneContent) {
    this.lines = screen
      .trimEnd()
      .split('\n')
      .map((line) => line.slice(-LONGEST_LINE).replaceAll('\u00a0', ' ').trimEnd());
    this.styled = styled;
    this.title = title;
  }

  /** The characters of one line that have any of the styles. */
  textIn(line: number, ...styles: Style[]): string {
    const wanted = styles.map((style) => STYLE_CODES[style]);
    const active = new Set<number>();
    let text = '';
    let at = 0;
    // A style lasts until it is switched off, even across lines, so the scan starts at the top.
    for (const [, codes, run] of this.styled.matchAll(TOKEN)) {
      if (codes !== undefined) applyCodes(active, codes);
      if (run === undefined) continue;
      const parts = run.split('\n');
      if (wanted.some((code) => active.has(code))) text += parts[line - at] ?? '';
      at += parts.length - 1;
      if (at > line) break;
    }
    return text;
  }

  /** The colours of the first character that is no space, where the line first has this text. */
  paintOf(line: number, text: string): Paint | undefined {
    const runs = this.runsOf(line);
    const found = runs
      .map((run) => run.text)
      .join('')
      .indexOf(text);
    if (found === -1 || text.trim() === '') return undefined;
    let left = found + text.search(/\S/);
    return runs.find((run) => {
      left -= run.text.length;
      return left < 0;
    });
  }

  isColoured = (line: number, text: string): boolean => Boolean(this.paintOf(line, text)?.colour);
  isShaded = (line: number): boolean => Boolean(this.runsOf(line)[0]?.background);

  private runsOf(line: number) {
    this.painted ??= paintLines(this.styled);
    return this.painted[line] ?? [];
  }
}

function paintLines(styled: string): (Paint & { text: string })[][] {
  const lines: (Paint & { text: string })[][] = [[]];
  const paint = { colour: '', background: '' };
  for (const [, codes, run] of styled.matchAll(TOKEN)) {
    if (codes !== undefined) applyColours(paint, codes);
    for (const [index, text] of run?.split('\n').entries() ?? []) {
      if (index > 0) lines.push([]);
      if (text) lines.at(-1)?.push({ colour: paint.colour, background: paint.background, text });
    }
  }
  return lines;
}

/** A background's code is ten more than that of the same colour for text. */
function applyColours(paint: Paint, sequence: string): void {
  const codes = sequence.split(';').map(Number);
  for (let at = 0; at < codes.length; at++) {
    const code = codes[at] ?? 0;
    const length = codes[at + 1] === 5 ? 2 : 4;
    const values = COLOUR_CODES.includes(code) ? codes.slice(at + 1, at + 1 + length) : [];
    const named = (asText: number) => (asText === 39 ? '' : [asText, ...values].join(';'));
    at += values.length;
    if (code === 0) Object.assign(paint, { colour: '', background: '' });
    else if (/^[39]\d$/.test(`${code}`)) paint.colour = named(code);
    else if (/^(4|10)\d$/.test(`${code}`)) paint.background = named(code - 10);
  }
}

function applyCodes(active: Set<number>, sequence: string): void {
  const codes = sequence.split(';').map(Number);
  for (let at = 0; at < codes.length; at++) {
    const code = codes[at] ?? 0;
    // A colour is `38;5;N` or `38;2;R;G;B`, and its numbers are no styles.
    if (COLOUR_CODES.includes(code)) at += codes[at + 1] === 5 ? 2 : 4;
    else if (code in ENDS) for (const ended of ENDS[code] ?? []) active.delete(ended);
    else active.add(code);
  }
}
