import { BLANK, type Cell } from './cells.ts';
import { scrolled, scrollOf, scrollSequence } from './scrolling.ts';

/** Rows of cells at a place. Later patches cover earlier ones. */
export interface Patch {
  x: number;
  y: number;
  rows: readonly (readonly Cell[])[];
}

export interface Picture {
  width: number;
  height: number;
  patches: Patch[];
  caret: { x: number; y: number } | null;
}

/** Characters that every terminal gives the width that we do: Latin, lines and blocks, and CJK. */
const SURE_WIDTH = /^[ -\u02ff\u2500-\u25cf\u2026\u4e00-\u9fff]$/;
/** Rewriting a few unchanged cells is shorter than moving over them. */
const SHORT_GAP = 3;
/** Under this many characters, looking for a shorter way costs more than it saves. */
const WORTH_SCROLLING = 700;

/** Remembers what the terminal shows, and gives the fewest bytes that turn it into the next picture. */
export class Screen {
  private shown: (Cell[] | undefined)[] = [];
  private caret: Picture['caret'] = null;

  /** For when the terminal's content is not known: every cell is written next time. */
  forget(): void {
    this.shown = [];
    this.caret = null;
  }

  update(picture: Picture): string {
    const grid = flatten(picture);
    let output = difference(this.shown, grid);
    for (const patch of output.length > WORTH_SCROLLING ? picture.patches : []) {
      const scroll = scrollOf(this.shown, grid, patch);
      const other = scroll && scrollSequence(scroll) + difference(scrolled(this.shown, scroll), grid);
      if (other && other.length < output.length) output = other;
    }
    this.shown = grid;
    return output + this.moveCaret(picture.caret, output !== '');
  }

  private moveCaret(caret: Picture['caret'], hasMoved: boolean): string {
    const before = this.caret;
    this.caret = caret;
    if (!caret) return before ? '\x1b[?25l' : '';
    if (!hasMoved && before?.x === caret.x && before.y === caret.y) return '';
    return `\x1b[${caret.y + 1};${caret.x + 1}H${before ? '' : '\x1b[?25h'}`;
  }
}

function difference(shown: readonly (readonly Cell[] | undefined)[], grid: readonly Cell[][]): string {
  let output = '';
  let style = '';
  for (const [y, row] of grid.entries()) {
    const old = shown[y];
    const differs = (x: number) =>
      !old || (old[x] !== row[x] && (old[x]?.text !== row[x]?.text || old[x]?.style !== row[x]?.style));
    let at = -1;
    for (let x = 0; x < row.length; x++) {
      const cell = row[x] ?? BLANK;
      const isWide = row[x + 1]?.text === '';
      if (cell.text === '' || !(differs(x) || (isWide && differs(x + 1)))) continue;
      const skipped = at === -1 || x - at > SHORT_GAP ? null : row.slice(at, x);
      if (
        skipped?.every(
          (each) => each.text >= ' ' && each.text <= '~' && each.text.length === 1 && fitsStyle(each, style),
        )
      ) {
        output += skipped.map(({ text }) => text).join('');
      } else output += at === -1 ? `\x1b[${y + 1};${x + 1}H` : `\x1b[${x - at}C`;
      if (!fitsStyle(cell, style)) {
        output += cell.style === '' ? '\x1b[m' : `\x1b[${style === '' ? '' : '0;'}${cell.style}m`;
        style = cell.style;
      }
      const blanks = blankRun(row, x, differs);
      if (blanks > 6) {
        output += `\x1b[${blanks}X`;
        at = x;
        x += blanks - 1;
        continue;
      }
      output += cell.text;
      // After any other character the cursor is placed afresh, so a disagreement cannot shift the rest of the row.
      at = SURE_WIDTH.test(cell.text) ? x + (isWide ? 2 : 1) : -1;
    }
  }
  return output + (style === '' ? '' : '\x1b[m');
}

const ONLY_FOREGROUND = /^([12];?)?(38;5;\d+|38;2;\d+;\d+;\d+|[39]\d)?$/;

const fitsStyle = (cell: Cell, style: string) =>
  cell.style === style || (cell === BLANK && ONLY_FOREGROUND.test(style));

/** The blank cells from `start`, up to the last one that must be erased. */
function blankRun(row: readonly Cell[], start: number, differs: (x: number) => boolean): number {
  let length = 0;
  for (let x = start; row[x] === BLANK; x++) if (differs(x)) length = x - start + 1;
  return length;
}

function flatten({ width, height, patches }: Picture): Cell[][] {
  const grid = Array.from({ length: height }, () => new Array<Cell>(width).fill(BLANK));
  for (const { x, y, rows } of patches) {
    for (const [offset, cells] of rows.entries()) {
      const row = grid[y + offset];
      if (!row) continue;
      const end = Math.min(width, x + cells.length);
      // A patch's edge may cut a wide character of what it covers.
      if (row[x]?.text === '' && x > 0) row[x - 1] = BLANK;
      if (row[end]?.text === '') row[end] = BLANK;
      for (let column = x; column < end; column++) row[column] = cells[column - x] ?? BLANK;
    }
  }
  return grid;
}
