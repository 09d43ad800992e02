import { messageOf } from '../../model/errors.ts';
import type { Pager } from '../state/state.ts';
import { editField, insertText, type TextField } from '../state/text-field.ts';
import type { InputEvent } from '../terminal/input.ts';
import { pressActionKey } from './begin.ts';
import { COMMANDS, SCROLLING } from './commands.ts';
import { useMouse } from './mouse.ts';
import { move } from './navigate.ts';
import { complain, notify } from './notices.ts';
import { OWNER_ACTIONS } from './offers.ts';
import { pressInPalette, searchPalette } from './palette.ts';
import { pasteInPrompt, pressInPrompt } from './prompt-keys.ts';
import type { Ui } from './ui.ts';

/** Hands a key, a paste or a click to whatever has the keys now. */
export function dispatch(ui: Ui, event: InputEvent): void {
  if (ui.store.state.notice) ui.store.set({ notice: null });
  if (event.type === 'mouse') useMouse(ui, event);
  else if (event.type === 'paste') paste(ui, event.text);
  else if (event.type === 'key') press(ui, event.key);
}

function press(ui: Ui, key: string): void {
  const { overlay } = ui.store.state;
  if (key === 'Ctrl-z') return ui.shell.suspend();
  if (overlay?.type === 'prompt' && overlay.stage === 'working' && key === 'Ctrl-c') return ui.shell.quit();
  if (overlay?.type === 'prompt') return pressInPrompt(ui, overlay, key);
  if (overlay?.type === 'palette') return pressInPalette(ui, overlay, key);
  if (overlay?.type === 'pager') return pressInPager(ui, overlay, key);
  if (overlay?.type === 'filter') return pressInFilter(ui, overlay.query, key);

  const command = COMMANDS.find(({ name }) => ui.keymap.has(name, key));
  if (command) return void Promise.resolve(command.run(ui)).catch((error) => notify(ui, messageOf(error), 'bad'));
  const actions = OWNER_ACTIONS.filter(({ name }) => ui.keymap.has(name, key));
  if (actions.length > 0) pressActionKey(ui, actions);
}

function paste(ui: Ui, text: string): void {
  const { overlay } = ui.store.state;
  if (overlay?.type === 'prompt') pasteInPrompt(ui, overlay, text);
  else if (overlay?.type === 'palette') searchPalette(ui, overlay, insertText(overlay.query, text, false));
  else if (overlay?.type === 'filter') filterBy(ui, insertText(overlay.query, text, false));
  else complain(ui, 'Pasted text was ignored: no text box is open.');
}

function pressInPager(ui: Ui, pager: Pager, key: string): void {
  if (key === 'Ctrl-c') return pager.cancel ? pager.cancel() : ui.shell.quit();
  if (['Esc', 'q', 'Enter', '?'].includes(key)) return ui.store.set({ overlay: null });
  if (ui.keymap.has('filter', key) || ui.keymap.has('palette', key)) return pager.search?.();
  if (key === 'Space') return move(ui, 1, 'page');
  SCROLLING.find(({ name }) => ui.keymap.has(name, key))?.run(ui);
}

function pressInFilter(ui: Ui, query: TextField, key: string): void {
  if (key === 'Enter') return ui.store.set({ overlay: null });
  if (key === 'Esc' || key === 'Ctrl-c') return ui.store.set({ overlay: null, filter: '' });
  if (key === 'Up' || key === 'Down') return move(ui, key === 'Up' ? -1 : 1);
  const edited = editField(query, key);
  if (edited) filterBy(ui, edited);
}

const filterBy = ({ store }: Ui, query: TextField) =>
  store.set({ overlay: { type: 'filter', query }, filter: query.value.trim() });
