import { BROWSE, type Pager } from '../state/mode.ts';
import { characterOf } from '../state/text-field.ts';
import type { Ui } from '../ui.ts';
import { SCROLLING } from './commands.ts';
import { move } from './navigate.ts';
import { dropKey } from './type-ahead.ts';

const CLOSING_KEYS = ['Esc', 'q', 'Enter', '?'];

export function pressInPager(ui: Ui, pager: Pager, key: string): void {
  if (key === 'Ctrl-c') return pager.cancel ? pager.cancel() : ui.shell.quit();
  if (CLOSING_KEYS.includes(key)) return ui.store.set({ mode: BROWSE });
  if (ui.keymap.has('filter', key) || ui.keymap.has('palette', key)) return pager.search?.();
  if (key === 'Space') return move(ui, 1, 'page');
  const scrolling = SCROLLING.find(({ name }) => ui.keymap.has(name, key));
  if (scrolling) scrolling.run(ui);
  // A `q` later in the same text would close the pager, and leave the rest to act on the panes.
  else if (characterOf(key) !== null) dropKey(ui, 'refused', key);
}
