import fuzzysort from 'fuzzysort';
import { reportFailure, warn } from '../actions/notices.ts';
import { BROWSE, type Palette, type PaletteEntry } from '../state/mode.ts';
import { editField, type TextField, textField } from '../state/text-field.ts';
import type { Ui } from '../ui.ts';
import { expectTypeAhead } from './type-ahead.ts';

const STEPS: Record<string, number> = { Down: 1, Tab: 1, 'Ctrl-n': 1, Up: -1, 'Shift-Tab': -1, 'Ctrl-p': -1 };

export function showPalette({ store }: Ui, title: string, entries: PaletteEntry[]): void {
  store.set({ mode: { type: 'palette', title, entries, matches: entries, query: textField(), index: 0 } });
}

export function pressInPalette(ui: Ui, palette: Palette, key: string): void {
  const { matches, index } = palette;
  const step = STEPS[key];
  if (step) {
    return ui.store.set({ mode: { ...palette, index: (index + step + matches.length) % Math.max(1, matches.length) } });
  }
  if (key === 'Esc' || key === 'Ctrl-c') return ui.store.set({ mode: BROWSE });
  if (key === 'Enter') return choose(ui, matches[index]);
  const query = editField(palette.query, key);
  if (query) searchPalette(ui, palette, query);
}

function choose(ui: Ui, entry: PaletteEntry | undefined): void {
  ui.store.set({ mode: BROWSE });
  if (entry && !entry.refusal) return void reportFailure(ui, entry.run);
  expectTypeAhead(ui);
  warn(ui, entry?.refusal ?? 'No action has that name.');
}

/** A name that is spelt out wins. Otherwise a match in the name beats one in the help, and what applies comes first. */
export function searchPalette({ store }: Ui, palette: Palette, query: TextField): void {
  const typed = query.value.trim();
  const found = fuzzysort.go(query.value, palette.entries, {
    keys: ['name', 'help'],
    limit: 0,
    threshold: 0.2,
    scoreFn(result) {
      if (result.obj.name.startsWith(typed) && typed.includes(' ')) return 1;
      return Math.max(result[0]?.score ?? 0, result.score * 0.6) * (result.obj.refusal ? 0.9 : 0.99);
    },
  });
  const matches = typed === '' ? palette.entries : found.map(({ obj }) => obj);
  store.set({ mode: { ...palette, query, matches, index: 0 } });
}
