/** The detail's own keys: its tabs, the files of a diff, and searching. */
import { currentTab, readyEvidence, tabsOf } from '../actions/evidence.ts';
import { warn } from '../actions/notices.ts';
import { commentOnLine } from '../actions/review.ts';
import { currentDetail, type Detail } from '../pages/current-detail.ts';
import { BROWSE, type Search } from '../state/mode.ts';
import type { DetailTab } from '../state/state.ts';
import { editField, type TextField, textField } from '../state/text-field.ts';
import type { Ui } from '../ui.ts';

const shownDetail = (ui: Ui): Detail | null => ui.store.layout.detail && currentDetail(ui, ui.store.layout.detail);

/** Opens the detail. In an open diff that has a cursor, it comments on that line. */
export function openOrComment(ui: Ui): void {
  const detail = ui.store.state.detail.isOpen ? shownDetail(ui) : null;
  if (detail && detail.cursor !== null) commentOnLine(ui, detail);
  else openDetail(ui);
}

export function openDetail({ store }: Ui): void {
  if (store.selection) store.setDetail({ isOpen: true });
}

/** A detail of fewer lines is too small to read a diff in. */
const READABLE_HEIGHT = 14;

/** Where there is little room for the detail beside the panes, choosing a tab opens it. */
export function showTab({ store }: Ui, tab: DetailTab, opens = false): void {
  const isCramped = (store.layout.detail?.height ?? 0) < READABLE_HEIGHT;
  store.setDetail({ tab, top: null, search: '', isOpen: opens || store.state.detail.isOpen || isCramped });
}

export function stepTab(ui: Ui, step: 1 | -1): void {
  const tabs = tabsOf(ui);
  if (tabs.length === 1) return warn(ui, 'This row has no other tab.');
  showTab(ui, tabs[(tabs.indexOf(currentTab(ui)) + step + tabs.length) % tabs.length] ?? 'report');
}

export function stepFile(ui: Ui, step: 1 | -1): void {
  const detail = shownDetail(ui);
  const starts = detail?.document.files?.map(({ start }) => start);
  if (!detail || !starts)
    return warn(ui, `Only a diff has files. ${ui.keymap.keyOf('next-tab')} goes to the next tab.`);
  const top =
    step > 0 ? starts.find((start) => start > detail.top) : (starts.findLast((start) => start < detail.top) ?? 0);
  if (top !== undefined) ui.store.setDetail({ top });
  if (step > 0 && shownDetail(ui)?.top === detail.top) warn(ui, 'The last file is in view.');
}

/** Shows the next agent of several that ask the same, or else the next of the diffs that could be this row's. */
export function nextDiff(ui: Ui): void {
  const { group, state } = ui.store;
  if (group.length > 0) return ui.store.setDetail({ member: state.detail.member + 1, top: null });
  const { choices = [], shown } = readyEvidence(ui, 'diff') ?? {};
  const next = choices[(choices.findIndex(({ value }) => value === shown) + 1) % choices.length];
  if (!next || currentTab(ui) !== 'diff') return warn(ui, 'No other diff is on offer here.');
  ui.store.setDetail({ pick: next.value, top: null });
}

/** Goes to the next or the previous line that matches, and round at the ends. */
export function stepMatch(ui: Ui, step: 1 | -1): void {
  const detail = shownDetail(ui);
  if (!detail) return;
  const { matches } = detail;
  const from = ui.store.state.detail.top ?? detail.top;
  const top =
    step > 0
      ? (matches.find((line) => line > from) ?? matches[0])
      : (matches.findLast((line) => line < from) ?? matches.at(-1));
  if (top !== undefined) ui.store.setDetail({ top });
}

export function startSearch(ui: Ui): void {
  ui.store.set({ mode: { type: 'search', query: textField(), from: shownDetail(ui)?.top ?? 0 } });
}

export function pressInSearch(ui: Ui, search: Search, key: string): void {
  const { store } = ui;
  if (key === 'Enter') return store.set({ mode: BROWSE });
  if (key === 'Esc' || key === 'Ctrl-c') {
    return store.set({ mode: BROWSE, detail: { ...store.state.detail, search: '', top: search.from } });
  }
  const edited = editField(search.query, key);
  if (edited) searchFor(ui, search, edited);
}

export function searchFor(ui: Ui, search: Search, query: TextField): void {
  const { store } = ui;
  store.set({ mode: { ...search, query }, detail: { ...store.state.detail, search: query.value } });
  const matches = shownDetail(ui)?.matches ?? [];
  store.setDetail({ top: matches.find((line) => line >= search.from) ?? matches[0] ?? search.from });
}
