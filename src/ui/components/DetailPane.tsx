import { Box } from 'ink';
import type { Detail } from '../pages/current-detail.ts';
import type { Size } from '../state/geometry.ts';
import { highlight, type Viewport, visibleLines } from '../text/document.ts';
import { type Line, muted, span } from '../text/line.ts';
import { Label, StyledLines } from './Label.tsx';
import { Pane, plainTitle } from './Pane.tsx';
import { Tabs } from './Tabs.tsx';
import { detailTabLabels } from './tab-labels.ts';

/** The selected row's report, or another of its tabs. */
export function DetailPane({ detail, focused, ...size }: Size & { detail: Detail; focused: boolean }) {
  const { title, tabs, tab, search, matches } = detail;
  const found = search === '' ? [] : [span(`${matches.length} matching  `, matches.length > 0 ? 'info' : 'warn')];
  const note = [...found, ...currentFile(detail, size.width), ...positionOf(detail)];
  return (
    <Pane {...size} title={plainTitle(title, focused)} focused={focused} note={note}>
      {tabs.length > 1 && <Tabs labels={detailTabLabels(detail)} current={tab} />}
      <ScrolledText viewport={detail} search={search} cursor={detail.cursor} />
    </Pane>
  );
}

/** A page of text that fills the screen, such as the keys or a running program's output. */
export function PagerPane({ title, viewport, ...size }: Size & { title: string; viewport: Viewport }) {
  return (
    <Pane {...size} title={plainTitle(title)} focused note={positionOf(viewport)}>
      <ScrolledText viewport={viewport} search="" />
    </Pane>
  );
}

function ScrolledText({
  viewport,
  search,
  cursor = null,
}: {
  viewport: Viewport;
  search: string;
  cursor?: number | null;
}) {
  const { top, rows } = viewport;
  const lines = visibleLines(viewport).map((line, offset) =>
    // Only the line's number is reversed, which keeps a step of the cursor to a few bytes.
    highlight(line, search).map((part, index) =>
      top + offset === cursor && index === 0 ? { ...part, inverse: true } : part,
    ),
  );
  return (
    <Box aria-role="list" flexDirection="column" height={rows} flexShrink={0} paddingX={1}>
      <StyledLines lines={lines} first={top} />
      {cursor !== null && (
        <Box position="absolute" marginLeft={-1} marginTop={cursor - top}>
          <Label bold tone="focus">
            {'>'}
          </Label>
        </Box>
      )}
    </Box>
  );
}

function positionOf({ document: { length }, rows, top }: Viewport): Line {
  if (length <= rows) return [];
  return [muted(`${top > 0 ? '↑' : ''}${top + rows < length ? '↓' : ''} ${top + rows}/${length}`)];
}

/** The file of a diff whose lines are at the top, since its heading may have scrolled away. */
function currentFile({ document: { files = [] }, top }: Viewport, width: number): Line {
  const index = files.findLastIndex(({ start }) => start <= top);
  const file = files[index];
  if (!file) return [];
  return [span(width >= 70 ? `${file.path.slice(-40)} ` : ''), muted(`file ${index + 1}/${files.length}  `)];
}
