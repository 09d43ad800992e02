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
    '#': '█┃▌',
    '.': '░·…▂',
    _: '▁',
    '=': '▅▆▇⇄',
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

/** Replaces every character by as many ASCII ones as it has columns. */
const asAscii = (text: string) =>
  text.replace(/[^ -~]/gu, (point) => {
    const nearest = IN_ASCII[point] ?? /^[ -~]/.exec(point.normalize('NFKD'))?.[0] ?? '?';
    return `${nearest}?`.slice(0, pointWidth(point));
  });

/** Splits a line of Ink's output into cells. Only colours survive: any other control is dropped. */
export function cellsOf(line: string, ascii: boolean): Cell[] {
  const cells: Cell[] = [];
  const attributes = new Map<string, string>();
  for (const [, codes, text = ''] of line.matchAll(/\x1b\[([\d;]*)m|([^\x00-\x1f\x7f-\x9f]+)/g)) {
    if (codes === undefined) addCells(cells, text, attributes, ascii);
    else applyCode(attributes, codes);
  }
  return cells;
}

function addCells(cells: Cell[], text: string, attributes: Map<string, string>, ascii: boolean): void {
  const style = [...attributes.values()].sort().join(';');
  // A space shows only its background, so that a change of text colour need not redraw it.
  const space = attributes.has('back') || attributes.has('inverse') ? { text: ' ', style } : BLANK;
  for (const point of ascii ? asAscii(text) : text) {
    const width = pointWidth(point);
    if (width === 0) addAccent(cells, point);
    else cells.push(point === ' ' ? space : { text: point, style });
    if (width === 2) cells.push({ text: '', style });
  }
}

function addAccent(cells: readonly Cell[], accent: string): void {
  const base = cells.findLast(({ text }) => text !== '');
  if (base && base.text !== ' ') base.text += accent;
}

const OPENERS: Record<number, string> = { 1: 'bold', 3: 'italic', 7: 'inverse' };
const CLOSERS: Record<number, string> = { 22: 'bold', 23: 'italic', 27: 'inverse', 39: 'fore', 49: 'back' };

function applyCode(state: Map<string, string>, codes: string): void {
  const code = Number.parseInt(codes, 10) || 0;
  if (code === 0) state.clear();
  else if (CLOSERS[code]) state.delete(CLOSERS[code]);
  else state.set(OPENERS[code] ?? ((code >= 40 && code < 50) || code >= 100 ? 'back' : 'fore'), codes);
}
