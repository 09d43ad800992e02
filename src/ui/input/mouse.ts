/** The mouse selects and scrolls. It never decides anything. */
import { collapsedLabels, detailTabLabels, labelAt, paneTabLabels } from '../components/tab-labels.ts';
import { currentDetail } from '../pages/current-detail.ts';
import { boardColumns } from '../state/board.ts';
import { contains, type Rect } from '../state/geometry.ts';
import { PANES, type PaneId } from '../state/state.ts';
import type { InputEvent } from '../terminal/input.ts';
import type { Ui } from '../ui.ts';
import { openDetail, showTab } from './detail-keys.ts';
import { focus, focusColumn, move, select } from './navigate.ts';

type MouseEvent = Extract<InputEvent, { type: 'mouse' }>;

const WHEEL_LINES = 3;
const WHEEL = { click: 0, 'wheel-up': -1, 'wheel-down': 1 };

export function useMouse(ui: Ui, event: MouseEvent): void {
  const { layout, state, size, snapshot } = ui.store;
  const { x, y } = event;
  const wheel = WHEEL[event.action];
  if (state.mode.type === 'pager' || state.mode.type === 'prompt') return move(ui, wheel * WHEEL_LINES);
  if (state.mode.type !== 'browse') return;
  if (contains(layout.detail, x, y)) return useOnDetail(ui, layout.detail, event);
  const pane = PANES.find((id) => contains(layout.panes[id], x, y));
  if (pane) return useOnPane(ui, pane, event);
  if (wheel !== 0) return;

  const { tabs, collapsed } = layout;
  const onTab = contains(tabs, x, y) && labelAt(paneTabLabels(size.width), x);
  const onCollapsed =
    collapsed?.rect.y === y && labelAt(collapsedLabels(collapsed.panes, snapshot, collapsed.rect.width), x);
  const named = onTab || onCollapsed;
  if (named) focus(ui, named);
}

function useOnDetail(ui: Ui, rect: Rect, { action, x, y }: MouseEvent): void {
  const detail = currentDetail(ui, rect);
  const isOnTabs = action === 'click' && y === rect.y + 1 && detail && detail.tabs.length > 1;
  const tab = isOnTabs && labelAt(detailTabLabels(detail), x - rect.x - 1);
  if (tab) return showTab(ui, tab);
  if (action === 'click' && detail && detail.cursor !== null) {
    return ui.store.setDetail({ top: detail.top, line: detail.top + y - rect.y - 2 });
  }
  openDetail(ui);
  if (action !== 'click') move(ui, WHEEL[action] * WHEEL_LINES);
}

function useOnPane(ui: Ui, pane: PaneId, { action, x, y }: MouseEvent): void {
  const { store } = ui;
  const rect = store.layout.panes[pane] ?? store.layout.body;
  const columns = pane === 'tasks' && store.showsBoard ? boardColumns(rect.width, store.lists, store.state.column) : [];
  const column = columns.findLast((each) => each.x <= x - rect.x - 1);
  // The row is found first, because a pane grows when it gets the focus.
  const { items, top, rows } = store.list(column?.id ?? pane);
  const offset = Math.floor((y - rect.y - (column ? 2 : 1)) / store.rowHeightOf(pane));
  const clicked = offset >= 0 && offset < rows ? items[top + offset] : undefined;
  const wasSelected = store.state.focus === pane && clicked?.ref === store.row?.ref;

  focus(ui, pane);
  if (column && items.length > 0) focusColumn(ui, column.id);
  if (action !== 'click') return move(ui, WHEEL[action]);
  if (!clicked) return;
  select(ui, top + offset);
  if (wasSelected) openDetail(ui);
}
