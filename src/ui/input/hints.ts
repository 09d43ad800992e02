/** The footer's keys: what each one does to the row that is selected now. */
import type { Action, Selection } from '../../model/action.ts';
import { isRefusal } from '../../model/plan.ts';
import { plural } from '../../model/text.ts';
import { currentTab, readyEvidence, reviewed, tabsOf } from '../actions/evidence.ts';
import {
  ADDING_ACTIONS,
  labelFor,
  OWNER_ACTIONS,
  offerFor,
  otherSourcesFor,
  recommendedFor,
  STARTING_ACTION,
  usableActions,
} from '../actions/offers.ts';
import { tabName } from '../components/tab-labels.ts';
import { hasOtherDiffs } from '../pages/diff.ts';
import type { Pager } from '../state/mode.ts';
import type { Ui } from '../ui.ts';
import { stepBack } from './navigate.ts';

type Seen = Pick<Ui, 'store' | 'swarm' | 'keymap' | 'comments'>;

export interface Hint {
  key: string;
  label: string;
  /** For a hint at the right: it gives way unless this many of those at the left fit beside it. */
  yieldsTo?: number;
}

/** Both are in order of use. Those at the left are dropped from their end when the footer is short of room. */
export interface Hints {
  left: Hint[];
  right: Hint[];
}

export function hintsOf(ui: Seen): Hints {
  const { mode } = ui.store.state;
  switch (mode.type) {
    case 'browse':
      return browsingHints(ui);
    case 'pager':
      return pagerHints(ui, mode);
    case 'waiting':
      return { left: [{ key: '…', label: mode.label }], right: [{ key: 'Esc', label: 'cancel' }] };
    default:
      return { left: [], right: [] };
  }
}

const hintFor = ({ keymap }: Seen, name: string, label = name): Hint => ({ key: keymap.keyOf(name), label });
const when = (condition: unknown, ...hints: Hint[]) => (condition ? hints : []);

function pagerHints(ui: Seen, { cancel, search }: Pager): Hints {
  return {
    left: [
      { key: '↑↓', label: 'scroll' },
      { key: 'Space', label: 'page' },
      ...when(search, hintFor(ui, 'filter', 'find an action')),
    ],
    right: [...when(cancel, { key: 'Ctrl-c', label: 'cancel' }), { key: 'Esc', label: cancel ? 'hide' : 'close' }],
  };
}

function browsingHints(ui: Seen): Hints {
  const { store } = ui;
  const { detail, undoable, focus, project } = store.state;
  const { selection, layout, lists } = store;
  const actions = actionHints(ui);
  const back = stepBack(store.state);
  const tabs = tabsOf(ui);
  const tab = currentTab(ui);
  const diff = readyEvidence(ui, 'diff');
  const nextTab = tabs[(tabs.indexOf(tab) + 1) % tabs.length];
  // In an open diff or output, the keys for reading it matter more than the third action.
  const leading = detail.isOpen && tab !== 'report' ? 2 : 3;
  const hints = [
    ...when(back, hintFor(ui, 'back', back?.label)),
    ...when(store.group.length > 0 && tab !== 'report', hintFor(ui, 'next-diff', 'next agent')),
    ...when(detail.search !== '', { key: 'n/N', label: 'next, previous match' }),
    ...when(tab === 'diff' && diff && hasOtherDiffs(diff), hintFor(ui, 'next-diff', 'next diff')),
    ...reviewHints(ui),
    ...actions.slice(0, leading),
    ...when(
      tabs.length > 1,
      hintFor(ui, 'next-tab', tabName(nextTab ?? 'report', Boolean(selection?.item?.request)).toLowerCase()),
    ),
    ...readingHints(ui),
    ...actions.slice(leading),
    ...when(selection?.item?.line, hintFor(ui, 'copy-line', 'copy the message')),
    ...when(!ui.swarm.context.readOnly, hintFor(ui, STARTING_ACTION?.name ?? '', STARTING_ACTION?.label)),
    ...when(store.snapshot.sources.length === 0, hintFor(ui, 'init', 'set up')),
    ...when(undoable.length > 0, hintFor(ui, 'undo')),
    ...when(
      lists.origins.projects.length > 1,
      hintFor(ui, 'project', project === null ? 'one project' : 'next project'),
    ),
    ...when(focus === 'tasks' && !detail.isOpen, hintFor(ui, 'board', store.showsBoard ? 'table' : 'board')),
    hintFor(ui, 'filter', detail.isOpen ? 'search' : 'filter'),
  ];
  const isShadowed = (key: string) => key === 'n' && detail.search !== '';
  return {
    left: hints.filter(
      ({ key }, index) => key !== '' && !isShadowed(key) && hints.findIndex((other) => other.key === key) === index,
    ),
    right: [
      ...when(selection && !detail.isOpen && !layout.detail, { ...hintFor(ui, 'open'), yieldsTo: 3 }),
      { ...hintFor(ui, 'palette', 'more'), yieldsTo: 3 },
      { ...hintFor(ui, 'help', 'keys'), yieldsTo: selection?.item?.request ? 3 : 0 },
      { ...hintFor(ui, 'quit'), yieldsTo: 6 },
    ],
  };
}

function reviewHints(ui: Seen): Hint[] {
  const author = reviewed(ui);
  const action = OWNER_ACTIONS.find(({ sendsComments }) => sendsComments);
  if (!author || !action) return [];
  const { length } = ui.comments.on(author);
  const isInDiff = currentTab(ui) === 'diff' && readyEvidence(ui, 'diff')?.text;
  return [
    ...when(isInDiff, hintFor(ui, 'open', ui.store.state.detail.isOpen ? 'comment' : 'review')),
    ...when(length > 0, hintFor(ui, action.name, `send ${plural(length, 'comment')}`)),
  ];
}

function readingHints(ui: Seen): Hint[] {
  const { keymap, store } = ui;
  const tab = currentTab(ui);
  if (tab === 'report' || !store.layout.detail || !readyEvidence(ui, tab)?.text) return [];
  return [
    ...when(!store.state.detail.isOpen, hintFor(ui, 'open', 'full screen')),
    ...when(tab === 'diff', { key: keymap.keyOf('previous-file') + keymap.keyOf('next-file'), label: 'files' }),
    ...when(store.state.detail.isOpen, hintFor(ui, 'filter', 'search')),
    hintFor(ui, 'pager'),
  ];
}

function actionHints(ui: Seen): Hint[] {
  const { store, swarm, keymap } = ui;
  const selection = store.targets[0];
  if (!selection) {
    return otherSourcesFor(ADDING_ACTIONS, store.views, store.state.focus).map(({ action }) =>
      hintFor(ui, action.name, action.label),
    );
  }
  const recommended = store.marked.length === 0 && recommendedFor(selection);
  const hasKey = (action: Action) =>
    action === recommended || (keymap.keyOf(action.name) !== '' && !action.sendsComments);
  return usableActions(swarm, selection, hasKey).map((action) => {
    const keys = [action === recommended ? keymap.keyOf('recommended') : '', keymap.keyOf(action.name)];
    return { key: [...new Set(keys)].filter(Boolean).join('/'), label: describe(ui, action, selection) };
  });
}

/** The action's label, with how many rows it would cover or whom it would hand a task to. */
function describe({ store, swarm }: Seen, action: Action, selection: Selection): string {
  const label = labelFor(action, selection);
  if (action.target === 'source' || action.reads || action.movesOwner) return label;
  const count = store.state.marks.size || (action.target === 'item' ? store.membersOf(selection).length : 1);
  if (count > 1) return `${label} (${count})`;
  if (!action.recipient || store.size.width < (store.state.detail.isOpen ? 110 : 80)) return label;
  const offer = offerFor(swarm, action, selection);
  const agent = isRefusal(offer) ? undefined : offer.choices?.[action.recipient]?.[0]?.value;
  return agent ? `${label} to ${agent}` : label;
}
