import { tabSpans } from '../panes/Tabs.tsx';
import type { Rect } from '../state/layout.ts';
import { PANES } from '../state/state.ts';
import type { InputEvent } from '../terminal/input.ts';
import type { Ui } from '../ui.ts';
import { focus, move, select } from './navigate.ts';

const WHEEL_LINES = 3;

/** The mouse selects and scrolls. It never decides anything. */
export function useMouse(ui: Ui, { action, x, y }: Extract<InputEvent, { type: 'mouse' }>): void {
  const { store } = ui;
  const { layout, state } = store;
  const isOver = (rect: Rect | null | undefined): rect is Rect =>
    !!rect && x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
  const direction = action === 'wheel-up' ? -1 : 1;

  if (state.mode.type !== 'browse')
    return state.mode.type === 'pager' && action !== 'click' ? move(ui, direction * WHEEL_LINES) : undefined;
  if (isOver(layout.detail)) {
    store.set({ detailTop: state.detailTop ?? 0 });
    return action === 'click' ? undefined : move(ui, direction * WHEEL_LINES);
  }
  if (isOver(layout.tabs) && action === 'click') {
    const tab = tabSpans(state.focus, store.size.width).findLast(({ start }) => start <= x);
    return tab && focus(ui, tab.pane);
  }
  const pane = PANES.find((id) => isOver(layout.panes[id]));
  const rect = pane && layout.panes[pane];
  if (!pane || !rect) return;

  const before = store.row;
  focus(ui, pane);
  const column = pane === 'tasks' ? store.board.columns.findLast((each) => each.x <= x - rect.x - 1) : undefined;
  if (column && store.lists[column.id].length === 0) return;
  if (column) store.set({ column: column.id });
  if (action !== 'click') return move(ui, direction);

  const { items, top, rows } = store.list(store.listId);
  const offset = column ? Math.floor((y - rect.y - 2) / store.board.card) : y - rect.y - 1;
  if (offset < 0 || offset >= rows || top + offset >= items.length) return;
  select(ui, top + offset);
  if (store.row === before && state.detailTop === null) store.set({ detailTop: 0 });
}
