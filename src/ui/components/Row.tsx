import { isDeepStrictEqual } from 'node:util';
import { Box } from 'ink';
import { memo, type ReactNode } from 'react';
import { widthOf } from '../../model/width.ts';
import { inkColour } from '../theme.ts';
import { RowLookContext, useTheme } from './contexts.ts';
import { Label, type LabelProps } from './Label.tsx';

export interface RowState {
  width: number;
  selected: boolean;
  marked?: boolean;
  /** The row may be out of date, because its machine or its forge cannot be reached. */
  stale?: boolean;
}

/** Each reading makes new objects of most of what is listed, so a row renders again only when its props differ in value. */
export const memoByValue = <Props extends RowState>(row: (props: Props) => ReactNode) => memo(row, isDeepStrictEqual);

/** From this width, a row has two spaces between its cells. */
const ROOMY_FROM = 86;

/** One line of a list: a column for the cursor or the mark, and then its cells. */
export function Row({ width, selected, marked, stale, children }: RowState & { children: ReactNode }) {
  const { selection } = useTheme();
  const isInverse = selected && selection === null;
  const plainLook = stale ? 'stale' : 'plain';
  return (
    <Box
      width={width}
      height={1}
      flexShrink={0}
      backgroundColor={selected ? inkColour(selection) : undefined}
      paddingX={1}
      columnGap={width >= ROOMY_FROM ? 2 : 1}
    >
      <RowLookContext value={isInverse ? 'inverse' : 'plain'}>
        {(selected || marked) && (
          <Box position="absolute" marginLeft={-1} width={width}>
            <Label bold tone={marked ? 'warn' : 'focus'}>
              {(marked ? '*' : '>').padEnd(isInverse ? width : 1)}
            </Label>
          </Box>
        )}
        {stale && <Cell tone="warn">stale</Cell>}
      </RowLookContext>
      <RowLookContext value={isInverse ? 'inverse' : plainLook}>{children}</RowLookContext>
    </Box>
  );
}

/** The second line of a tall row. It starts under the row's second cell, given the width of the first. */
export function SecondLine({ width, indent, ...label }: LabelProps & { width: number; indent: number }) {
  return (
    <Box width={width} height={1} flexShrink={0} paddingLeft={indent + (width >= ROOMY_FROM ? 3 : 2)} paddingRight={1}>
      <Label {...label} />
    </Box>
  );
}

interface CellProps extends LabelProps {
  /** `fill` takes the room that the other cells leave. With none, the cell is as wide as its text; with 0 it is left out. */
  width?: number | 'fill';
  align?: 'left' | 'right';
}

/** One column of a row. */
export function Cell({ width, align, ...label }: CellProps) {
  if (width === 0) return null;
  const size = width === 'fill' ? { width: 0, flexGrow: 1 } : { width };
  return (
    <Box {...size} flexShrink={0} justifyContent={align === 'right' ? 'flex-end' : 'flex-start'}>
      <Label {...label} />
    </Box>
  );
}

/** The width of a column that shows these texts, up to `most`. */
export function columnWidth<T>(rows: readonly T[], textOf: (row: T) => string | null, most: number): number {
  const texts = new Set(rows.map(textOf));
  let widest = 0;
  for (const text of texts) widest = Math.max(widest, widthOf(text ?? ''));
  return Math.min(Math.floor(most), widest);
}

/** The start of a text that may be very long, on one line: enough to fill a row of this width. */
export const excerpt = (text: string, width: number): string =>
  text
    .trim()
    .slice(0, 2 * width)
    .replace(/\s+/g, ' ');
