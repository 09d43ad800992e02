import { renderToString } from 'ink';
import type { ReactElement } from 'react';
import type { Rect } from '../state/layout.ts';
import { BLANK, type Cell, cellsOf, faded } from '../terminal/cells.ts';
import type { Patch, Picture } from '../terminal/screen.ts';
import { type Line, lineWidth, type Span } from '../text/line.ts';
import type { Theme } from '../theme.ts';
import { CanvasContext } from './Rows.tsx';

/** A pane at its place on the screen. */
export interface Tile {
  id: string;
  rect: Rect;
  element: ReactElement<object>;
  /** What lies under it fades. */
  modal?: boolean;
}

interface Drawn {
  element: ReactElement<object>;
  rows: Cell[][];
  caret: Picture['caret'];
}

/** New spans of one look, which Ink draws as one. `ends` has the column at which each of them ends. */
interface Batch {
  span: Span;
  keys: string[];
  ends: number[];
}

/** Ink's time for a line grows faster than its length. */
const BATCH_COLUMNS = 120;
const SPANS_KEPT = 1500;
/** Text that cannot join with its neighbour, as an accent or part of an emoji can. */
const STANDS_ALONE = /^[ -~\u00b7\u2022\u2026\u2192\u2500-\u25cf\u2713\u2717]*$/;

/**
 * Renders each pane with Ink by itself: not at all if its props are the same, and otherwise only its new spans.
 * Ink's time goes by the cell, and a list that scrolls beside others has all new rows but few new spans.
 */
export class Painter {
  readonly counts = { panes: 0, rows: 0, spans: 0 };
  private tiles = new Map<string, Drawn>();
  /** Two generations, so that the spans in use survive when the older is let go. */
  private spans = new Map<string, Cell[]>();
  private olderSpans = new Map<string, Cell[]>();

  constructor(
    readonly theme: Theme,
    private readonly ascii: boolean,
  ) {}

  paint(tiles: readonly Tile[], width: number, height: number): Picture {
    const drawn = new Map<string, Drawn>();
    const patches: Patch[] = [];
    let caret: Picture['caret'] = null;
    for (const { id, rect, element, modal } of tiles) {
      if (modal) for (const patch of patches) patch.rows = patch.rows.map(faded);
      const known = this.tiles.get(id);
      const tile = known && isSame(known.element, element) ? known : this.draw(element, rect.width);
      drawn.set(id, tile);
      patches.push({ x: rect.x, y: rect.y, rows: tile.rows });
      if (tile.caret) caret = { x: rect.x + tile.caret.x, y: rect.y + tile.caret.y };
    }
    this.tiles = drawn;
    return { width, height, patches, caret };
  }

  private draw(element: ReactElement<object>, width: number): Drawn {
    if (this.spans.size > SPANS_KEPT) [this.olderSpans, this.spans] = [this.spans, new Map()];
    let lines: Line[] = [];
    let keys: string[][] = [];
    let batches: Batch[] = [];
    const missing = (all: Line[]) => {
      const unknown = new Map<string, Span>();
      lines = all;
      keys = all.map((line) =>
        line.map((span) => {
          const key = lookOf(span) + span.text;
          const known = this.spans.get(key) ?? this.olderSpans.get(key);
          if (known) this.spans.set(key, known);
          else unknown.set(key, span);
          return key;
        }),
      );
      batches = batchesOf(unknown);
      return batches.map(({ span }) => [span]);
    };
    const canvas = <CanvasContext value={{ theme: this.theme, missing }}>{element}</CanvasContext>;
    // Each row has a width of its own, and Ink would fill the rest of a wider canvas with blank cells.
    const output = renderToString(canvas, { columns: 1 }).split('\n');
    for (const [index, { keys: own, ends }] of batches.entries()) {
      const cells = cellsOf(output[index] ?? '', ends.at(-1) ?? 0, this.ascii);
      for (const [at, key] of own.entries()) this.spans.set(key, cells.slice(ends[at - 1] ?? 0, ends[at]));
      this.counts.spans += own.length;
    }
    this.counts.panes++;
    this.counts.rows += batches.length;
    return { element, rows: keys.map((row) => this.rowOf(row, width)), caret: caretIn(lines) };
  }

  private rowOf(keys: readonly string[], width: number): Cell[] {
    const cells = ([] as Cell[]).concat(...keys.map((key) => this.spans.get(key) ?? []));
    // The edge may cut a wide character in two.
    if (cells[width]?.text === '') cells[width - 1] = BLANK;
    while (cells.length < width) cells.push(BLANK);
    cells.length = width;
    return cells;
  }
}

/** Everything about a span that decides its cells, but for its text. */
const lookOf = ({ tone = 'text', bold, italic, selected }: Span) =>
  `${tone}${(bold ? 1 : 0) + (italic ? 2 : 0) + (selected ? 4 : 0)}`;

function batchesOf(spans: ReadonlyMap<string, Span>): Batch[] {
  const batches: Batch[] = [];
  const open = new Map<string, Batch>();
  for (const [key, span] of spans) {
    const size = lineWidth([span]);
    if (size === 0) continue;
    const mayShare = STANDS_ALONE.test(span.text);
    let batch = mayShare ? open.get(lookOf(span)) : undefined;
    if (!batch || (batch.ends.at(-1) ?? 0) + size > BATCH_COLUMNS) {
      batch = { span: { ...span, text: '' }, keys: [], ends: [] };
      batches.push(batch);
      if (mayShare) open.set(lookOf(span), batch);
    }
    batch.span.text += span.text;
    batch.keys.push(key);
    batch.ends.push((batch.ends.at(-1) ?? 0) + size);
  }
  return batches;
}

function isSame(a: ReactElement<object>, b: ReactElement<object>): boolean {
  const before = new Map(Object.entries(a.props));
  return a.type === b.type && Object.entries(b.props).every(([name, value]) => Object.is(before.get(name), value));
}

function caretIn(lines: readonly Line[]): Picture['caret'] {
  const y = lines.findIndex((line) => line.some(({ caret }) => caret));
  const line = lines[y];
  return line
    ? {
        x: lineWidth(
          line.slice(
            0,
            line.findIndex(({ caret }) => caret),
          ),
        ),
        y,
      }
    : null;
}
