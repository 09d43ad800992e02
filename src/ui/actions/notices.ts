import { messageOf, SwarmError } from '../../model/errors.ts';
import type { Tone } from '../text/line.ts';
import type { Ui } from '../ui.ts';

const SHOWN_MS = 8000;

/** Shows a message in the footer's place until the next key. Unless it is an error, it also goes after a while. */
export function notify({ store }: Pick<Ui, 'store'>, text: string, tone: Tone = 'good'): void {
  const notice = { text, tone };
  store.set({ notice });
  if (tone !== 'bad') setTimeout(() => store.state.notice === notice && store.set({ notice: null }), SHOWN_MS).unref();
}

export const warn = (ui: Pick<Ui, 'store'>, text: string): void => notify(ui, text, 'warn');

/** A refusal is a warning. Anything else that was thrown is an error. */
export function notifyOfError(ui: Pick<Ui, 'store'>, error: unknown): void {
  notify(ui, messageOf(error), error instanceof SwarmError && error.code !== 'failed' ? 'warn' : 'bad');
}

/** Runs a command, and shows what it throws instead of letting the dashboard crash. */
export async function reportFailure(ui: Pick<Ui, 'store'>, command: () => unknown): Promise<void> {
  try {
    await command();
  } catch (error) {
    notifyOfError(ui, error);
  }
}
