import type { Selection } from '../../model/action.ts';
import { memoizeLast } from '../../model/memoize.ts';
import { selectionOf } from '../../model/selection.ts';
import type { InboxItem, Snapshot, Subject, View } from '../../model/snapshot.ts';
import { sameName } from '../../model/text.ts';
import type { Document } from '../text/document.ts';
import { BOARD_MIN_WIDTH } from './board.ts';
import { type ListView, placeCursor, TOP_CURSOR } from './cursor.ts';
import type { Size } from './geometry.ts';
import { type Layout, type LayoutNeeds, layoutOf } from './layout.ts';
import { type ChatRow, type Lists, listsOf, nameWidthOf } from './lists.ts';
import { COLUMNS, type DetailState, INITIAL_STATE, type ListId, PANES, type PaneId, type State } from './state.ts';

export type Row = Subject | ChatRow;

/** How much of a prompt has been in frames that were sent to the terminal. */
export interface DrawnPrompt {
  id: symbol;
  /** Its text as it was laid out, and how many of its lines have been drawn, from the first and with none missed. */
  document: Document;
  lines: number;
}

const LISTS: readonly ListId[] = [...PANES, ...COLUMNS];

/** The dashboard's state, the snapshot that it shows, and what follows from the two. */
export class Store {
  state: State = INITIAL_STATE;
  drawnPrompt: DrawnPrompt | null = null;
  hasHadInput = false;
  /** These three are worked out again after every change. */
  lists!: Lists;
  layout!: Layout;
  showsBoard = false;
  private readonly rememberLists = memoizeLast(listsOf);
  private readonly rememberNameWidth = memoizeLast(nameWidthOf);
  private readonly rememberSelection = memoizeLast(selectionOfRow);
  private readonly rememberMember = memoizeLast(selectionOfRow);
  private readonly rememberViews = new Map(
    LISTS.map((id) => [
      id,
      memoizeLast((items: readonly Row[], index: number, top: number, rows: number) => ({ items, index, top, rows })),
    ]),
  );

  constructor(
    public snapshot: Snapshot,
    public views: readonly View[],
    public size: Size,
    /** When the snapshot was taken. The ages on the screen move with it. */
    public now: number,
    private readonly onChange: () => void,
    /** Milliseconds for the time between keys. Unlike the time of day, it is never set back. */
    readonly clock: () => number = () => performance.now(),
  ) {
    this.derive();
  }

  set(patch: Partial<State>): void {
    const before = this.row?.ref;
    this.state = { ...this.state, ...patch };
    this.derive();
    if (this.row?.ref !== before) this.rewindDetail();
    this.onChange();
  }

  resize(size: Size): void {
    if (size.width !== this.size.width || size.height !== this.size.height) this.size = size;
    this.set({});
  }

  setDetail(patch: Partial<DetailState>): void {
    const { detail } = this.state;
    this.set({ detail: { ...detail, line: 'top' in patch ? null : detail.line, ...patch } });
  }

  /** Takes a new snapshot. The cursor stays on its item, and it is noted if that has gone or asks something else. */
  show(snapshot: Snapshot, views: readonly View[], now: number): void {
    const before = this.selectedSubject();
    const { sources } = this.snapshot;
    const restsOnTop = !this.hasHadInput && this.state.cursors.inbox?.index === 0;
    Object.assign(this, { snapshot, views, now });
    this.derive();
    if (restsOnTop) this.followLateItem(sources);
    if (before !== null && this.selectedSubject() !== before) {
      this.rewindDetail();
      this.set({ replacedAt: this.clock(), detail: { ...this.state.detail, isOpen: false } });
    } else this.onChange();
  }

  /** The list that has the cursor. */
  get listId(): ListId {
    return this.state.focus === 'tasks' && this.showsBoard ? this.state.column : this.state.focus;
  }

  list<Id extends ListId>(id: Id): ListView<Lists[Id][number]> {
    const { index, top } = this.state.cursors[id] ?? TOP_CURSOR;
    return this.rememberViews.get(id)?.(this.lists[id], index, top, this.rowsOf(id)) as ListView<Lists[Id][number]>;
  }

  get row(): Row | undefined {
    return this.lists[this.listId][this.state.cursors[this.listId]?.index ?? 0];
  }

  get selection(): Selection | undefined {
    return this.rememberSelection(this.row, this.views);
  }

  /** The marked rows of the focused pane, of those that the filter lets through. */
  get marked(): Selection[] {
    const { marks, focus } = this.state;
    if (marks.size === 0) return [];
    const rows: readonly Row[] = this.lists[focus];
    return rows.flatMap((row) => (marks.has(row.ref) ? (selectionOfRow(row, this.views) ?? []) : []));
  }

  /** What an action's key is for: the marked rows, or else the selected one. */
  get targets(): Selection[] {
    const { marked, selection } = this;
    return marked.length === 0 && selection ? [selection] : marked;
  }

  /** Every item that a selected inbox row stands for: one, or several identical requests. */
  membersOf(selection: Selection): Selection[] {
    const group = this.state.focus === 'inbox' && selection.item && this.lists.groups.get(selection.item.ref);
    return group ? group.flatMap((item) => selectionOfRow(item, this.views) ?? []) : [selection];
  }

  /** The identical requests that the selected row stands for; none for any other row. */
  get group(): readonly InboxItem[] {
    return (this.state.focus === 'inbox' && this.lists.groups.get(this.row?.ref ?? '')) || [];
  }

  /** Whose diff, output and history the detail shows: the selection, or one member of its group. */
  get inspected(): Selection | undefined {
    const member = this.group[this.state.detail.member % this.group.length];
    return member ? this.rememberMember(member, this.views) : this.selection;
  }

  private selectedSubject(): string | null {
    return this.row ? JSON.stringify([this.row.ref, this.selection?.item?.request]) : null;
  }

  /** A request or a question opens on its first tab, so that it is never answered unseen. */
  private rewindDetail(): void {
    const { detail } = this.state;
    const item = this.selection?.item;
    const tab = item?.request || item?.subjectType === 'message' ? 'report' : detail.tab;
    this.state = {
      ...this.state,
      detail: { ...detail, tab, top: null, line: null, search: '', pick: null, member: 0 },
    };
  }

  /** Running agents, forges and other machines are read after the first frame, and may have the item that ranks first. */
  private followLateItem(sourcesBefore: Snapshot['sources']): void {
    const [first] = this.lists.inbox;
    if (!first || !(first.request || !sourcesBefore.some(({ id }) => id === first.source))) return;
    this.state = { ...this.state, cursors: { ...this.state.cursors, inbox: { ...TOP_CURSOR, ref: first.ref } } };
  }

  /** How many lines each row of a list takes. */
  rowHeightOf(id: ListId): number {
    return this.layout.hasTallRows && (id === 'inbox' || id === 'agents') ? 2 : 1;
  }

  private rowsOf(id: ListId): number {
    const { panes, body } = this.layout;
    const pane = PANES.find((each) => each === id);
    // A column of the board has a heading as well as the pane's borders.
    return Math.max(1, Math.floor(((panes[pane ?? 'tasks'] ?? body).height - (pane ? 2 : 3)) / this.rowHeightOf(id)));
  }

  private derive(): void {
    const { filter, project, taskView, zoom, focus } = this.state;
    const selectedTask = this.state.cursors[this.showsBoard ? this.state.column : 'tasks']?.ref ?? null;
    this.lists = this.rememberLists(this.snapshot, filter, project);
    const hasRoomForBoard = zoom && focus === 'tasks' && this.size.width >= BOARD_MIN_WIDTH;
    this.showsBoard = taskView === 'auto' ? hasRoomForBoard : taskView === 'board';
    this.followTask(selectedTask);
    this.layout = layoutOf(this.size, this.layoutNeeds());
    const place = (id: ListId) => {
      const cursor = this.state.cursors[id];
      // A list that is at its top and not in use stays there, so that what is new in it shows.
      const isResting = id !== this.listId && cursor?.index === 0;
      return [id, placeCursor(this.lists[id], this.rowsOf(id), isResting ? TOP_CURSOR : cursor)];
    };
    this.state = { ...this.state, cursors: Object.fromEntries(LISTS.map(place)) };
  }

  /** Keeps the cursor on a task that moves to another column, or from the table to the board and back. */
  private followTask(ref: string | null): void {
    const { column, cursors, focus } = this.state;
    const holdsTask = (id: ListId) => focus === 'tasks' && this.lists[id].some((task) => task.ref === ref);
    const isFilled = (id: ListId) => this.lists[id].length > 0;
    const columns = [column, ...COLUMNS];
    const home = this.showsBoard ? (columns.find(holdsTask) ?? columns.find(isFilled) ?? column) : column;
    const list = this.showsBoard ? home : 'tasks';
    const cursor = focus === 'tasks' && ref !== null ? { ...TOP_CURSOR, ...cursors[list], ref } : cursors[list];
    this.state = { ...this.state, column: home, cursors: { ...cursors, [list]: cursor } };
  }

  private layoutNeeds(): LayoutNeeds {
    const { snapshot, lists, state } = this;
    const { tasks, agents, messages, queues, inbox, problems, sources } = snapshot;
    const all: Record<PaneId, readonly unknown[]> = { inbox, tasks, agents, messages, chat: queues };
    const linesOf = (pane: PaneId) => {
      if (all[pane].length === 0) return null;
      const isBoard = pane === 'tasks' && this.showsBoard;
      return isBoard ? 1 + Math.max(...COLUMNS.map((id) => lists[id].length)) : lists[pane].length;
    };
    return {
      focus: state.focus,
      zoom: state.zoom,
      detail: lists[state.focus].length === 0 ? 'none' : detailNeed(state.detail),
      lines: Object.fromEntries(PANES.map((pane) => [pane, linesOf(pane)])) as LayoutNeeds['lines'],
      nameWidth: this.showsBoard ? this.size.width : this.rememberNameWidth(snapshot, lists.origins),
      hasProblem: problems.some(({ severity }) => severity === 'error') || sources.some(({ stale }) => stale),
    };
  }
}

function detailNeed({ isOpen, tab }: DetailState): LayoutNeeds['detail'] {
  if (!isOpen) return 'closed';
  return tab === 'report' ? 'open' : 'wide';
}

/** An agent that is asking brings its request along, so that it can be answered from either pane. */
function selectionOfRow(row: Row | undefined, views: readonly View[]): Selection | undefined {
  const view = views.find(({ source }) => source.id === row?.source);
  if (!row || !view) return undefined;
  if (row.is === 'chat') {
    const author = view.agents.find(({ id }) => sameName(id, row.agent));
    return selectionOf(view, author);
  }
  const selection = selectionOf(view, row);
  if (row.is !== 'agent') return selection;
  const item = view.inbox.find(
    ({ request, subjectType, subject }) => request && subjectType === 'agent' && subject === row.id,
  );
  return item ? { ...selection, item } : selection;
}
