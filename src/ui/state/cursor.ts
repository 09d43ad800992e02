import type { ListedRow } from './origins.ts';
import type { Cursor } from './state.ts';

/** A list with its cursor, as a pane draws it. */
export interface ListView<T extends ListedRow> {
  items: readonly T[];
  index: number;
  top: number;
  /** How many items fit. */
  rows: number;
}

export const TOP_CURSOR: Cursor = { ref: null, index: 0, top: 0 };

/** Finds the cursor's item again, and scrolls no further than it must to show it. */
export function placeCursor(items: readonly ListedRow[], rows: number, cursor: Cursor = TOP_CURSOR): Cursor {
  const isInPlace = cursor.ref === null || items[cursor.index]?.ref === cursor.ref;
  const found = isInPlace ? cursor.index : items.findIndex(({ ref }) => ref === cursor.ref);
  const index = Math.max(0, Math.min(found === -1 ? cursor.index : found, items.length - 1));
  const top = Math.max(0, Math.min(cursor.top, index, items.length - rows), index - Math.max(1, rows) + 1);
  return { ref: items[index]?.ref ?? null, index, top };
}
