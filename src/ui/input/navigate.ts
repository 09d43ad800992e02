/** Moving the cursor, the focus and whatever scrolls. Nothing here acts on the swarm. */
import { memoizeLast } from '../../model/memoize.ts';
import { currentDetail, type Detail, PANE_MARGINS } from '../pages/current-detail.ts';
import { linesDrawn, promptText } from '../pages/prompt-text.ts';
import { clamp } from '../state/geometry.ts';
import type { Pager, Prompt } from '../state/mode.ts';
import { COLUMNS, type ColumnId, followsEnd, PANES, type PaneId, type State } from '../state/state.ts';
import type { Store } from '../state/store.ts';
import { type Viewport, viewportOf } from '../text/document.ts';
import type { Ui } from '../ui.ts';

const pagerLines = memoizeLast((content: Pager['content'], width: number, _snapshot: unknown) => content(width));

export function pagerViewport({ layout, snapshot }: Store, { content, top }: Pager): Viewport {
  const { width, height } = layout.body;
  return viewportOf(pagerLines(content, Math.max(4, width - PANE_MARGINS), snapshot), height - 2, top);
}

type Unit = 'line' | 'page';

const linesIn = (amount: number, unit: Unit, rows: number) => amount * (unit === 'page' ? Math.max(1, rows - 1) : 1);

function scrolled({ document, rows, top }: Viewport, amount: number, unit: Unit) {
  const last = Math.max(0, document.length - rows);
  const next = clamp(top + linesIn(amount, unit, rows), 0, last);
  return { top: next, isAtEnd: next === last && amount > 0 };
}

/** Moves by lines or pages. An infinite amount goes to an end. */
export function move(ui: Ui, amount: number, unit: Unit = 'line'): void {
  const { store } = ui;
  const { mode, detail } = store.state;
  if (mode.type === 'prompt') return scrollPrompt(store, mode, amount, unit);
  if (mode.type === 'pager') {
    const { top, isAtEnd } = scrolled(pagerViewport(store, mode), amount, unit);
    store.set({ mode: { ...mode, top: isAtEnd ? 'end' : top } });
    return top === 0 && amount < 0 ? mode.loadEarlier?.() : undefined;
  }
  const shown = detail.isOpen && store.layout.detail && currentDetail(ui, store.layout.detail);
  if (shown) return moveInDetail(store, shown, amount, unit);
  const { items, index, rows } = store.list(store.listId);
  select(ui, clamp(index + linesIn(amount, unit, rows), 0, items.length - 1));
}

function scrollPrompt(store: Store, prompt: Prompt, amount: number, unit: Unit): void {
  const { body } = promptText(prompt, store.size);
  // Keys that come faster than frames must not scroll past lines which were never drawn.
  const unseen = linesDrawn(store.drawnPrompt, prompt, body.document);
  const most = Number.isFinite(amount) && body.top <= unseen ? unseen : body.document.length;
  store.set({ mode: { ...prompt, top: Math.min(most, scrolled(body, amount, unit).top) } });
}

function moveInDetail(store: Store, detail: Detail, amount: number, unit: Unit): void {
  const { cursor, rows, document, tab } = detail;
  const { top, isAtEnd } = scrolled(detail, amount, unit);
  if (cursor === null) return store.setDetail({ top: isAtEnd && followsEnd(tab) ? null : top });
  const line = clamp(cursor + linesIn(amount, unit, rows), 0, document.length - 1);
  store.setDetail({ line, top: clamp(unit === 'page' ? top : detail.top, line - rows + 1, line) });
}

export function select({ store }: Ui, index: number): void {
  const { listId, state } = store;
  const { items, top } = store.list(listId);
  const cursor = { ref: items[index]?.ref ?? null, index, top };
  store.set({ cursors: { ...state.cursors, [listId]: cursor }, replacedAt: null });
}

export function focus({ store }: Ui, pane: PaneId): void {
  const { marks, focus: before, detail } = store.state;
  const kept = pane === before ? marks : new Set<string>();
  store.set({ focus: pane, detail: { ...detail, isOpen: false }, replacedAt: null, marks: kept });
}

export function focusNext(ui: Ui, step: number): void {
  focus(ui, PANES[(PANES.indexOf(ui.store.state.focus) + step + PANES.length) % PANES.length] ?? 'inbox');
}

export function focusColumn({ store }: Ui, column: ColumnId): void {
  store.set({ column, replacedAt: null });
}

/** Moves across the board's columns, and from its edges on to the next pane. */
export function moveSideways(ui: Ui, step: 1 | -1): void {
  const { store } = ui;
  const { focus: pane, column, detail } = store.state;
  if (detail.isOpen) return step < 0 ? store.setDetail({ isOpen: false }) : undefined;
  const filled = COLUMNS.filter((id) => store.lists[id].length > 0);
  const next = pane === 'tasks' && store.showsBoard ? filled[filled.indexOf(column) + step] : undefined;
  if (next) focusColumn(ui, next);
  else focusNext(ui, step);
}

export function toggleMark(ui: Ui): void {
  const { row, state } = ui.store;
  if (state.detail.isOpen) return move(ui, 1, 'page');
  if (!row) return;
  const marks = new Set(state.marks);
  if (!marks.delete(row.ref)) marks.add(row.ref);
  ui.store.set({ marks });
  move(ui, 1);
}

/** Marks every row of the list that has the cursor, or unmarks them if all are marked. Later rows are not marked. */
export function toggleAllMarks({ store }: Ui): void {
  const { marks, detail } = store.state;
  if (detail.isOpen) return;
  const refs = store.lists[store.listId].map(({ ref }) => ref);
  store.set({ marks: new Set(refs.every((ref) => marks.has(ref)) ? [] : refs) });
}

/** Narrows to the selected row's project, then goes through the others, and ends with all of them again. */
export function nextProject({ store }: Ui): void {
  const { origins } = store.lists;
  const { project } = store.state;
  const { projects } = origins;
  const own = store.row && origins.projectOf(store.row);
  const first = project === null ? (own ?? projects[0] ?? null) : store.state.firstProject;
  const following = projects[(projects.indexOf(project ?? '') + 1) % projects.length] ?? null;
  const next = following === first || !projects.includes(first ?? '') ? null : following;
  store.set({ project: project === null ? first : next, firstProject: first, marks: new Set(), replacedAt: null });
}

/** The one step back that Esc would take now, with its words for the footer. */
export function stepBack({
  detail,
  marks,
  filter,
  project,
  zoom,
}: State): { label: string; patch: Partial<State> } | null {
  if (detail.search !== '') return { label: 'end search', patch: { detail: { ...detail, search: '' } } };
  if (detail.isOpen) return { label: 'back', patch: { detail: { ...detail, isOpen: false } } };
  if (marks.size > 0) return { label: `unmark ${marks.size}`, patch: { marks: new Set() } };
  if (filter !== '') return { label: 'clear filter', patch: { filter: '' } };
  if (project !== null) return { label: 'all projects', patch: { project: null } };
  return zoom ? { label: 'all panes', patch: { zoom: false } } : null;
}

export const goBack = ({ store }: Ui): void => store.set(stepBack(store.state)?.patch ?? {});
