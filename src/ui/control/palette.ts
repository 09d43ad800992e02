import fuzzysort from 'fuzzysort';
import type { Palette, PaletteEntry } from '../state/state.ts';
import { editField, type TextField, textField } from '../state/text-field.ts';
import { complain } from './notices.ts';
import type { Ui } from './ui.ts';

export function showPalette({ store }: Ui, title: string, entries: PaletteEntry[]): void {
  store.set({ overlay: { type: 'palette', title, entries, matches: entries, query: textField(), index: 0 } });
}

/** A name that is spelt out wins. Else a match in the name beats one in the help, and what applies now comes first. */
export function searchPalette({ store }: Ui, palette: Palette, query: TextField): void {
  const typed = query.value.trim();
  const found = fuzzysort.go(query.value, palette.entries, {
    keys: ['name', 'help'],
    limit: 0,
    threshold: 0.2,
    scoreFn: (result) =>
      result.obj.name.startsWith(typed) && typed.includes(' ')
        ? 1
        : Math.max(result[0]?.score ?? 0, result.score * 0.6) * (result.obj.refusal ? 0.9 : 0.99),
  });
  const matches = typed === '' ? palette.entries : found.map(({ obj }) => obj);
  store.set({ overlay: { ...palette, query, matches, index: 0 } });
}

export function pressInPalette(ui: Ui, palette: Palette, key: string): void {
  const { matches, index } = palette;
  const step = { Down: 1, Tab: 1, 'Ctrl-n': 1, Up: -1, 'Shift-Tab': -1, 'Ctrl-p': -1 }[key];
  if (step)
    return ui.store.set({
      overlay: { ...palette, index: (index + step + matches.length) % Math.max(1, matches.length) },
    });
  if (key === 'Esc' || key === 'Ctrl-c' || key === 'Enter') ui.store.set({ overlay: null });
  const chosen = key === 'Enter' ? matches[index] : undefined;
  if (chosen) return chosen.refusal ? complain(ui, chosen.refusal) : chosen.run();
  const query = editField(palette.query, key);
  if (query) searchPalette(ui, palette, query);
}
