import { BROWSE, type Filter } from '../state/mode.ts';
import { editField, type TextField } from '../state/text-field.ts';
import type { Ui } from '../ui.ts';
import { move } from './navigate.ts';

export function pressInFilter(ui: Ui, { query }: Filter, key: string): void {
  if (key === 'Enter') return ui.store.set({ mode: BROWSE });
  if (key === 'Esc' || key === 'Ctrl-c') return ui.store.set({ mode: BROWSE, filter: '' });
  if (key === 'Up' || key === 'Down') return move(ui, key === 'Up' ? -1 : 1);
  const edited = editField(query, key);
  if (edited) filterBy(ui, edited);
}

export function filterBy({ store }: Ui, query: TextField): void {
  store.set({ mode: { type: 'filter', query }, filter: query.value.trim() });
}
