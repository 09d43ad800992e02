import type { ActionChannel, ActionRequest, Actor, Outcome } from '../model/action.ts';
import type { BatchResult, Swarm } from '../swarm/index.ts';
import type { RunningActions } from './actions/running-actions.ts';
import type { Keymap } from './input/keymap.ts';
import type { Comments } from './state/comments.ts';
import type { Store } from './state/store.ts';
import type { Timeline } from './state/timeline.ts';

/** What the input handlers may ask of the terminal and the process. */
export interface Shell {
  /** Writes an escape sequence that draws nothing, such as the one for the clipboard. */
  send(sequence: string): void;
  /** Gives the terminal to another program until `work` is done. */
  lend<T>(work: () => Promise<T>): Promise<T>;
  suspend(): void;
  redraw(): void;
  toggleMouse(): boolean;
  useTheme(name: string): void;
  quit(): void;
}

/** The only calls through which the dashboard changes anything. The command line makes the same ones. */
export interface Backend {
  perform(request: Omit<ActionRequest, 'actor'>, channel: ActionChannel): Promise<Outcome>;
  /** Makes one change, which one undo takes back, for all the requests that go to one source. */
  performBatch(requests: Omit<ActionRequest, 'actor'>[], channel: ActionChannel): Promise<BatchResult>;
  /** Takes back the journal entry with this id. */
  undo(entry: string, channel: ActionChannel): Promise<Outcome>;
}

/** Everything that an input handler works with. The state itself is in the store. */
export interface Ui {
  store: Store;
  swarm: Swarm;
  backend: Backend;
  actor: Actor;
  /** With `--dry-run`, every action only shows its diff. */
  dryRun: boolean;
  /** Words that the header always shows. */
  banner?: string;
  keymap: Keymap;
  timeline: Timeline;
  comments: Comments;
  work: RunningActions;
  shell: Shell;
  evidence: { cancel(): void };
}
