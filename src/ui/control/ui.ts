import type { Actor } from '../../model/action.ts';
import type { Swarm } from '../../swarm/swarm.ts';
import type { Store } from '../state/store.ts';
import type { Timeline } from '../state/timeline.ts';
import type { Line } from '../text/line.ts';
import type { Keymap } from './keymap.ts';
import type { Work } from './work.ts';

/** What the controls may ask of the program around them. */
export interface Shell {
  copy(text: string): void;
  /** Gives the terminal to another program until `work` is done. */
  lend(work: () => Promise<void>): Promise<void>;
  suspend(): void;
  redraw(): void;
  toggleMouse(): boolean;
  useTheme(name: string): void;
  quit(): void;
}

/** The collaborators of a control. It holds no state of its own; that is the store's. */
export interface Ui {
  store: Store;
  swarm: Swarm;
  actor: Actor;
  /** Every action only shows its diff. */
  dryRun: boolean;
  keymap: Keymap;
  timeline: Timeline;
  work: Work;
  shell: Shell;
  /** All the lines of whatever scrolls now: the pager, else the detail. */
  scrolled(): { lines: readonly Line[]; rows: number };
}
