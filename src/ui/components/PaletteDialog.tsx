import { Box } from 'ink';
import type { Palette } from '../state/mode.ts';
import { useTerminalSize } from './contexts.ts';
import { hintLine } from './Footer.tsx';
import { Label } from './Label.tsx';
import { Pane, plainTitle } from './Pane.tsx';
import { Cell, Row } from './Row.tsx';
import { TextBox } from './TextBox.tsx';

const MOST_ROWS = 14;
const KEYS = hintLine([
  { key: 'Enter', label: 'choose' },
  { key: 'Esc', label: 'close' },
]);

/** A searchable list of everything that can be done. Its height stays the same while the matches change. */
export function PaletteDialog({ palette: { title, query, entries, matches, index } }: { palette: Palette }) {
  const { width, height } = useTerminalSize();
  const rows = Math.max(1, Math.min(MOST_ROWS, entries.length, height - 4));
  const top = Math.max(0, index - rows + 1);
  return (
    <Pane width={width} title={plainTitle(title)} focused note={KEYS}>
      <Box paddingX={1}>
        <Label bold tone="accent">
          {': '}
        </Label>
        <TextBox field={query} width={width - 6} rows={1} focused />
      </Box>
      <Box flexDirection="column" height={rows}>
        {matches.slice(top, top + rows).map((entry, offset) => (
          <Row key={entries.indexOf(entry)} width={width - 2} selected={top + offset === index}>
            <Cell width={1} tone="accent" bold>
              {entry.key.length === 1 ? entry.key : ''}
            </Cell>
            <Cell width={width > 56 ? 26 : 'fill'} tone={entry.refusal ? 'muted' : 'text'}>
              {entry.name}
            </Cell>
            <Cell width={width > 56 ? 'fill' : 0} tone="muted">
              {entry.refusal ?? entry.help}
            </Cell>
            {entry.key.length > 1 && <Cell tone="accent">{entry.key}</Cell>}
          </Row>
        ))}
        {matches.length === 0 && <Label tone="muted">{'   Nothing matches.'}</Label>}
      </Box>
    </Pane>
  );
}
