import { renderToString } from 'ink';
import type { ReactElement } from 'react';
import type { Rect } from '../state/layout.ts';
import { type Cell, cellsOf, faded } from '../terminal/cells.ts';
import type { Patch, Picture } from '../terminal/screen.ts';
import { type Line, lineWidth } from '../text/line.ts';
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

const ROWS_KEPT = 300;

/** Renders each pane with Ink by itself: not at all if its props are the same, and otherwise only its new rows. */
export class Painter {
  readonly counts = { panes: 0, rows: 0 };
  private tiles = new Map<string, Drawn>();
  /** Two generations, so that the rows in use survive when the older is let go. */
  private rows = new Map<string, Cell[]>();
  private olderRows = new Map<string, Cell[]>();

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
    if (this.rows.size > ROWS_KEPT) [this.olderRows, this.rows] = [this.rows, new Map()];
    let lines: Line[] = [];
    let keys: string[] = [];
    const fresh = new Map<string, Line>();
    const missing = (all: Line[]) => {
      lines = all;
      keys = all.map((line) => `${width}${JSON.stringify(line)}`);
      for (const [index, key] of keys.entries()) {
        const known = this.rows.get(key) ?? this.olderRows.get(key);
        if (known) this.rows.set(key, known);
        else fresh.set(key, all[index] ?? []);
      }
      return [...fresh.values()];
    };
    const canvas = <CanvasContext value={{ theme: this.theme, missing }}>{element}</CanvasContext>;
    const output = renderToString(canvas, { columns: width }).split('\n');
    for (const [index, key] of [...fresh.keys()].entries())
      this.rows.set(key, cellsOf(output[index] ?? '', width, this.ascii));
    this.counts.panes++;
    this.counts.rows += fresh.size;
    return { element, rows: keys.map((key) => this.rows.get(key) ?? []), caret: caretIn(lines) };
  }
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
