import type { Listed, ListView } from '../state/lists.ts';
import { bold, clip, fit, gap, type Line, muted, plainLines, selected, span } from '../text/line.ts';
import { Panel, type Size } from './Panel.tsx';

export interface ListProps<T extends Listed> extends Size {
  list: ListView<T>;
  focused: boolean;
  marks: ReadonlySet<string>;
  /** The sources whose rows may be out of date. */
  stale: ReadonlySet<string>;
  /** What to say when there is nothing to list. */
  empty: string;
}

interface Look<T> {
  title: Line;
  /** Given the width that is left for it. */
  row(item: T, width: number): Line;
}

/** A column for the cursor or the mark, then the line. */
export function listRow(line: Line, width: number, isCursor: boolean, isMarked: boolean, pointer = true): Line {
  const lead = isMarked ? bold('*', 'warn') : isCursor && pointer ? bold('>', 'focus') : gap(1);
  const row = fit([lead, ...line], width);
  return isCursor ? selected(row) : row;
}

/** Six columns longer than the line. */
export const staleRow = (line: Line): Line => [
  span('stale ', 'warn'),
  ...line.map(({ text }) => ({ text, tone: 'muted' as const })),
];

export const emptyLines = (text: string, width: number): Line[] =>
  plainLines(text, width - 4, 'muted').map((line) => [gap(1), ...line]);

/** `3/40` in the border, when the list does not fit. */
export const position = ({ index, items, rows }: ListView<Listed>): Line =>
  items.length > rows ? [muted(`${index + 1}/${items.length}`)] : [];

export const visibleItems = <T extends Listed>({ items, top, rows }: ListView<T>): readonly T[] =>
  items.slice(top, top + rows);

/** The one list component. It builds only the rows that show. */
export function ListPanel<T extends Listed>({
  list,
  focused,
  marks,
  stale,
  empty,
  title,
  row,
  ...size
}: ListProps<T> & Look<T>) {
  const lines = visibleItems(list).map((item, offset) =>
    listRow(
      clip(stale.has(item.source) ? staleRow(row(item, size.width - 10)) : row(item, size.width - 4), size.width - 4),
      size.width - 2,
      focused && list.top + offset === list.index,
      marks.has(item.ref),
    ),
  );
  const shown = lines.length > 0 ? lines : emptyLines(empty, size.width);
  return <Panel {...size} title={title} focused={focused} lines={shown} note={position(list)} flush />;
}
