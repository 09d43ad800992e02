import { isRefusal } from '../../model/plan.ts';
import type { Target } from '../state/mode.ts';
import type { Ui } from '../ui.ts';
import { aimAt, compareBasis } from './catalogue.ts';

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
