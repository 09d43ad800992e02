import { Box, Text, Transform } from 'ink';
import { createContext, useContext } from 'react';
import { type Line, lineWidth } from '../text/line.ts';
import { DARK, inkColour, type Theme } from '../theme.ts';

export interface Canvas {
  theme: Theme;
  /** Told a pane's rows; answers with those that are not drawn already. Ink's cost follows the area that it draws. */
  missing(lines: Line[]): Line[];
}

export const CanvasContext = createContext<Canvas>({ theme: DARK, missing: (lines) => lines });

/** What every pane ends in: one line of the screen for each `Line`. */
export function Rows({ lines }: { lines: Line[] }) {
  const { theme, missing } = useContext(CanvasContext);
  return (
    <Box flexDirection="column">
      {missing(lines).map((line, index) => (
        <Row key={index} line={line} theme={theme} />
      ))}
    </Box>
  );
}

const SLOT = '@';

/**
 * Ink keeps every string that it measures for as long as the process lives. So it lays out and colours one
 * slot for each span, and the words go in on the way out.
 */
function Row({ line, theme }: { line: Line; theme: Theme }) {
  const spans = line.filter(({ text }) => text !== '');
  const fill = (styled: string) => {
    let next = 0;
    return styled.replaceAll(SLOT, () => spans[next++]?.text ?? '');
  };
  const isReversed = theme.selection === null;
  return (
    <Box height={1} width={lineWidth(line)}>
      <Transform transform={fill}>
        {spans.map(({ tone = 'text', bold, italic, selected }, index) => (
          <Text
            key={index}
            color={selected && isReversed ? undefined : inkColour(theme[tone])}
            backgroundColor={selected ? inkColour(theme.selection) : undefined}
            inverse={selected && isReversed}
            bold={bold}
            italic={italic}
          >
            {SLOT}
          </Text>
        ))}
      </Transform>
    </Box>
  );
}
