import type { Action } from '../../model/action.ts';
import { isRefusal } from '../../model/plan.ts';
import type { Target } from '../state/mode.ts';
import type { Ui } from '../ui.ts';
import { aimAt, compareBasis } from './catalogue.ts';

const WARNING = 'This has changed since you opened the prompt. Press Esc and look again.';

/** Says so in an open prompt as soon as its target changes. It is `perform` that refuses the action. */
export function warnIfOutdated(ui: Ui): void {
  const { mode } = ui.store.state;
  if (mode.type !== 'prompt' || mode.stage === 'working' || mode.operation.type !== 'action') return;
  const { action, targets } = mode.operation;
  const [target, another] = targets;
  if (!target || another || action.reads) return;
  const isOutdated = hasChanged(ui, action, target);
  if (isOutdated !== (mode.error === WARNING)) ui.store.set({ mode: { ...mode, error: isOutdated ? WARNING : null } });
}

function hasChanged({ store, swarm }: Ui, action: Action, { selection, preset }: Target): boolean {
  const view = store.views.find(({ source }) => source.id === selection.view.source.id);
  return !view || isRefusal(compareBasis(swarm, action, aimAt(action, selection, preset), view));
}
