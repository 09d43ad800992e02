/**
 * Drops text that the owner types in the belief that a box is open. Without this, the letters of a note would run as
 * keys: `x` skips and `u` undoes. Once one key is dropped, so is the rest, until Enter, Esc or a pause.
 */
import type { TypeAhead } from '../state/state.ts';
import { characterOf } from '../state/text-field.ts';
import type { Ui } from '../ui.ts';

/** The pause that ends it. After a refusal it is short, because the owner may have read it and gone on. */
const PAUSE_MS: Record<TypeAhead['cause'], number> = { busy: 2000, refused: 600 };
const SHOWN_CHARS = 30;
const MOVES = ['down', 'up', 'inbox', 'tasks', 'agents', 'messages', 'chat'];

/** Call it when a key that usually opens a text box has not opened one. */
export function expectTypeAhead({ store }: Pick<Ui, 'store'>): void {
  store.set({ typeAhead: { cause: 'refused', at: store.clock() } });
}

/** Call it when the dashboard stops being busy: the owner may have paused to wait for just that. */
export function renewTypeAhead({ store }: Pick<Ui, 'store'>): void {
  const { typeAhead } = store.state;
  if (typeAhead?.cause === 'busy') store.set({ typeAhead: { ...typeAhead, at: store.clock() } });
}

export function dropKey({ store }: Ui, cause: TypeAhead['cause'], key: string): void {
  const ignored = [...(store.state.ignored ?? ''), ...(characterOf(key) ?? '')].slice(-SHOWN_CHARS).join('');
  store.set({ typeAhead: { cause, at: store.clock() }, ignored });
}

/** Says whether the key was part of such text, and so has been dealt with. */
export function dropsAsTypeAhead(ui: Ui, key: string): boolean {
  const { store, keymap } = ui;
  const { typeAhead, ignored } = store.state;
  if (!typeAhead) return false;
  const hasPaused = store.clock() - typeAhead.at >= PAUSE_MS[typeAhead.cause];
  const hasBegun = typeAhead.cause === 'busy' || ignored !== null;
  if (hasPaused || key === 'Ctrl-c' || (!hasBegun && characterOf(key) === null)) {
    store.set({ typeAhead: null });
    return false;
  }
  if (!hasBegun && MOVES.some((name) => keymap.has(name, key))) return false;
  if (key === 'Enter') store.set({ typeAhead: null });
  else if (key === 'Esc') store.set({ typeAhead: null, ignored: null });
  else dropKey(ui, typeAhead.cause, key);
  return true;
}
