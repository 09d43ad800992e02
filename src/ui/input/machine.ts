/**
 * The dashboard's input, as one state machine. Its states are the modes of `state/mode.ts`.
 *
 *   browse ──/──▶ filter, or search in the detail ──Enter, Esc──▶ browse
 *   browse ──:──▶ palette ──Enter──▶ as if the entry's key were pressed
 *   browse ──a key that reads──▶ waiting ──▶ pager ──Esc──▶ browse
 *   browse ──a key that writes──▶ prompt: fields ──Enter──▶ (confirm ──y──▶) working ──▶ browse, or pager
 *
 * A key does only what the screen offered when it was pressed. Four rules keep that true:
 *
 * 1. Nothing is written except by accepting a prompt, and only once all of it has been drawn (`prompt.ts`).
 * 2. Text that is typed while no box can take it is dropped to its end, with a notice (`type-ahead.ts`).
 * 3. A paste is only ever text, and the mouse only selects and scrolls.
 * 4. A result that comes late changes the mode only if the owner is still waiting for it (`actions/notices.ts`).
 */
import { reportFailure, warn } from '../actions/notices.ts';
import { OWNER_ACTIONS } from '../actions/offers.ts';
import { pressActionKey } from '../actions/start.ts';
import { afterDrawing } from '../pages/prompt-text.ts';
import { BROWSE, type Filter, type Mode, type Pager } from '../state/mode.ts';
import { characterOf, editField, insertText, type TextField } from '../state/text-field.ts';
import type { InputEvent } from '../terminal/input.ts';
import type { Ui } from '../ui.ts';
import { COMMANDS, SCROLLING } from './commands.ts';
import { pressInSearch, searchFor, stepMatch } from './detail-keys.ts';
import { useMouse } from './mouse.ts';
import { move } from './navigate.ts';
import { pressInPalette, searchPalette } from './palette.ts';
import { pasteInPrompt, pressInPrompt } from './prompt.ts';
import { dropKey, dropsAsTypeAhead, expectTypeAhead } from './type-ahead.ts';

const MATCH_STEPS: Record<string, 1 | -1> = { n: 1, N: -1 };

/** A key is one of the dashboard's own commands, or starts an action on the selection. */
function pressInBrowse(ui: Ui, key: string): void {
  const { store, keymap } = ui;
  const matchStep = store.state.detail.search !== '' && MATCH_STEPS[key];
  if (matchStep) return stepMatch(ui, matchStep);
  const command = COMMANDS.find(({ name }) => keymap.has(name, key));
  if (command) return void reportFailure(ui, () => command.run(ui));
  const actions = OWNER_ACTIONS.filter(({ name }) => keymap.has(name, key));
  if (actions.length > 0) pressActionKey(ui, actions);
}

function pressInFilter(ui: Ui, { query }: Filter, key: string): void {
  if (key === 'Enter') return ui.store.set({ mode: BROWSE });
  if (key === 'Esc' || key === 'Ctrl-c') return ui.store.set({ mode: BROWSE, filter: '' });
  if (key === 'Up' || key === 'Down') return move(ui, key === 'Up' ? -1 : 1);
  const edited = editField(query, key);
  if (edited) filterBy(ui, edited);
}

function filterBy({ store }: Ui, query: TextField): void {
  store.set({ mode: { type: 'filter', query }, filter: query.value.trim() });
}

const CLOSING_KEYS = ['Esc', 'q', 'Enter', '?'];

function pressInPager(ui: Ui, pager: Pager, key: string): void {
  if (key === 'Ctrl-c') return pager.cancel ? pager.cancel() : ui.shell.quit();
  if (CLOSING_KEYS.includes(key)) return ui.store.set({ mode: BROWSE });
  if (ui.keymap.has('filter', key) || ui.keymap.has('palette', key)) return pager.search?.();
  if (key === 'Space') return move(ui, 1, 'page');
  const scrolling = SCROLLING.find(({ name }) => ui.keymap.has(name, key));
  if (scrolling) scrolling.run(ui);
  // A `q` later in the same text would close the pager, and leave the rest to act on the panes.
  else if (characterOf(key) !== null) dropKey(ui, 'refused', key);
}

type OwnerInput = Extract<InputEvent, { type: 'key' | 'paste' | 'mouse' }>;

/** Call it whenever a frame has been sent to the terminal. */
export function frameWasDrawn({ store }: Ui): void {
  const { mode } = store.state;
  store.drawnPrompt = mode.type === 'prompt' ? afterDrawing(store.drawnPrompt, mode, store.size) : null;
}

export function handleInput(ui: Ui, event: OwnerInput): void {
  ui.store.hasHadInput = true;
  if (event.type === 'key' && event.key === 'Ctrl-z') return ui.shell.suspend();
  if (isBusy(ui.store.state.mode)) return inputWhileBusy(ui, event);
  if (event.type === 'key' && dropsAsTypeAhead(ui, event.key)) return;

  const { notice, ignored } = ui.store.state;
  if (notice || ignored !== null) ui.store.set({ notice: null, ignored: null });
  markSelectedAsSeen(ui);
  if (event.type === 'mouse') useMouse(ui, event);
  else if (event.type === 'paste') paste(ui, event.text);
  else press(ui, event.key);
}

/** A key pressed while a new item is under the cursor shows that the owner has seen it. */
function markSelectedAsSeen({ store, timeline }: Ui): void {
  const { selection, state } = store;
  if (!selection?.item || state.newItems.size === 0) return;
  timeline.markSeen(store.membersOf(selection).flatMap(({ item }) => item ?? []));
  store.set({ newItems: timeline.newItemsIn(store.snapshot.inbox) });
}

const isBusy = (mode: Mode) => mode.type === 'waiting' || (mode.type === 'prompt' && mode.stage === 'working');

function inputWhileBusy(ui: Ui, event: OwnerInput): void {
  if (event.type === 'mouse') return;
  if (event.type === 'paste') return dropKey(ui, 'busy', '…');
  if (event.key === 'Ctrl-c') return interrupt(ui);
  if (event.key === 'Esc' && ui.store.state.mode.type === 'waiting') ui.store.set({ mode: BROWSE });
  if (event.key === 'Esc' || event.key === 'Enter') ui.store.set({ typeAhead: null });
  else dropKey(ui, 'busy', event.key);
}

/** Ctrl-c cancels a change that is under way, and the dashboard then says what became of it. A second one quits. */
function interrupt({ store, work, shell }: Ui): void {
  if (store.state.mode.type === 'prompt' && work.awaited?.signal.aborted === false) work.awaited.abort();
  else shell.quit();
}

function press(ui: Ui, key: string): void {
  const { mode } = ui.store.state;
  switch (mode.type) {
    case 'browse':
      return pressInBrowse(ui, key);
    case 'filter':
      return pressInFilter(ui, mode, key);
    case 'search':
      return pressInSearch(ui, mode, key);
    case 'palette':
      return pressInPalette(ui, mode, key);
    case 'prompt':
      return pressInPrompt(ui, mode, key);
    case 'pager':
      return pressInPager(ui, mode, key);
  }
}

function paste(ui: Ui, text: string): void {
  const { mode } = ui.store.state;
  if (mode.type === 'prompt') return pasteInPrompt(ui, mode, text);
  if (mode.type === 'filter') return filterBy(ui, insertText(mode.query, text, false));
  if (mode.type === 'search') return searchFor(ui, mode, insertText(mode.query, text, false));
  if (mode.type === 'palette') return searchPalette(ui, mode, insertText(mode.query, text, false));
  // Fast typing can arrive in one burst too, and then more of it follows.
  expectTypeAhead(ui);
  warn(ui, 'Pasted text was ignored: no text box is open.');
}
