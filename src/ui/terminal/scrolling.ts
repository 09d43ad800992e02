/** A list that has scrolled is cheaper to move on the terminal than to write again. */
import { BLANK, type Cell } from './cells.ts';

type Grid = readonly (readonly Cell[] | undefined)[];

/** Whole rows, from `top` to before `end`, go up by `by`; down if that is negative. */
export interface Scroll {
  top: number;
  end: number;
  by: number;
}

/** A key's step, and the wheel's. */
const STEPS = [1, -1, 2, -2, 3, -3];

/** How the inside of a bordered pane has moved between two grids, if most of its rows have. */
export function scrollOf(
  before: Grid,
  after: Grid,
  { x, y, rows }: { x: number; y: number; rows: readonly (readonly Cell[])[] },
): Scroll | null {
  const [top, end] = [y + 1, Math.min(after.length, y + rows.length - 1)];
  const width = rows[0]?.length ?? 0;
  const isSame = (old: Grid[number], row: Grid[number]) => {
    if (!old || !row) return false;
    for (let at = x; at < x + width; at++) if (old[at]?.text !== row[at]?.text) return false;
    return true;
  };
  const matches = (by: number) => {
    let count = 0;
    for (let row = Math.max(top, top - by); row < Math.min(end, end - by); row++)
      if (isSame(before[row + by], after[row])) count++;
    return count;
  };
  const enough = (end - top) / 2;
  const by = matches(0) >= enough ? undefined : STEPS.find((step) => matches(step) > enough);
  return by === undefined ? null : { top, end, by };
}

/** Deleting and inserting lines in a region is what every terminal knows, the Linux console too. */
export const scrollSequence = ({ top, end, by }: Scroll): string =>
  `\x1b[${top + 1};${end}r\x1b[${top + 1}H\x1b[${Math.abs(by)}${by > 0 ? 'M' : 'L'}\x1b[r`;

/** What the terminal shows after that sequence. */
export const scrolled = (grid: Grid, { top, end, by }: Scroll): Grid =>
  grid.map((row, y) => {
    if (y < top || y >= end) return row;
    return y + by >= top && y + by < end ? grid[y + by] : row?.map(() => BLANK);
  });
