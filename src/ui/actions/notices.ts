/** What the footer tells the user: news, warnings, errors, and that something is being waited for. */
import { messageOf, SwarmError } from '../../model/errors.ts';
import { isRefusal } from '../../model/plan.ts';
import { renewTypeAhead } from '../input/type-ahead.ts';
import { BROWSE, type Target, type Waiting } from '../state/mode.ts';
import type { Tone } from '../text/line.ts';
import type { Ui } from '../ui.ts';
import { aimAt, compareBasis } from './catalogue.ts';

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

const WARNING = 'This has changed since you opened the prompt. Press Esc and look again.';

/** Says so in an open prompt as soon as its target changes. It is `perform` that refuses the action. */
export function warnIfOutdated({ store, swarm }: Ui): void {
  const { mode } = store.state;
  if (mode.type !== 'prompt' || mode.stage === 'working' || mode.operation.type !== 'action') return;
  const { action, targets } = mode.operation;
  const hasChanged = ({ selection, preset }: Target) => {
    const { id } = selection.view.source;
    const view = store.views.find(({ source }) => source.id === id) ?? swarm.view(id);
    return !view || isRefusal(compareBasis(swarm, action, aimAt(action, selection, preset), view));
  };
  // A batch goes on without the members that have changed, and names them afterwards.
  const isOutdated = !action.reads && targets.length > 0 && targets.every(hasChanged);
  if (isOutdated !== (mode.error === WARNING)) store.set({ mode: { ...mode, error: isOutdated ? WARNING : null } });
}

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
