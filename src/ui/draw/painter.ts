/**
 * Turns the dashboard's Ink components into a grid of cells, for `terminal/screen.ts` to compare with the last one.
 *
 * Ink lays the tree out and draws each element, as it always does. What is replaced is its last step, which builds
 * the whole frame again from styled characters and takes 22 to 30 ms at 160x48 whatever has changed. Here each element
 * keeps its cells until its own text, style or size changes.
 *
 * Two ARIA roles mean something here. The terminal's cursor goes to the start of a `textbox`, which is where an input
 * method opens its window. A `list` is an area that the terminal may be asked to scroll.
 */
import type { DOMElement } from 'ink';
import type { ReactNode } from 'react';
import type { Rect, Size } from '../state/geometry.ts';
import { BLANK, type Cell, cellsOf } from '../terminal/cells.ts';
import type { Frame } from '../terminal/screen.ts';
import { drawElement, InkTree } from './ink-tree.ts';

interface Layout extends Size {
  left: number;
  top: number;
}

interface Drawing {
  layout: Layout;
  /** Everything that the cells depend on. */
  inputs: unknown[];
  runs: { x: number; y: number; cells: Cell[] }[];
}

const LINES_KEPT = 1000;

export class Painter {
  /** How many elements Ink has been asked to draw. */
  drawnElements = 0;
  private readonly tree = new InkTree();
  private readonly drawings = new WeakMap<DOMElement, Drawing>();
  /** Borders and short words recur, so their cells are shared. */
  private readonly cellsByText = new Map<string, Cell[]>();

  constructor(private readonly ascii: boolean) {}

  paint(element: ReactNode, { width, height }: Size): Frame {
    this.tree.update(element, width);
    if (this.cellsByText.size > LINES_KEPT) this.cellsByText.clear();
    const grid = Array.from({ length: height }, () => new Array<Cell>(width).fill(BLANK));
    const picture: Frame = { grid, lists: [], caret: null };
    const screen = { x: 0, y: 0, width, height };
    this.paintElement(this.tree.root, screen, screen, true, picture);
    return picture;
  }

  private paintElement(element: DOMElement, parent: Rect, clip: Rect, mayHaveMoved: boolean, picture: Frame): void {
    const { yogaNode, style } = element;
    if (!yogaNode || style.display === 'none') return;
    const known = this.drawings.get(element);
    // Each question to Yoga is a call into WebAssembly, so it is asked only below an element that it has laid out anew.
    const hasNewLayout = !known || (mayHaveMoved && yogaNode.hasNewLayout());
    const layout = known && !hasNewLayout ? known.layout : yogaNode.getComputedLayout();
    if (hasNewLayout) yogaNode.markLayoutSeen();

    const rect = { x: parent.x + layout.left, y: parent.y + layout.top, width: layout.width, height: layout.height };
    const visible = intersect(rect, clip);
    putDrawing(picture, element, this.drawingOf(element, layout, known), rect, visible);
    if (element.nodeName === 'ink-text') return;
    const inner = style.overflowX === 'hidden' || style.overflowY === 'hidden' ? visible : clip;
    for (const child of element.childNodes) {
      if (child.nodeName !== '#text') this.paintElement(child, rect, inner, hasNewLayout, picture);
    }
  }

  private drawingOf(element: DOMElement, layout: Layout, known: Drawing | undefined): Drawing {
    const inputs: unknown[] = [layout.width, layout.height];
    if (element.nodeName === 'ink-text') collectText(element, inputs);
    else if (!isInvisible(element)) inputs.push(...Object.values(element.style));
    if (known?.inputs.length === inputs.length && inputs.every((input, at) => input === known.inputs[at])) {
      known.layout = layout;
      return known;
    }
    const drawing = { layout, inputs, runs: isInvisible(element) ? [] : this.draw(element, layout) };
    this.drawings.set(element, drawing);
    return drawing;
  }

  private draw(element: DOMElement, { left, top }: Layout): Drawing['runs'] {
    this.drawnElements++;
    return drawElement(element, left, top).map(({ x, y, text }) => {
      const cells = this.cellsByText.get(text) ?? cellsOf(text, this.ascii);
      this.cellsByText.set(text, cells);
      return { x, y, cells };
    });
  }
}

const isInvisible = ({ nodeName, style }: DOMElement) =>
  nodeName !== 'ink-text' && !style.borderStyle && !style.backgroundColor;

/** Adds the strings of a `<Text>` and of those nested in it, with the functions that colour them. */
function collectText(element: DOMElement, inputs: unknown[]): void {
  inputs.push(element.internal_transform);
  for (const child of element.childNodes) {
    if (child.nodeName === '#text') inputs.push(child.nodeValue);
    else collectText(child, inputs);
  }
}

function intersect(a: Rect, b: Rect): Rect {
  const x = Math.max(a.x, b.x);
  const y = Math.max(a.y, b.y);
  const width = Math.min(a.x + a.width, b.x + b.width) - x;
  return { x, y, width, height: Math.min(a.y + a.height, b.y + b.height) - y };
}

function putDrawing(picture: Frame, element: DOMElement, { runs }: Drawing, rect: Rect, visible: Rect): void {
  for (const run of runs) putCells(picture.grid, rect.x + run.x, rect.y + run.y, run.cells, visible);
  const role = element.internal_accessibility?.role;
  if (role === 'textbox') picture.caret = { x: rect.x, y: rect.y };
  if (role === 'list') picture.lists.push(visible);
}

function putCells(grid: Cell[][], x: number, y: number, cells: readonly Cell[], clip: Rect): void {
  const row = grid[y];
  const start = Math.max(x, clip.x);
  const end = Math.min(x + cells.length, clip.x + clip.width);
  if (!row || y < clip.y || y >= clip.y + clip.height || start >= end) return;
  // An edge may cut a wide character in two: one that is covered, or one of these.
  if (row[start]?.text === '' && start > 0) row[start - 1] = BLANK;
  if (row[end]?.text === '') row[end] = BLANK;
  for (let column = start; column < end; column++) row[column] = cells[column - x] ?? BLANK;
  if (cells[end - x]?.text === '') row[end - 1] = BLANK;
}
