import type { Action, Choice, Input, Inputs, Selection } from '../../model/action.ts';
import type { Line, Tone } from '../text/line.ts';
import type { TextField } from './text-field.ts';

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

export type Field = { input: Input } & (
  | { kind: 'text'; text: TextField }
  | { kind: 'choice'; choices: Choice[]; index: number }
);

/** One selection that an action is about to be done to. */
export interface Aim {
  selection: Selection;
  preset: Inputs;
}

export interface Prompt {
  type: 'prompt';
  title: string;
  effect: string;
  fields: Field[];
  field: number;
  /** `confirm` waits for `y`. */
  stage: 'fields' | 'confirm' | 'working';
  error: string | null;
  deed: { type: 'action'; action: Action; aims: Aim[] } | { type: 'undo'; entries: readonly string[] };
}

export interface PaletteEntry {
  name: string;
  help: string;
  key: string;
  /** It does not apply now, and this is why. */
  refusal?: string;
  run(): void;
}

export interface Palette {
  type: 'palette';
  title: string;
  query: TextField;
  entries: PaletteEntry[];
  matches: PaletteEntry[];
  index: number;
}

export interface Pager {
  type: 'pager';
  title: string;
  /** Called again when the swarm or the width changes. */
  content(width: number): Line[];
  /** `end` stays at the end as more comes. */
  top: number | 'end';
  /** Fetches the page before this one. */
  earlier?: () => void;
  /** What `/` does here, if anything. */
  search?: () => void;
  /** Set while it shows a program that is still running. */
  cancel?: () => void;
}

export type Overlay = Prompt | Palette | Pager | { type: 'filter'; query: TextField };

export interface Notice {
  text: string;
  tone: Tone;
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
  overlay: Overlay | null;
  notice: Notice | null;
  /** The last lines of the selected agent's tmux pane. */
  tail: { agent: string; text: string } | null;
  /** The step of a long action that is under way. */
  running: string | null;
  /** The journal's entries for the last thing done here, if it can be undone: several, when rows were marked. */
  undoable: readonly string[];
  /** The entry whose undo was last refused. The next undo offers the one before it. */
  refusedUndo: string | null;
  /** When the selected item last went from under the cursor by someone else's doing. */
  slidAt: number;
}

export const INITIAL_STATE: State = {
  focus: 'inbox',
  column: 'Open',
  cursors: {},
  marks: new Set(),
  filter: '',
  zoom: false,
  detailTop: null,
  overlay: null,
  notice: null,
  tail: null,
  running: null,
  undoable: [],
  refusedUndo: null,
  slidAt: 0,
};
