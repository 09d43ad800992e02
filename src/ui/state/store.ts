import type { Selection } from '../../model/action.ts';
import type { Snapshot, View } from '../../model/snapshot.ts';
import { type Subject, selectionOf } from '../../swarm/act/select.ts';
import type { Size } from '../draw/Panel.tsx';
import { type BoardShape, boardShape, type Layout, layoutOf } from './layout.ts';
import { type ChatRow, type Lists, type ListView, listsOf, placeCursor } from './lists.ts';
import { remember } from './remember.ts';
import { COLUMNS, INITIAL_STATE, type ListId, type State } from './state.ts';

export type Row = Subject | ChatRow;

const LISTS: readonly ListId[] = ['inbox', ...COLUMNS, 'agents', 'messages', 'chat'];

/** The dashboard's state, the snapshot that it shows, and what follows from the two. */
export class Store {
  state: State = INITIAL_STATE;
  /** The id of the prompt in the last frame that was sent to the terminal. */
  drawnPrompt: symbol | null = null;
  private readonly rememberLists = remember(listsOf);
  private readonly rememberShape = remember((width: number, height: number, lists: Lists, column: State['column']) =>
    boardShape({ width, height }, lists, column),
  );
  private readonly listViews = new Map(
    LISTS.map((id) => [
      id,
      remember((items: readonly Row[], index: number, top: number, rows: number) => ({ items, index, top, rows })),
    ]),
  );
  private readonly rememberSelection = remember(selectionOfRow);

  constructor(
    public snapshot: Snapshot,
    private views: readonly View[],
    public size: Size,
    /** When the snapshot was taken: ages on the screen move with it. */
    public now: number,
    private readonly onChange: () => void,
    /** Milliseconds for the time between keys. Unlike the time of day, it is never set back. */
    readonly clock: () => number = () => performance.now(),
  ) {
    this.settle();
  }

  set(patch: Partial<State>): void {
    this.state = { ...this.state, ...patch };
    this.settle();
    this.onChange();
  }

  show(snapshot: Snapshot, views: readonly View[], now: number): void {
    const before = this.row?.ref;
    this.snapshot = snapshot;
    this.views = views;
    this.now = now;
    this.followTask();
    this.settle();
    const hasSlid = before !== undefined && this.row?.ref !== before;
    this.set(hasSlid ? { replacedAt: this.clock(), detailTop: null } : {});
  }

  get lists(): Lists {
    return this.rememberLists(this.snapshot, this.state.filter);
  }

  get layout(): Layout {
    const { problems, sources } = this.snapshot;
    const hasProblem = problems.some(({ severity }) => severity === 'error') || sources.some(({ stale }) => stale);
    return layoutOf(this.size, this.state, hasProblem);
  }

  get board(): BoardShape {
    const { width, height } = this.layout.panes.tasks ?? this.layout.body;
    return this.rememberShape(width, height, this.lists, this.state.column);
  }

  get listId(): ListId {
    return this.state.focus === 'tasks' ? this.state.column : this.state.focus;
  }

  list<Id extends ListId>(id: Id): ListView<Lists[Id][number]> {
    const { index = 0, top = 0 } = this.state.cursors[id] ?? {};
    return this.listViews.get(id)?.(this.lists[id], index, top, this.rowsOf(id)) as ListView<Lists[Id][number]>;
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
    const rows = (focus === 'tasks' ? COLUMNS : [focus]).flatMap((id): readonly Row[] => this.lists[id]);
    return rows.flatMap((row) => (marks.has(row.ref) ? (selectionOfRow(row, this.views) ?? []) : []));
  }

  get sourceViews(): readonly View[] {
    return this.views;
  }

  private rowsOf(id: ListId): number {
    if (COLUMNS.some((column) => column === id)) return this.board.rows;
    const { panes, body } = this.layout;
    return (panes[id as keyof typeof panes] ?? body).height - 2;
  }

  /** A selected task that changes its status takes the cursor along to its new column. */
  private followTask(): void {
    const { column, cursors } = this.state;
    const ref = cursors[column]?.ref;
    if (this.state.focus !== 'tasks' || !ref) return;
    const home = [column, ...COLUMNS].find((id) => this.lists[id].some((task) => task.ref === ref));
    if (!home || home === column) return;
    this.state = {
      ...this.state,
      column: home,
      cursors: { ...cursors, [home]: { index: 0, top: 0, ...cursors[home], ref } },
    };
  }

  private settle(): void {
    const { lists } = this;
    if (lists[this.state.column].length === 0) {
      this.state = { ...this.state, column: COLUMNS.find((id) => lists[id].length > 0) ?? this.state.column };
    }
    const place = (id: ListId) => {
      const cursor = this.state.cursors[id];
      // A list that is at its top and not in use stays there, so that what is new in it shows.
      const isResting = id !== this.listId && cursor?.index === 0;
      return [id, placeCursor(lists[id], this.rowsOf(id), isResting ? undefined : cursor)];
    };
    this.state = { ...this.state, cursors: Object.fromEntries(LISTS.map(place)) };
  }
}

function selectionOfRow(row: Row | undefined, views: readonly View[]): Selection | undefined {
  const view = views.find(({ source }) => source.id === row?.source);
  if (!row || !view) return undefined;
  if (!('queue' in row)) return selectionOf(view, row);
  return selectionOf(
    view,
    view.agents.find(({ id }) => id.toLowerCase() === row.agent?.toLowerCase()),
  );
}
