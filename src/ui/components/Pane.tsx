import { Box } from 'ink';
import type { ReactNode } from 'react';
import type { Size } from '../state/geometry.ts';
import { bold, clip, type Line, lineWidth, span } from '../text/line.ts';
import { inkColour } from '../theme.ts';
import { useTheme } from './contexts.ts';
import { StyledLine } from './Label.tsx';

interface PaneProps extends Partial<Size> {
  width: number;
  title: Line;
  focused: boolean;
  /** A few words for the bottom border, such as the position in a list. */
  note?: Line;
  children: ReactNode;
}

export const plainTitle = (title: string, focused = true): Line => [bold(title, focused ? 'focus' : 'text')];

/** A bordered pane with a title. Without colour, the focused one is told by the brackets around its title. */
export function Pane({ width, height, title, focused, note = [], children }: PaneProps) {
  const tone = focused ? 'focus' : 'border';
  const borderColor = inkColour(useTheme()[tone]);
  const framed = (line: Line, open: string, close: string) => [
    span(open, tone),
    ...clip(line, width - 6),
    span(close, tone),
  ];
  return (
    <Box width={width} flexDirection="column" flexShrink={0}>
      <Box height={height} flexDirection="column" flexShrink={0} borderStyle="round" borderColor={borderColor}>
        {children}
      </Box>
      <Box position="absolute" marginLeft={2}>
        <StyledLine line={focused ? framed(title, '[', ']') : framed(title, ' ', ' ')} />
      </Box>
      {lineWidth(note) > 0 && (
        <Box marginTop={-1} paddingRight={2} justifyContent="flex-end">
          <StyledLine line={framed(note, ' ', ' ')} />
        </Box>
      )}
    </Box>
  );
}
