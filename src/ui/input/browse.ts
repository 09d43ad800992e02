import { reportFailure } from '../actions/notices.ts';
import { OWNER_ACTIONS } from '../actions/offers.ts';
import { pressActionKey } from '../actions/start.ts';
import type { Ui } from '../ui.ts';
import { COMMANDS } from './commands.ts';
import { stepMatch } from './detail-keys.ts';

const MATCH_STEPS: Record<string, 1 | -1> = { n: 1, N: -1 };

/** A key is one of the dashboard's own commands, or starts an action on the selection. */
export function pressInBrowse(ui: Ui, key: string): void {
  const { store, keymap } = ui;
  const matchStep = store.state.detail.search !== '' && MATCH_STEPS[key];
  if (matchStep) return stepMatch(ui, matchStep);
  const command = COMMANDS.find(({ name }) => keymap.has(name, key));
  if (command) return void reportFailure(ui, () => command.run(ui));
  const actions = OWNER_ACTIONS.filter(({ name }) => keymap.has(name, key));
  if (actions.length > 0) pressActionKey(ui, actions);
}
