import { Box } from 'ink';
import { Fragment, type ReactNode, useMemo } from 'react';
import type { ListView } from '../state/cursor.ts';
import type { Size } from '../state/geometry.ts';
import type { ListedRow, RowOrigins } from '../state/origins.ts';
import { PANE_TITLES, type PaneId, paneNumber } from '../state/state.ts';
import { bold, type Line, muted, plainLines, span } from '../text/line.ts';
import { StyledLines } from './Label.tsx';
import { Pane } from './Pane.tsx';
import { columnWidth, type RowState } from './Row.tsx';

/** What every list pane is given. */
export interface ListPaneProps<T extends ListedRow> extends Size {
  list: ListView<T>;
  focused: boolean;
  marks: ReadonlySet<string>;
  origins: RowOrigins;
  /** What to say when there is nothing to list. */
  empty: string;
  now: number;
  /** Whether each row has a second line. */
  isTall?: boolean;
}

/** What a list pane gives each of its rows. */
export interface ListRowProps extends RowState {
  /** The row's project or machine, and the width of the column for it. */
  origin: string;
  originWidth: number;
  isTall: boolean;
}

interface Contents<T> {
  pane: PaneId;
  /** Follows the pane's name in its title. */
  count: Line;
  renderRow(item: T, props: ListRowProps): ReactNode;
}

export const paneTitle = (pane: PaneId, focused: boolean, count: Line): Line => [
  muted(`${paneNumber(pane)} `),
  bold(PANE_TITLES[pane], focused ? 'focus' : 'text'),
  ...count,
];

export const countOf = ({ length }: readonly unknown[]): Line => (length > 0 ? [muted(` ${length}`)] : []);

/** `3/40`, when the list does not fit. */
export const positionIn = ({ index, items, rows }: ListView<ListedRow>): Line =>
  items.length > rows ? [muted(`${index + 1}/${items.length}`)] : [];

/** The one list component. It renders only the rows that show. */
export function ListPane<T extends ListedRow>(props: ListPaneProps<T> & Contents<T>) {
  const { pane, count, width, height, list, focused, marks, origins, empty, renderRow } = props;
  const { items, top, rows, index } = list;
  const labels = useMemo(() => [...new Set(items.map((item) => origins.labelOf(item)))], [items, origins]);
  // A narrow pane whose rows all have one origin names it once, in its title.
  const isInTitle = width < 60 && labels.length === 1 && labels[0] !== '';
  const originWidth = isInTitle ? 0 : columnWidth(labels, String, Math.min(20, width / 5));
  const title = paneTitle(pane, focused, isInTitle ? [...count, span(` ${labels[0]}`, 'info')] : count);
  const rowProps = (item: T, offset: number): ListRowProps => ({
    width: width - 2,
    selected: focused && top + offset === index,
    marked: marks.has(item.ref),
    stale: origins.isStale(item),
    origin: origins.labelOf(item),
    originWidth,
    isTall: props.isTall ?? false,
  });
  return (
    <Pane width={width} height={height} title={title} focused={focused} note={positionIn(list)}>
      <Box aria-role="list" flexDirection="column" height={height - 2} flexShrink={0}>
        {items.slice(top, top + rows).map((item, offset) => (
          <Fragment key={item.ref}>{renderRow(item, rowProps(item, offset))}</Fragment>
        ))}
        {items.length === 0 && <EmptyNote text={empty} width={width} rows={height - 2} />}
      </Box>
    </Pane>
  );
}

export function EmptyNote({ text, width, rows }: { text: string; width: number; rows: number }) {
  return (
    <Box flexDirection="column" paddingX={1}>
      <StyledLines lines={plainLines(text, Math.max(4, width - 4), 'muted').slice(0, rows)} />
    </Box>
  );
}
