import { reportFailure } from '../actions/notices.ts';
import { OWNER_ACTIONS } from '../actions/offers.ts';
import { pressActionKey } from '../actions/start.ts';
import type { Ui } from '../ui.ts';
import { COMMANDS } from './commands.ts';

/** A key is one of the dashboard's own commands, or starts an action on the selection. */
export function pressInBrowse(ui: Ui, key: string): void {
  const command = COMMANDS.find(({ name }) => ui.keymap.has(name, key));
  if (command) return void reportFailure(ui, () => command.run(ui));
  const actions = OWNER_ACTIONS.filter(({ name }) => ui.keymap.has(name, key));
  if (actions.length > 0) pressActionKey(ui, actions);
}
