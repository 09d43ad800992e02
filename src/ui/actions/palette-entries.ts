import type { Action, Selection } from '../../model/action.ts';
import { isRefusal } from '../../model/plan.ts';
import type { View } from '../../model/snapshot.ts';
import type { Command } from '../input/command.ts';
import type { PaletteEntry } from '../state/mode.ts';
import { THEMES } from '../theme.ts';
import type { Ui } from '../ui.ts';
import {
  fitsSelection,
  isForMachine,
  machinesFor,
  OWNER_ACTIONS,
  offerFor,
  optionsOf,
  whyNotFitting,
} from './offers.ts';
import { startAction, startInFolder, startOnAgent, startOnMachine, startOnSelection } from './start.ts';

/** Everything that can be done: the item's options first, and last what does not apply, with the reason. */
export function paletteEntries(ui: Ui, commands: readonly Command[]): PaletteEntry[] {
  const { store, keymap } = ui;
  const selection = store.targets[0];
  const nearestFirst = OWNER_ACTIONS.toSorted((a, b) => distanceOf(a, selection) - distanceOf(b, selection));
  // Enter takes the first entry, so that is never the one that allows a request.
  const allows = ({ settles }: Action) => Number(settles === 'allows');
  const options = selection ? optionsOf(selection).sort((a, b) => allows(a) - allows(b)) : [];
  const actions = [...new Set([...options, ...nearestFirst])].flatMap((action) => entriesOf(ui, action, selection));
  return [
    ...actions.filter(({ refusal }) => !refusal),
    ...commands
      .filter(({ group }) => group !== 'Move')
      .map(({ name, help, run }) => ({ name, help, key: keymap.keyOf(name), run: () => run(ui) })),
    ...Object.keys(THEMES).map((name) => ({
      name: `theme ${name}`,
      help: 'Use this theme for now',
      key: '',
      run: () => ui.shell.useTheme(name),
    })),
    ...actions.filter(({ refusal }) => refusal),
  ];
}

/** The selected row's own actions come first, then its source's, then other systems'. What confirms comes later. */
function distanceOf({ kinds, target, confirm }: Action, selection: Selection | undefined): number {
  const ofSystem = selection && kinds.includes(selection.view.source.kind) ? 0 : 4;
  if (target === 'folder') return ofSystem + 8;
  if (confirm) return ofSystem + 3;
  return ofSystem + (target === 'source' ? 2 : 0);
}

function entriesOf(ui: Ui, action: Action, selection: Selection | undefined): PaletteEntry[] {
  const entry = { name: action.command, help: action.help, key: ui.keymap.keyOf(action.name) };
  if (action.target === 'folder') return [{ ...entry, run: () => startInFolder(ui, action) }];
  if (isForMachine(action)) {
    const refusals = machinesFor(ui.swarm, action, selection).map((machine) => refusalOf(ui, action, machine));
    return [
      {
        ...entry,
        refusal: refusals.includes(undefined) ? undefined : refusals[0],
        run: () => startOnMachine(ui, action),
      },
    ];
  }
  const views = ui.store.views.filter(({ source }) => action.kinds.includes(source.kind));
  if (views.length === 0) return [];
  if (action.target === 'agent' && action.reads) return [{ ...entry, run: () => startOnAgent(ui, action) }];
  if (action.target !== 'source') {
    const refusal =
      selection && fitsSelection(action, selection)
        ? refusalOf(ui, action, selection)
        : whyNotFitting(action, selection);
    return [{ ...entry, refusal, run: () => startOnSelection(ui, action) }];
  }

  // An action on a whole source has an entry for each source that has it.
  const isSelected = ({ source }: View) => source.id === selection?.view.source.id;
  return views
    .toSorted((a, b) => Number(isSelected(b)) - Number(isSelected(a)))
    .map((view) => ({
      ...entry,
      name:
        views.length > 1
          ? `${action.command} (${ui.store.lists.origins.withProject(view.source.id, { source: view.source.id })})`
          : action.command,
      refusal: refusalOf(ui, action, selection && isSelected(view) ? selection : { view }),
      run: () => (isSelected(view) ? startOnSelection(ui, action) : startAction(ui, action, [{ view }])),
    }));
}

/** With several rows marked, the action may still apply to the others, so the first one's refusal does not count. */
function refusalOf({ store, swarm }: Ui, action: Action, selection: Selection): string | undefined {
  const offer = offerFor(swarm, action, selection);
  return isRefusal(offer) && store.state.marks.size < 2 ? offer.refusal : undefined;
}
