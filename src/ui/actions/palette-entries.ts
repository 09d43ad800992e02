import type { Action } from '../../model/action.ts';
import type { Command } from '../input/command.ts';
import type { PaletteEntry } from '../state/mode.ts';
import { THEMES } from '../theme.ts';
import type { Ui } from '../ui.ts';
import { fits, OWNER_ACTIONS, offerFor, optionsOf, whyNotFitting } from './offers.ts';
import { startAction, startInFolder, startOnAgent, startOnSelection } from './start.ts';

/** Everything that can be done: the item's options first, and what does not apply last, with the reason. */
export function paletteEntries(ui: Ui, commands: readonly Command[]): PaletteEntry[] {
  const { store, swarm, keymap } = ui;
  const selection = store.marked[0] ?? store.selection;
  const entriesOf = (action: Action): PaletteEntry[] => {
    const entry = { name: action.command, help: action.help, key: keymap.keyOf(action.name) };
    if (action.target === 'folder') return [{ ...entry, run: () => startInFolder(ui, action) }];
    const views = store.views.filter(({ source }) => action.kinds.includes(source.kind));
    const refusalOf = (offer: ReturnType<typeof offerFor>) =>
      'refusal' in offer && store.marked.length < 2 ? offer.refusal : undefined;
    if (action.target === 'agent' && action.reads)
      return views.length > 0 ? [{ ...entry, run: () => startOnAgent(ui, action) }] : [];
    if (action.target !== 'source') {
      const refusal =
        selection && fits(action, selection)
          ? refusalOf(offerFor(swarm, action, selection))
          : whyNotFitting(action, selection);
      return views.length > 0 ? [{ ...entry, refusal, run: () => startOnSelection(ui, action) }] : [];
    }
    const isSelected = (id: string) => id === selection?.view.source.id;
    return views
      .toSorted((a, b) => Number(isSelected(b.source.id)) - Number(isSelected(a.source.id)))
      .map((view) => {
        const own = selection && isSelected(view.source.id);
        return {
          ...entry,
          name: views.length > 1 ? `${action.command} (${view.source.id})` : action.command,
          refusal: refusalOf(offerFor(swarm, action, own ? selection : { view })),
          run: () => (own ? startOnSelection(ui, action) : startAction(ui, action, [{ view }])),
        };
      });
  };
  const distance = ({ kinds, target, confirm }: Action) =>
    (selection && kinds.includes(selection.view.source.kind) ? 0 : 2) +
    (target === 'folder' ? 4 : confirm || target === 'source' ? 1 : 0);
  const nearestFirst = OWNER_ACTIONS.toSorted(
    (a, b) => distance(a) - distance(b) || Number(!!a.confirm) - Number(!!b.confirm),
  );
  const actions = [...new Set([...(selection ? optionsOf(selection) : []), ...nearestFirst])].flatMap(entriesOf);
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
