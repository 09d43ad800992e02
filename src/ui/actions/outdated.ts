import type { Action } from '../../model/action.ts';
import { revisionOf } from '../../model/fingerprint.ts';
import { selectionOf, targetOf } from '../../model/selection.ts';
import type { Subject } from '../../model/snapshot.ts';
import type { Target } from '../state/mode.ts';
import type { Ui } from '../ui.ts';
import { offerFor } from './offers.ts';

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
  const before = targetOf(action, selection);
  const view = store.views.find(({ source }) => source.id === selection.view.source.id);
  if (!before) return false;
  const lists = { item: store.snapshot.inbox, task: view?.tasks, agent: view?.agents, message: view?.messages };
  const now = (lists[before.is] as readonly Subject[] | undefined)?.find(({ ref }) => ref === before.ref);
  if (!view || !now || revisionOf(now) !== revisionOf(before)) return true;
  // An offer's hidden inputs record what the owner saw, such as the request that an agent had open.
  const offer = offerFor(swarm, action, { ...selection, ...selectionOf(view, now), item: selection.item });
  const hidden = action.inputs.filter((input) => input.hidden);
  return 'refusal' in offer || hidden.some(({ name }) => String(offer.preset?.[name]) !== String(preset[name]));
}
