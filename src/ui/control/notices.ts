import type { Tone } from '../text/line.ts';
import type { Ui } from './ui.ts';

const SHOWN_MS = 8000;

/** In the footer's place, until the next key or for a few seconds. */
export function notify({ store }: Pick<Ui, 'store'>, text: string, tone: Tone = 'good'): void {
  const notice = { text, tone };
  store.set({ notice });
  if (tone !== 'bad') setTimeout(() => store.state.notice === notice && store.set({ notice: null }), SHOWN_MS).unref();
}

export const complain = (ui: Pick<Ui, 'store'>, text: string): void => notify(ui, text, 'warn');
