import type { Tone } from '../text/line.ts';
import { BROWSE, type Mode } from './mode.ts';

export const PANES = ['inbox', 'tasks', 'agents', 'messages', 'chat'] as const;
export type PaneId = (typeof PANES)[number];
export const PANE_NAMES: Record<PaneId, string> = {
  inbox: 'Inbox',
  tasks: 'Tasks',
  agents: 'Agents',
  messages: 'BBS',
  chat: 'Chat',
};

export const COLUMNS = ['Open', 'Active', 'Stuck', 'Done'] as const;
export type ColumnId = (typeof COLUMNS)[number];

/** Each column of the board scrolls by itself. */
export type ListId = Exclude<PaneId, 'tasks'> | ColumnId;

/** The cursor is on `ref`. `index` only says where to go when that is gone. */
export interface Cursor {
  ref: string | null;
  index: number;
  top: number;
}

export interface Notice {
  text: string;
  tone: Tone;
}

/** The owner is typing text that no box is there to take. `input/type-ahead.ts` drops it. */
export interface TypeAhead {
  /** `busy`: it began while an action ran. `refused`: it follows a key that did not open its box. */
  cause: 'busy' | 'refused';
  /** When the last key was dropped, by the store's clock. */
  at: number;
}

export interface State {
  focus: PaneId;
  column: ColumnId;
  cursors: Partial<Record<ListId, Cursor>>;
  /** Of the focused pane only. */
  marks: ReadonlySet<string>;
  filter: string;
  zoom: boolean;
  /** The detail has the keys, and is scrolled this far; `null` when a pane has them. */
  detailTop: number | null;
  mode: Mode;
  typeAhead: TypeAhead | null;
  /** The text that was dropped since the last key that counted; `null` if no key was. */
  ignored: string | null;
  notice: Notice | null;
  /** The last lines of the selected agent's tmux pane. */
  tail: { agent: string; text: string } | null;
  /** The step of a long action that is under way. */
  running: string | null;
  /** The journal's entries for the last thing done here, if it can be undone: several, when rows were marked. */
  undoable: readonly string[];
  /** The entry whose undo was last refused. The next undo offers the one before it. */
  refusedUndo: string | null;
  /** When someone else last took the selected item from under the cursor, by the store's clock. */
  replacedAt: number | null;
}

export const INITIAL_STATE: State = {
  focus: 'inbox',
  column: 'Open',
  cursors: {},
  marks: new Set(),
  filter: '',
  zoom: false,
  detailTop: null,
  mode: BROWSE,
  typeAhead: null,
  ignored: null,
  notice: null,
  tail: null,
  running: null,
  undoable: [],
  refusedUndo: null,
  replacedAt: null,
};
