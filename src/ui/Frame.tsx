import type { Snapshot } from '../model/snapshot.ts';
import type { Tile } from './draw/painter.tsx';
import { Rows } from './draw/Rows.tsx';
import { hintsOf } from './input/hints.ts';
import { type Detail, detailOf } from './pages/detail.ts';
import { AgentsPane } from './panes/AgentsPane.tsx';
import { BoardPane } from './panes/BoardPane.tsx';
import { ChatPane } from './panes/ChatPane.tsx';
import { emptyNote } from './panes/empty-notes.ts';
import { filterLine, hintLine, ignoredLine, keysLine, noticeLines, problemLine } from './panes/footer-lines.ts';
import { Header } from './panes/Header.tsx';
import { InboxPane } from './panes/InboxPane.tsx';
import { MessagesPane } from './panes/MessagesPane.tsx';
import { effectOf, paletteLines, promptHints, promptLines } from './panes/prompt-lines.ts';
import { Tabs } from './panes/Tabs.tsx';
import { TextPane } from './panes/TextPane.tsx';
import type { Rect } from './state/layout.ts';
import type { Pager } from './state/mode.ts';
import { remember } from './state/remember.ts';
import { PANES, type PaneId } from './state/state.ts';
import type { Line } from './text/line.ts';
import type { Ui } from './ui.ts';

type Seen = Pick<Ui, 'store' | 'swarm' | 'keymap' | 'timeline' | 'dryRun'>;

const NO_DETAIL: Detail = { title: '', lines: [] };
const NO_MARKS: ReadonlySet<string> = new Set();
const DIALOG_WIDTH = 78;

/** Decides which pane goes where, and gives each its own slice of the state. */
export class Frame {
  private readonly pagerLines = remember((content: Pager['content'], width: number, _snapshot: Snapshot) =>
    content(width),
  );
  private readonly rememberedDetail = remember(
    (width: number, rows: number, isOpen: boolean, tail: string | null, ..._changes: unknown[]) => {
      const { row, selection, now } = this.ui.store;
      return row && selection
        ? detailOf(row, selection, { width, rows, now, keymap: this.ui.keymap, tail, isOpen })
        : NO_DETAIL;
    },
  );

  /** The same set while it holds the same ids, so that no pane is drawn again for it. */
  private readonly staleSources = remember((ids: string): ReadonlySet<string> => new Set(ids.split('\n')));

  constructor(private readonly ui: Seen) {}

  tiles(): Tile[] {
    const { store, swarm, timeline, keymap, dryRun } = this.ui;
    const { layout, state, snapshot, now } = store;
    const { width } = store.size;
    const tiles: Tile[] = [];
    const add = (id: string, rect: Rect | null | undefined, draw: (size: Rect) => Tile['element']) =>
      rect && tiles.push({ id, rect, element: draw(rect) });

    const manner = swarm.context.readOnly ? 'read-only' : dryRun ? 'dry run' : '';
    const { filter, running } = state;
    add('header', layout.header, () => (
      <Header
        {...{ width, snapshot, now, filter, running, manner }}
        unseen={timeline.unseen.size}
        moreKey={keymap.keyOf('problems')}
      />
    ));
    add('tabs', layout.tabs, () => <Tabs focus={state.focus} width={width} />);
    if (state.mode.type !== 'pager') {
      for (const pane of PANES) add(pane, layout.panes[pane], (rect) => this.pane(pane, rect));
      add('detail', layout.detail, (rect) => (
        <TextPane
          width={rect.width}
          height={rect.height}
          {...this.detail(rect)}
          top={state.detailTop ?? 0}
          focused={state.detailTop !== null && state.mode.type === 'browse'}
        />
      ));
    }
    add('problem', layout.problem, () => (
      <Rows lines={[problemLine(snapshot, now, keymap.keyOf('problems'), width)]} />
    ));
    const overlay = this.overlay();
    if (overlay) tiles.push(overlay);
    const footer = [...(state.ignored === null ? [] : [ignoredLine(state.ignored, width)]), ...this.footer()];
    add('footer', { ...layout.footer, y: layout.footer.y - footer.length + 1 }, () => <Rows lines={footer} />);
    return tiles;
  }

  scrolled(): { lines: readonly Line[]; rows: number } {
    const { state, layout, snapshot } = this.ui.store;
    const { body, detail } = layout;
    if (state.mode.type === 'prompt') return effectOf(state.mode, this.dialogSize().width - 4, this.dialogSize().most);
    if (state.mode.type === 'pager')
      return { lines: this.pagerLines(state.mode.content, body.width - 4, snapshot), rows: body.height - 2 };
    return detail ? { lines: this.detail(detail).lines, rows: detail.height - 2 } : { lines: [], rows: 1 };
  }

  private pane(pane: PaneId, { width, height }: Rect): Tile['element'] {
    const { store } = this.ui;
    const { state, snapshot, now } = store;
    const focused = state.focus === pane;
    const common = {
      width,
      height,
      focused,
      stale: this.staleSources(snapshot.sources.flatMap(({ id, stale }) => (stale ? [id] : [])).join('\n')),
      marks: focused ? state.marks : NO_MARKS,
      empty: emptyNote(pane, snapshot, state.filter),
    };
    switch (pane) {
      case 'inbox':
        return (
          <InboxPane
            {...common}
            list={store.list('inbox')}
            now={now}
            explain={width >= (store.layout.detail ? 112 : 64)}
          />
        );
      case 'tasks': {
        const columns = {
          Open: store.list('Open'),
          Active: store.list('Active'),
          Stuck: store.list('Stuck'),
          Done: store.list('Done'),
        };
        return <BoardPane {...common} {...columns} shape={store.board} column={state.column} now={now} />;
      }
      case 'agents':
        return <AgentsPane {...common} list={store.list('agents')} now={now} />;
      case 'messages':
        return (
          <MessagesPane
            {...common}
            list={store.list('messages')}
            capacity={state.filter === '' ? capacityOf(snapshot) : null}
          />
        );
      case 'chat':
        return <ChatPane {...common} list={store.list('chat')} now={now} />;
    }
  }

  private detail({ width, height }: Rect): Detail {
    const { state, selection, now } = this.ui.store;
    const tail = state.tail && state.tail.agent === selection?.agent?.ref ? state.tail.text : null;
    return this.rememberedDetail(width - 4, height - 2, state.detailTop !== null, tail, selection, now);
  }

  private dialogSize(): { width: number; most: number } {
    const { size, state } = this.ui.store;
    const width = size.width < DIALOG_WIDTH + 12 ? size.width : DIALOG_WIDTH;
    return { width, most: Math.max(1, size.height - (state.mode.type === 'prompt' && size.height < 16 ? 2 : 4)) };
  }

  private overlay(): Tile | null {
    const { state, layout, size } = this.ui.store;
    const { mode: overlay } = state;
    if (overlay.type !== 'pager' && overlay.type !== 'prompt' && overlay.type !== 'palette') return null;
    const tile = (rect: Rect, lines: readonly Line[], top: Pager['top'], note?: Line): Tile => ({
      id: 'overlay',
      modal: overlay.type !== 'pager',
      rect,
      element: (
        <TextPane width={rect.width} height={rect.height} title={overlay.title} {...{ lines, top, note }} focused />
      ),
    });
    if (overlay.type === 'pager') return tile(layout.body, this.scrolled().lines, overlay.top);

    const { width, most } = this.dialogSize();
    const lines =
      overlay.type === 'prompt'
        ? promptLines(overlay, width - 4, most)
        : paletteLines(overlay, width - 4, Math.min(most, 16));
    const height = lines.length + 2;
    const y = Math.max(0, Math.min(Math.floor(size.height / 4), size.height - height - 1));
    const note = overlay.type === 'prompt' ? hintLine(promptHints(overlay, width)) : [];
    return tile({ x: Math.floor((size.width - width) / 2), y, width, height }, lines, 0, note);
  }

  private footer(): Line[] {
    const { state, size } = this.ui.store;
    if (state.mode.type === 'filter') return [filterLine(state.mode.query, size.width)];
    if (state.notice) return noticeLines(state.notice, size.width);
    if (state.mode.type === 'prompt') return [];
    const { hints, pinned } = hintsOf(this.ui);
    return [keysLine(hints, pinned, size.width)];
  }
}

function capacityOf({ sources, messages }: Snapshot): number | null {
  const [board, another] = sources.filter(({ details }) => typeof details.capacity === 'number');
  return board && !another && messages.every(({ source }) => source === board.id)
    ? Number(board.details.capacity)
    : null;
}
