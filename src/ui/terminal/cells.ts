// biome-ignore-all lint/suspicious/noControlCharactersInRegex: this reads the colour codes in Ink's output
import { pointWidth } from '../../model/width.ts';

/** One column. The second column of a wide character has no text. `style` is a list of SGR parameters. */
export interface Cell {
  text: string;
  style: string;
}

export const BLANK: Cell = { text: ' ', style: '' };

const IN_ASCII: Record<string, string> = Object.fromEntries(
  Object.entries({
    '+': '╭╮╰╯├└✓',
    '-': '─–—▃▄',
    '|': '│',
    '#': '█┃',
    '.': '░·…▂',
    _: '▁',
    '=': '▅▆▇',
    '*': '●•◆',
    o: '○',
    x: '✗',
    '>': '»→',
    '<': '←',
    '^': '↑',
    v: '↓',
    "'": '‘’',
    '"': '“”',
  }).flatMap(([ascii, glyphs]) => [...glyphs].map((glyph) => [glyph, ascii])),
);

const inAscii = (point: string) => IN_ASCII[point] ?? /^[ -~]/.exec(point.normalize('NFKD'))?.[0] ?? '?';

/** Splits a line of Ink's output into `width` cells. Only colours survive: any other control is dropped. */
export function cellsOf(line: string, width: number, ascii: boolean): Cell[] {
  const cells: Cell[] = [];
  const state = new Map<string, string>();
  let style = '';
  for (const [, codes, text = ''] of line.matchAll(/\x1b\[([\d;]*)m|([^\x00-\x1f\x7f-\x9f]+)/g)) {
    if (codes !== undefined) {
      applyCode(state, codes);
      style = [...state.values()].sort().join(';');
    }
    for (const point of text) {
      const size = pointWidth(point);
      const last = size === 0 && cells.findLast((cell) => cell.text !== '');
      if (last && last !== BLANK && !ascii) last.text += point;
      if (size === 0 || cells.length + size > width) continue;
      // A space shows only its background, so that a change of text colour need not redraw it.
      if (point === ' ' && !state.has('back') && !state.has('inverse')) cells.push(BLANK);
      else cells.push({ text: ascii ? inAscii(point) : point, style });
      if (size === 2) cells.push({ text: ascii ? '?' : '', style });
    }
  }
  while (cells.length < width) cells.push(BLANK);
  return cells;
}

const OPENERS: Record<number, string> = { 1: 'bold', 3: 'italic', 7: 'inverse' };
const CLOSERS: Record<number, string> = { 22: 'bold', 23: 'italic', 27: 'inverse', 39: 'fore', 49: 'back' };

function applyCode(state: Map<string, string>, codes: string): void {
  const code = Number.parseInt(codes, 10) || 0;
  if (code === 0) state.clear();
  else if (CLOSERS[code]) state.delete(CLOSERS[code]);
  else state.set(OPENERS[code] ?? ((code >= 40 && code < 50) || code >= 100 ? 'back' : 'fore'), codes);
}

const FAINT = '2';

export const faded = (row: readonly Cell[]): Cell[] =>
  row.map(({ text }) => (text === ' ' ? BLANK : { text, style: FAINT }));
