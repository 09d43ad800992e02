import { renewTypeAhead } from '../input/type-ahead.ts';
import { BROWSE, type Waiting } from '../state/mode.ts';
import type { Ui } from '../ui.ts';

/**
 * Holds the keyboard in the `waiting` mode until `load` ends, and then calls `show`. If the owner has given up with
 * Esc by then, the result is dropped: it must not replace whatever they are doing now.
 */
export async function waitFor<T>(ui: Ui, label: string, load: () => Promise<T>, show: (result: T) => void) {
  const { store } = ui;
  const waiting: Waiting = { type: 'waiting', label };
  const stopWaiting = () => {
    if (store.state.mode !== waiting) return false;
    store.set({ mode: BROWSE });
    renewTypeAhead(ui);
    return true;
  };
  store.set({ mode: waiting });
  try {
    const result = await load();
    if (stopWaiting()) show(result);
  } finally {
    stopWaiting();
  }
}
