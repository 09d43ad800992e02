import { Box } from 'ink';
import { pointWidth } from '../../model/width.ts';
import type { TextField } from '../state/text-field.ts';
import { Label } from './Label.tsx';

interface TextBoxProps {
  field: TextField;
  width: number;
  /** The most lines that it may take. The caret's line is always among them. */
  rows: number;
  focused: boolean;
  /** Shown in grey while the box is empty. */
  hint?: string;
}

/** The part from the caret on has the role `textbox`, which is where the painter puts the terminal's cursor. */
export function TextBox({ field: { value, caret }, width, rows, focused, hint = '' }: TextBoxProps) {
  const lines = lineRanges(value, Math.max(3, width));
  const current = lines.findLastIndex(({ start }) => start <= caret);
  const first = Math.max(0, current - rows + 1);
  return (
    <Box width={Math.max(1, width)} flexDirection="column" flexShrink={0}>
      {lines.slice(first, first + rows).map(({ start, end }, offset) => {
        const hasCaret = focused && first + offset === current;
        return (
          <Box key={start} height={1}>
            <Label>{value.slice(start, hasCaret ? caret : end)}</Label>
            <Box aria-role={hasCaret ? 'textbox' : undefined}>
              {value === '' ? (
                <Label tone="muted">{hint}</Label>
              ) : (
                <Label>{hasCaret ? value.slice(caret, end) : ''}</Label>
              )}
            </Box>
          </Box>
        );
      })}
    </Box>
  );
}

/** Where each line starts and ends when the text is broken at the edge. The last column is kept for the caret. */
function lineRanges(value: string, width: number): { start: number; end: number }[] {
  let line = { start: 0, end: 0 };
  const lines = [line];
  let used = 0;
  const startLine = (start: number) => {
    line = { start, end: start };
    lines.push(line);
    used = 0;
  };
  for (const point of value) {
    if (point === '\n') {
      startLine(line.end + 1);
      continue;
    }
    if (used + pointWidth(point) >= width) startLine(line.end);
    used += pointWidth(point);
    line.end += point.length;
  }
  return lines;
}
