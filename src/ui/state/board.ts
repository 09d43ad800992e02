import type { Lists } from './lists.ts';
import { COLUMNS, type ColumnId } from './state.ts';

interface BoardColumn {
  id: ColumnId;
  /** Counted from inside the pane's border. */
  x: number;
  width: number;
}

/** From this width, the board shows in place of the table without being asked for. */
export const BOARD_MIN_WIDTH = 180;
const ALL_COLUMNS_FROM = 66;
const EMPTY_COLUMN = 11;

/** The columns of the task board that show. A narrow pane has only the current one. */
export function boardColumns(width: number, lists: Pick<Lists, ColumnId>, current: ColumnId): BoardColumn[] {
  const inner = width - 2;
  if (width < ALL_COLUMNS_FROM) return [{ id: current, x: 0, width: inner }];
  const filled = COLUMNS.filter((id) => lists[id].length > 0).length;
  const share = Math.floor((inner - EMPTY_COLUMN * (COLUMNS.length - filled)) / Math.max(1, filled));
  let x = 0;
  return COLUMNS.map((id) => {
    const column = { id, x, width: lists[id].length > 0 ? share : EMPTY_COLUMN };
    x += column.width;
    return column;
  });
}
