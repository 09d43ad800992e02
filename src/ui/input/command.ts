import type { Ui } from '../ui.ts';

/** Something that the dashboard itself does, as opposed to an action of a source. */
export interface Command {
  group: 'Move' | 'Act' | 'Look' | 'Program';
  name: string;
  keys: readonly string[];
  help: string;
  run(ui: Ui): unknown;
}
