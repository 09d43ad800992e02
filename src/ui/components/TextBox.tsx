import { Box } from 'ink';
import { lineRanges, type TextField } from '../state/text-field.ts';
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
  const lines = lineRanges(value, width);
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
