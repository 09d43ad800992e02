import { labelFor, OWNER_ACTIONS, optionsOf, otherSourcesFor, usableActions } from '../actions/offers.ts';
import type { Ui } from '../ui.ts';

export type Hint = readonly [key: string, label: string];

/** The keys that apply now, most useful first. `pinned` ones stay when the footer is short of room. */
export function hintsOf({ store, swarm, keymap }: Pick<Ui, 'store' | 'swarm' | 'keymap'>): {
  hints: Hint[];
  pinned: Hint[];
} {
  const { mode, detailTop, marks, filter, zoom, focus } = store.state;
  const hint = (name: string, label = name): Hint => [keymap.keyOf(name), label];
  if (mode.type === 'pager') {
    const closing: Hint[] = mode.cancel
      ? [
          ['Ctrl-c', 'cancel'],
          ['Esc', 'hide'],
        ]
      : [['Esc', 'close']];
    return {
      hints: [['↑↓', 'scroll'], ['Space', 'page'], ...(mode.search ? [hint('filter', 'find an action')] : [])],
      pinned: closing,
    };
  }
  if (mode.type === 'palette')
    return {
      hints: [['↑↓', 'choose']],
      pinned: [
        ['Enter', 'do it'],
        ['Esc', 'close'],
      ],
    };
  if (mode.type === 'waiting') return { hints: [['…', mode.label]], pinned: [['Esc', 'cancel']] };
  if (mode.type !== 'browse') return { hints: [], pinned: [] };

  const selection = store.marked[0] ?? store.selection;
  const options = selection ? optionsOf(selection) : [];
  const actions = usableActions(swarm, selection);
  const creating = selection
    ? []
    : otherSourcesFor(
        OWNER_ACTIONS.filter(({ key }) => key === 'n'),
        store.sourceViews,
        focus,
      ).slice(0, 1);
  const hints = [
    ...(detailTop !== null || marks.size > 0 || filter !== '' || zoom
      ? [hint('back', marks.size > 0 && detailTop === null ? `unmark ${marks.size}` : 'back')]
      : []),
    ...[...actions, ...creating.map(({ action }) => action)].map((action) =>
      action === options[0]
        ? ([
            [keymap.keyOf('recommended'), keymap.keyOf(action.name)].filter(Boolean).join('/'),
            labelFor(action, selection),
          ] as const)
        : hint(action.name, labelFor(action, selection)),
    ),
    ...(selection?.item?.line ? [hint('copy-line', 'copy line')] : []),
    ...(store.state.undoable.length > 0 ? [hint('undo')] : []),
    hint('filter'),
  ];
  const opening = selection && !store.layout.detail ? [hint('open')] : [];
  const unique = hints.filter(([key], index) => key !== '' && hints.findIndex(([other]) => other === key) === index);
  return { hints: unique, pinned: [...opening, hint('palette', 'more'), hint('help', 'keys'), hint('quit')] };
}
