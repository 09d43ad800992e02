import type { Size } from '../draw/Panel.tsx';
import type { Lists } from './lists.ts';
import { COLUMNS, type ColumnId, type PaneId, type State } from './state.ts';

export interface Rect extends Size {
  x: number;
  y: number;
}

export interface Layout {
  header: Rect;
  /** Only when one pane shows at a time. */
  tabs: Rect | null;
  panes: Partial<Record<PaneId, Rect>>;
  /** Beside the panes when there is room; else over them, while it is open. */
  detail: Rect | null;
  /** Between the header and the footer. */
  body: Rect;
  problem: Rect | null;
  footer: Rect;
}

/** 80x24, less the row that tmux's status line takes. */
const ALL_PANES = { width: 80, height: 23 };
const DETAIL_BESIDE = 116;

const clamp = (value: number, least: number, most: number) => Math.max(least, Math.min(most, Math.round(value)));

/** It depends on the terminal alone, never on the data, so that nothing jumps while agents work. */
export function layoutOf(
  { width, height }: Size,
  state: Pick<State, 'focus' | 'zoom' | 'detailTop'>,
  hasProblem: boolean,
): Layout {
  const row = (y: number): Rect => ({ x: 0, y, width, height: 1 });
  const isSmall = width < ALL_PANES.width || height < ALL_PANES.height;
  const tabs = isSmall || state.zoom ? row(1) : null;
  const problem = hasProblem && height >= 12 ? row(height - 2) : null;
  const y = tabs ? 2 : 1;
  const body = { x: 0, y, width, height: Math.max(2, height - y - (problem ? 2 : 1)) };
  const frame = { header: row(0), tabs, body, problem, footer: row(height - 1) };

  const isOpen = state.detailTop !== null;
  const side = width >= DETAIL_BESIDE ? clamp(width * 0.38, 44, 76) : 0;
  if (isOpen && (side === 0 || state.zoom)) return { ...frame, panes: {}, detail: body };
  const beside = (tall: number) => (side > 0 ? { x: width - side, y, width: side, height: tall } : null);
  if (state.zoom) return { ...frame, panes: { [state.focus]: body }, detail: null };
  if (isSmall)
    return { ...frame, panes: { [state.focus]: { ...body, width: width - side } }, detail: beside(body.height) };

  const bottom = clamp(body.height * 0.3, 7, 16);
  const upper = body.height - bottom;
  const inbox = clamp(upper * 0.42, 7, 14);
  const third = Math.floor(width / 3);
  const low = (x: number, wide: number) => ({ x, y: y + upper, width: wide, height: bottom });
  const panes = {
    inbox: { x: 0, y, width: width - side, height: inbox },
    tasks: { x: 0, y: y + inbox, width: width - side, height: upper - inbox },
    agents: low(0, width - 2 * third),
    messages: low(width - 2 * third, third),
    chat: low(width - third, third),
  };
  return { ...frame, panes, detail: beside(upper) };
}

export interface BoardShape {
  /** The columns that show. */
  columns: { id: ColumnId; x: number; width: number }[];
  /** The lines that a task takes: two when all fit that way. */
  card: 1 | 2;
  rows: number;
}

const EMPTY_COLUMN = 10;
const ALL_COLUMNS = 64;

export function boardShape({ width, height }: Size, lists: Pick<Lists, ColumnId>, current: ColumnId): BoardShape {
  const inner = width - 2;
  const lines = Math.max(1, height - 3);
  const card =
    2 * Math.max(...COLUMNS.map((id) => (id === 'Done' ? 0 : lists[id].length))) <= lines && lines >= 10 ? 2 : 1;
  const rows = Math.floor(lines / card);
  if (inner < ALL_COLUMNS) return { columns: [{ id: current, x: 0, width: inner }], card, rows };
  const filled = COLUMNS.filter((id) => lists[id].length > 0).length;
  const share = Math.floor((inner - EMPTY_COLUMN * (COLUMNS.length - filled)) / Math.max(1, filled));
  let x = 0;
  const columns = COLUMNS.map((id) => {
    const column = { id, x, width: lists[id].length > 0 ? share : EMPTY_COLUMN };
    x += column.width;
    return column;
  });
  return { columns, card, rows };
}
