/** Writes each frame as its difference from the one before. */
import type { Rect } from '../state/geometry.ts';
import { BLANK, type Cell } from './cells.ts';

// A list that has scrolled is cheaper to move on the terminal than to write again.

type Grid = readonly (readonly Cell[] | undefined)[];

/** Whole rows, from `top` to before `end`, go up by `by`; down if that is negative. */
interface Scroll {
  top: number;
  end: number;
  by: number;
}

/** A key's step, and the wheel's. */
const STEPS = [1, -1, 2, -2, 3, -3];
/** Scrolling must spare this many cells to pay for its own sequence and for the row that it empties. */
const LEAST_SAVING = 60;

/**
 * The rows to scroll, if the list has moved between two grids. A terminal scrolls rows at their full width, so those
 * with much text beside the list are better left where they are.
 */
function scrollOf(before: Grid, after: Grid, list: Rect): Scroll | null {
  const by = stepOf(before, after, list);
  if (by === undefined) return null;
  let best = { saving: LEAST_SAVING, top: 0, end: 0 };
  let run = { saving: 0, top: 0 };
  for (let y = Math.max(list.y, list.y - by); y < list.y + list.height - Math.max(0, by); y++) {
    if (run.saving <= 0) run = { saving: 0, top: y };
    run.saving += changedCells(before[y], after[y]) - changedCells(before[y + by], after[y]);
    if (run.saving > best.saving) best = { ...run, end: y + 1 };
  }
  return best.end === 0 ? null : { top: best.top + Math.min(0, by), end: best.end + Math.max(0, by), by };
}

/** By how many rows most of the list has moved. */
function stepOf(before: Grid, after: Grid, { x, y, width, height }: Rect): number | undefined {
  const isSame = (old: Grid[number], row: Grid[number]) => {
    for (let at = x; at < x + width; at++) if (old?.[at]?.text !== row?.[at]?.text) return false;
    return true;
  };
  const matches = (by: number) => {
    let count = 0;
    for (let row = y; row < y + height; row++) if (isSame(before[row + by], after[row])) count++;
    return count;
  };
  return matches(0) >= height / 2 ? undefined : STEPS.find((step) => matches(step) > height / 2);
}

function changedCells(old: Grid[number] = [], row: Grid[number] = []): number {
  let count = 0;
  for (let x = 0; x < row.length; x++) if (old[x]?.text !== row[x]?.text) count++;
  return count;
}

/** Deleting and inserting lines in a region is what every terminal knows, the Linux console too. */
const scrollSequence = ({ top, end, by }: Scroll): string =>
  `\x1b[${top + 1};${end}r\x1b[${top + 1}H\x1b[${Math.abs(by)}${by > 0 ? 'M' : 'L'}\x1b[r`;

/** What the terminal shows after that sequence. */
export const scrolled = (grid: Grid, { top, end, by }: Scroll): Grid =>
  grid.map((row, y) => {
    if (y < top || y >= end) return row;
    return y + by >= top && y + by < end ? grid[y + by] : row?.map(() => BLANK);
  });

/** One frame. */
export interface Frame {
  grid: Cell[][];
  /** The areas whose rows may have moved up or down together since the last frame. */
  lists: Rect[];
  caret: { x: number; y: number } | null;
}

/** Characters that every terminal gives the width that we do: Latin, lines and blocks, and CJK. */
const SURE_WIDTH = /^[ -\u02ff\u2500-\u25cf\u2026\u4e00-\u9fff]$/;
/** Rewriting this many unchanged cells is shorter than moving over them. */
const SHORT_GAP = 3;
/** More blank cells than this are erased with one sequence. */
const SHORT_BLANK = 6;

/** Remembers what the terminal shows, and gives the fewest bytes that turn it into the next picture. */
export class Screen {
  private shown: Grid = [];
  private caret: Frame['caret'] = null;

  /** For when the terminal's content is not known: every cell is written next time. */
  forget(): void {
    this.shown = [];
    this.caret = null;
  }

  update({ grid, lists, caret }: Frame): string {
    const scroll = this.shown.length > 0 && lists.map((list) => scrollOf(this.shown, grid, list)).find(Boolean);
    const output = scroll
      ? scrollSequence(scroll) + difference(scrolled(this.shown, scroll), grid)
      : difference(this.shown, grid);
    this.shown = grid;
    return output + this.moveCaret(caret, output !== '');
  }

  private moveCaret(caret: Frame['caret'], hasMoved: boolean): string {
    const before = this.caret;
    this.caret = caret;
    if (!caret) return before ? '\x1b[?25l' : '';
    if (!hasMoved && before?.x === caret.x && before.y === caret.y) return '';
    return `\x1b[${caret.y + 1};${caret.x + 1}H${before ? '' : '\x1b[?25h'}`;
  }
}

function difference(shown: Grid, grid: readonly Cell[][]): string {
  const pen = new Pen();
  for (const [y, row] of grid.entries()) pen.writeRow(y, row, shown[y]);
  return pen.finish();
}

/** Collects the bytes of a frame, and keeps track of the cursor and the colours that they leave. */
class Pen {
  private output = '';
  private style = '';
  /** The cursor's column in the row being written; `null` when that is not known. */
  private column: number | null = null;

  writeRow(y: number, row: readonly Cell[], old: Grid[number]): void {
    this.column = null;
    for (let x = nextChange(row, old, 0); x < row.length; x = nextChange(row, old, x + 1)) {
      const cell = row[x] ?? BLANK;
      this.moveTo(x, y, row);
      this.useStyleOf(cell);
      const blanks = blankRun(row, old, x);
      if (blanks > SHORT_BLANK) {
        this.output += `\x1b[${blanks}X`;
        x += blanks - 1;
      } else this.writeCell(cell, x + (row[x + 1]?.text === '' ? 2 : 1));
    }
  }

  finish(): string {
    return this.output + (this.style === '' ? '' : '\x1b[m');
  }

  private writeCell({ text }: Cell, nextColumn: number): void {
    this.output += text;
    // After any other character the cursor is placed afresh, so a disagreement cannot shift the rest of the row.
    this.column = SURE_WIDTH.test(text) ? nextColumn : null;
  }

  private moveTo(x: number, y: number, row: readonly Cell[]): void {
    const { column } = this;
    this.column = x;
    if (column === x) return;
    if (column === null) {
      this.output += `\x1b[${y + 1};${x + 1}H`;
      return;
    }
    const skipped = x - column <= SHORT_GAP ? row.slice(column, x) : null;
    const canRewrite = skipped?.every((cell) => /^[ -~]$/.test(cell.text) && fitsStyle(cell, this.style));
    this.output += skipped && canRewrite ? skipped.map(({ text }) => text).join('') : `\x1b[${x - column}C`;
  }

  private useStyleOf(cell: Cell): void {
    if (fitsStyle(cell, this.style)) return;
    const reset = this.style === '' ? '' : '0;';
    this.output += cell.style === '' ? '\x1b[m' : `\x1b[${reset}${cell.style}m`;
    this.style = cell.style;
  }
}

const ONLY_FOREGROUND = /^([12];?)?(38;5;\d+|38;2;\d+;\d+;\d+|[39]\d)?$/;

/** A blank cell looks the same in any style that sets no background. */
const fitsStyle = (cell: Cell, style: string) =>
  cell.style === style || (cell === BLANK && ONLY_FOREGROUND.test(style));

const differs = (cell: Cell | undefined, old: Cell | undefined) =>
  cell !== old && (cell?.text !== old?.text || cell?.style !== old?.style);

/** The next column from `start` whose character must be written. A wide one must be if either of its halves differs. */
function nextChange(row: readonly Cell[], old: Grid[number], start: number): number {
  for (let x = start; x < row.length; x++) {
    if (!differs(row[x], old?.[x])) continue;
    if (row[x]?.text !== '') return x;
    if (x > start) return x - 1;
  }
  return row.length;
}

/** The number of blank cells from `start`, up to the last one that must be erased. */
function blankRun(row: readonly Cell[], old: Grid[number], start: number): number {
  let length = 0;
  for (let x = start; row[x] === BLANK; x++) if (differs(BLANK, old?.[x])) length = x - start + 1;
  return length;
}
