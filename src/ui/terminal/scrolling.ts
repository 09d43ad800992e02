/** A list that has scrolled is cheaper to move on the terminal than to write again. */
import type { Rect } from '../state/geometry.ts';
import { BLANK, type Cell } from './cells.ts';

export type Grid = readonly (readonly Cell[] | undefined)[];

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
export function scrollOf(before: Grid, after: Grid, list: Rect): Scroll | null {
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
export const scrollSequence = ({ top, end, by }: Scroll): string =>
  `\x1b[${top + 1};${end}r\x1b[${top + 1}H\x1b[${Math.abs(by)}${by > 0 ? 'M' : 'L'}\x1b[r`;

/** What the terminal shows after that sequence. */
export const scrolled = (grid: Grid, { top, end, by }: Scroll): Grid =>
  grid.map((row, y) => {
    if (y < top || y >= end) return row;
    return y + by >= top && y + by < end ? grid[y + by] : row?.map(() => BLANK);
  });
