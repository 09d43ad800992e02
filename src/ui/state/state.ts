import type { Tone } from '../text/line.ts';
import { BROWSE, type LoadedEvidence, type Mode } from './mode.ts';

export const PANES = ['inbox', 'tasks', 'agents', 'messages', 'chat'] as const;
export type PaneId = (typeof PANES)[number];
export const PANE_TITLES: Record<PaneId, string> = {
  inbox: 'Inbox',
  tasks: 'Tasks',
  agents: 'Agents',
  messages: 'BBS',
  chat: 'Chat',
};

/** The number key that focuses a pane. */
export const paneNumber = (pane: PaneId): number => PANES.indexOf(pane) + 1;

export const COLUMNS = ['Open', 'Active', 'Blocked', 'Done'] as const;
export type ColumnId = (typeof COLUMNS)[number];

/** Each pane has a list with its own cursor, and so has each column of the task board. */
export type ListId = PaneId | ColumnId;

/** The cursor is on the row named `ref`. `index` only says where to go when that row is gone. */
export interface Cursor {
  ref: string | null;
  index: number;
  top: number;
}

export const EVIDENCE_TABS = ['diff', 'turns', 'output', 'history'] as const;
export type EvidenceTab = (typeof EVIDENCE_TABS)[number];
export type DetailTab = 'report' | EvidenceTab;

/** Whether a tab grows at its end, and so opens there and is read again while it shows. */
export const followsEnd = (tab: DetailTab): boolean => tab === 'output' || tab === 'turns';

export interface DetailState {
  /** The tab that the owner chose. It stays as the cursor moves, and the report shows where a row lacks it. */
  tab: DetailTab;
  /** Whether the detail has the keys. */
  isOpen: boolean;
  /** The first line that shows. `null` is the tab's own start, which for an agent's output is its end. */
  top: number | null;
  /** The line of a diff that the cursor was moved to. With `null`, the cursor is at the top. */
  line: number | null;
  search: string;
  /** Which diff to show, where the work has several attempts or cannot be tied to the row with certainty. */
  pick: string | null;
  /** For a row of several identical requests, the position of the one whose diff, output and history show. */
  member: number;
}

/** What a reading action gave for one tab. `subject` names what it was read for. */
export type Evidence = LoadedEvidence | { subject: string; status: 'failed'; message: string };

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
  mode: Mode;
  focus: PaneId;
  cursors: Partial<Record<ListId, Cursor>>;
  /** The marked rows of the focused pane. */
  marks: ReadonlySet<string>;
  filter: string;
  /** The project that every pane is narrowed to. */
  project: string | null;
  /** The project at which the owner began to go through them all. */
  firstProject: string | null;
  zoom: boolean;
  /** `auto` is the table, or the board in a pane that is wide enough for whole titles in four columns. */
  taskView: 'auto' | 'table' | 'board';
  /** The board's column that has the cursor. */
  column: ColumnId;
  detail: DetailState;
  evidence: Partial<Record<EvidenceTab, Evidence>>;
  /** The inbox items that came since the owner last looked. */
  newItems: ReadonlySet<string>;
  notice: Notice | null;
  typeAhead: TypeAhead | null;
  /** The text that was dropped since the last key that counted; `null` if no key was. */
  ignored: string | null;
  /** The step of a long action that is under way. */
  running: string | null;
  /** The journal's entries for the last thing done here, if it can be undone: several, when rows were marked. */
  undoable: readonly string[];
  /** The entry whose undo was last refused. The next undo offers the one before it. */
  refusedUndo: string | null;
  /** When someone else last replaced the item under the cursor, by the store's clock. */
  replacedAt: number | null;
}

export const INITIAL_STATE: State = {
  mode: BROWSE,
  focus: 'inbox',
  cursors: {},
  marks: new Set(),
  filter: '',
  project: null,
  firstProject: null,
  zoom: false,
  taskView: 'auto',
  column: 'Open',
  detail: { tab: 'report', isOpen: false, top: null, line: null, search: '', pick: null, member: 0 },
  evidence: {},
  newItems: new Set(),
  notice: null,
  typeAhead: null,
  ignored: null,
  running: null,
  undoable: [],
  refusedUndo: null,
  replacedAt: null,
};
