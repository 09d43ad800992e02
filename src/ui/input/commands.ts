/** What the dashboard itself can do, beside the sources' actions. Help, the palette and the docs derive from this. */

import { loadJournal } from '../../swarm/index.ts';
import { copyLine, copyReference } from '../actions/copy.ts';
import { openInEditor, openInPager, runSetup } from '../actions/external-programs.ts';
import { notify, waitFor, warn } from '../actions/notices.ts';
import { OWNER_ACTIONS, usableActions } from '../actions/offers.ts';
import { paletteEntries } from '../actions/palette-entries.ts';
import { showPage } from '../actions/show-text.ts';
import { startRecommended } from '../actions/start.ts';
import { startUndo } from '../actions/undo.ts';
import { graphPage } from '../pages/graph.ts';
import { helpPage } from '../pages/help.ts';
import { logPage, problemsPage } from '../pages/log-and-problems.ts';
import { shortId } from '../pages/report.ts';
import { timelinePage } from '../pages/timeline.ts';
import { PANE_TITLES, PANES } from '../state/state.ts';
import { textField } from '../state/text-field.ts';
import type { Ui } from '../ui.ts';
import type { Command } from './command.ts';
import { nextDiff, openOrComment, startSearch, stepFile, stepTab } from './detail-keys.ts';
import { focus, focusNext, goBack, move, moveSideways, nextProject, toggleAllMarks, toggleMark } from './navigate.ts';
import { showPalette } from './palette.ts';

const inGroup =
  (group: Command['group']) =>
  (name: string, keys: string[], help: string, run: Command['run']): Command => ({ group, name, keys, help, run });
const [moving, acting, looking, program] = [inGroup('Move'), inGroup('Act'), inGroup('Look'), inGroup('Program')];

/** These also work in a pager. */
export const SCROLLING: readonly Command[] = [
  moving('down', ['j', 'Down'], 'Down a line', (ui) => move(ui, 1)),
  moving('up', ['k', 'Up'], 'Up a line', (ui) => move(ui, -1)),
  moving('page-down', ['PageDown', 'Ctrl-d'], 'Down a page', (ui) => move(ui, 1, 'page')),
  moving('page-up', ['PageUp', 'Ctrl-u'], 'Up a page', (ui) => move(ui, -1, 'page')),
  moving('top', ['g', 'Home'], 'To the top', (ui) => move(ui, Number.NEGATIVE_INFINITY)),
  moving('bottom', ['G', 'End'], 'To the bottom', (ui) => move(ui, Number.POSITIVE_INFINITY)),
];

export const COMMANDS: readonly Command[] = [
  acting('recommended', ['a'], "Take the inbox item's recommended option, or answer its request", startRecommended),
  acting('palette', [':'], 'Search every action', openPalette),
  acting('mark', ['Space'], 'Mark a row, to act on several at once', toggleMark),
  acting('mark-all', ['*'], 'Mark every row of the pane, or unmark them', toggleAllMarks),
  acting('undo', ['u'], 'Take back your last change', startUndo),
  acting('edit', ['e'], "Open the item's file in $EDITOR", openInEditor),
  acting('init', ['i'], 'Set this project up, so that its agents can work together', runSetup),
  acting('copy', ['Ctrl-y'], "Copy the item's reference", copyReference),
  acting('copy-line', ['Y'], 'Copy the message that an agent was not given', copyLine),

  looking(
    'open',
    ['Enter'],
    "Open the detail, to scroll and search it. In an agent's diff, comment on a line.",
    openOrComment,
  ),
  looking('back', ['Esc'], 'Go back: from the detail, the marks, the filter, the project, the zoom', goBack),
  looking('next-tab', [']'], "Show the detail's next tab", (ui) => stepTab(ui, 1)),
  looking('previous-tab', ['['], "Show the detail's previous tab", (ui) => stepTab(ui, -1)),
  looking('next-file', ['}'], "Go to the diff's next file", (ui) => stepFile(ui, 1)),
  looking('previous-file', ['{'], "Go to the diff's previous file", (ui) => stepFile(ui, -1)),
  looking('next-diff', ['.'], 'Show the next attempt or likely diff, or the next agent of a shared request', nextDiff),
  looking('pager', ['|'], "Read the detail's tab in your own pager", openInPager),
  looking('filter', ['/'], 'Filter the panes, or search the open detail', startFilter),
  looking('project', ['@'], "Show only the selected row's project, then the next one", nextProject),
  looking('board', ['b'], 'Switch the tasks between a table and a board', toggleBoard),
  looking('zoom', ['z'], 'Give the pane the whole screen', ({ store }) => store.set({ zoom: !store.state.zoom })),
  looking('graph', ['v'], "Show a task's dependencies, and what a skip would free", showGraph),
  looking('timeline', ['T'], 'Show progress, and what changed while you were away', showTimeline),
  looking('problems', ['!'], 'List the problems and the sources', (ui) =>
    showPage(ui, 'Problems', (width) => problemsPage(ui.store, width)),
  ),
  looking('log', [], 'Show who changed what through swarmtop', showLog),
  looking('output', ['o'], 'Show the output of the last gate, train or deploy, or what a batch left out', (ui) =>
    ui.work.showOutput ? ui.work.showOutput() : warn(ui, 'Nothing has run yet.'),
  ),

  ...PANES.map((pane, index) =>
    moving(pane, [String(index + 1)], `Focus ${PANE_TITLES[pane]}`, (ui) => focus(ui, pane)),
  ),
  moving('next-pane', ['Tab'], 'Next pane', (ui) => focusNext(ui, 1)),
  moving('previous-pane', ['Shift-Tab'], 'Previous pane', (ui) => focusNext(ui, -1)),
  moving('left', ['h', 'Left'], 'Left a column or a pane', (ui) => moveSideways(ui, -1)),
  moving('right', ['l', 'Right'], 'Right a column or a pane', (ui) => moveSideways(ui, 1)),
  ...SCROLLING,

  program('help', ['?'], 'Show the keys', showKeys),
  program('mouse', [], 'Switch the mouse off or on', (ui) =>
    notify(ui, `The mouse is ${ui.shell.toggleMouse() ? 'on' : 'off'}.`),
  ),
  program('redraw', ['Ctrl-l'], 'Read every file, forge and machine again, and redraw', refresh),
  program('quit', ['q', 'Ctrl-c'], 'Quit', ({ shell }) => shell.quit()),
];

function startFilter(ui: Ui): void {
  const { detail, filter } = ui.store.state;
  if (detail.isOpen) startSearch(ui);
  else ui.store.set({ mode: { type: 'filter', query: textField(filter) } });
}

function toggleBoard(ui: Ui): void {
  focus(ui, 'tasks');
  ui.store.set({ taskView: ui.store.showsBoard ? 'table' : 'board' });
}

function showKeys(ui: Ui): void {
  const { swarm, store, keymap } = ui;
  const selection = store.targets[0];
  const here = usableActions(swarm, selection);
  const kinds = store.snapshot.sources.map(({ kind }) => kind);
  const others = OWNER_ACTIONS.filter(
    (action) => !here.includes(action) && (kinds.length === 0 || kinds.some((kind) => action.kinds.includes(kind))),
  );
  const content = (width: number) => helpPage({ commands: COMMANDS, keymap, selection, here, others }, width);
  store.set({ mode: { type: 'pager', title: 'Keys', content, top: 0, search: () => openPalette(ui) } });
}

function openPalette(ui: Ui): void {
  showPalette(ui, 'Do what?', paletteEntries(ui, COMMANDS));
}

function showLog(ui: Ui): Promise<void> {
  const readLog = async () => (await loadJournal()).auditTrail(ui.swarm);
  return waitFor(ui, 'Reading the log', readLog, (entries) => showPage(ui, 'Log', (width) => logPage(entries, width)));
}

function refresh({ shell, swarm, evidence }: Ui): void {
  evidence.cancel();
  swarm.refresh();
  shell.redraw();
}

function showGraph(ui: Ui): void {
  const task = ui.store.selection?.task;
  if (!task) return warn(ui, 'The graph needs a task to be selected.');
  showPage(ui, `Around ${shortId(task.id)}`, (width) =>
    graphPage(task.id, ui.store.views.find(({ source }) => source.id === task.source)?.tasks ?? [], width),
  );
}

function showTimeline(ui: Ui): void {
  const { timeline, store } = ui;
  const { unseen } = timeline;
  timeline.unseen = new Set();
  showPage(ui, 'Timeline', (width) => timelinePage(store, timeline.events, unseen, width));
}
