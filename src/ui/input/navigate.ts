import { COLUMNS, PANES, type PaneId } from '../state/state.ts';
import type { Ui } from '../ui.ts';

/** Lines, pages, or `Infinity` lines for an end. */
export function move(ui: Ui, amount: number, unit: 'line' | 'page' = 'line'): void {
  const { store } = ui;
  const { mode, detailTop } = store.state;
  const shift = (from: number, rows: number, most: number) =>
    Math.max(0, Math.min(most, from + amount * (unit === 'page' ? Math.max(1, rows - 1) : 1)));
  if (mode.type !== 'pager' && mode.type !== 'prompt' && detailTop === null) {
    const { items, index, rows } = store.list(store.listId);
    return select(ui, shift(index, rows, items.length - 1));
  }
  const { lines, rows } = ui.scrolled();
  const last = Math.max(0, lines.length - rows);
  if (mode.type === 'prompt') return store.set({ mode: { ...mode, top: shift(Math.min(last, mode.top), rows, last) } });
  if (mode.type !== 'pager') return store.set({ detailTop: shift(Math.min(last, detailTop ?? 0), rows, last) });
  const top = shift(mode.top === 'end' ? last : Math.min(last, mode.top), rows, last);
  store.set({ mode: { ...mode, top: top === last && amount > 0 ? 'end' : top } });
  if (top === 0 && amount < 0) mode.loadEarlier?.();
}

export function select({ store }: Ui, index: number): void {
  const { listId, state } = store;
  const { items, top } = store.list(listId);
  store.set({
    cursors: { ...state.cursors, [listId]: { ref: items[index]?.ref ?? null, index, top } },
    replacedAt: null,
  });
}

export function focus({ store }: Ui, pane: PaneId): void {
  const { marks, focus: before } = store.state;
  store.set({ focus: pane, detailTop: null, replacedAt: null, marks: pane === before ? marks : new Set() });
}

export function focusNext(ui: Ui, step: number): void {
  focus(ui, PANES[(PANES.indexOf(ui.store.state.focus) + step + PANES.length) % PANES.length] ?? 'inbox');
}

/** Across the board's columns, and from its edges on to the next pane. */
export function moveSideways(ui: Ui, step: 1 | -1): void {
  const { store } = ui;
  const { focus: pane, column, detailTop } = store.state;
  if (detailTop !== null) return step < 0 ? store.set({ detailTop: null }) : undefined;
  const filled = COLUMNS.filter((id) => store.lists[id].length > 0);
  const next = pane === 'tasks' ? filled[filled.indexOf(column) + step] : undefined;
  if (next) store.set({ column: next, replacedAt: null });
  else focusNext(ui, step);
}

export function toggleMark(ui: Ui): void {
  const { row, state } = ui.store;
  if (!row || state.detailTop !== null) return;
  const marks = new Set(state.marks);
  if (!marks.delete(row.ref)) marks.add(row.ref);
  ui.store.set({ marks });
  move(ui, 1);
}

/** One step back at a time. */
export function goBack({ store }: Ui): void {
  const { detailTop, marks, filter } = store.state;
  if (detailTop !== null) store.set({ detailTop: null });
  else if (marks.size > 0) store.set({ marks: new Set() });
  else store.set(filter === '' ? { zoom: false } : { filter: '' });
}
