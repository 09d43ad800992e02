import { Box, Text } from 'ink';
import { Children, memo, type ReactNode, useContext } from 'react';
import { displayText } from '../text/display.ts';
import type { Line, Tone } from '../text/line.ts';
import { inkColour } from '../theme.ts';
import { RowLookContext, useTheme } from './contexts.ts';

export interface LabelProps {
  tone?: Tone;
  bold?: boolean;
  italic?: boolean;
  inverse?: boolean;
  children: ReactNode;
}

/**
 * One line of text in a colour of the theme, cut with an ellipsis where it does not fit. Use it in place of Ink's
 * `<Text>`: it also turns the control characters in agents' text into visible ones.
 */
export function Label({ tone = 'text', bold, italic, inverse, children }: LabelProps) {
  const theme = useTheme();
  const look = useContext(RowLookContext);
  const color = look === 'inverse' ? undefined : inkColour(theme[look === 'stale' ? 'muted' : tone]);
  return (
    <Text color={color} bold={bold} italic={italic} inverse={inverse || look === 'inverse'} wrap="truncate">
      {typeof children === 'string' ? displayText(children) : Children.map(children, escapeString)}
    </Text>
  );
}

const escapeString = (child: ReactNode) => (typeof child === 'string' ? displayText(child) : child);

/** Gives a label for each span of a line. */
export const labelsOf = (line: Line) =>
  line.map(({ text, ...style }, index) => (
    <Label key={index} {...style}>
      {text}
    </Label>
  ));

/** A line that has been laid out already, such as one of a report or a diff. */
export const StyledLine = memo(
  function StyledLine({ line }: { line: Line }) {
    const spans = line.filter(({ text }) => text !== '');
    return (
      <Box height={1} flexShrink={0}>
        {labelsOf(spans)}
      </Box>
    );
  },
  (before, after) => JSON.stringify(before.line) === JSON.stringify(after.line),
);

/** `first` is the number of the first line in its document, which lets a line keep its component as it scrolls. */
export function StyledLines({ lines, first = 0 }: { lines: readonly Line[]; first?: number }) {
  return lines.map((line, offset) => <StyledLine key={first + offset} line={line} />);
}
