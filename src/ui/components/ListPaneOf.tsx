import type { Snapshot } from '../../model/snapshot.ts';
import type { Size } from '../state/geometry.ts';
import type { PaneId } from '../state/state.ts';
import type { Ui } from '../ui.ts';
import { AgentsPane } from './AgentsPane.tsx';
import { ChatPane } from './ChatPane.tsx';
import { emptyNote } from './empty-notes.ts';
import { InboxPane } from './InboxPane.tsx';
import { MessagesPane } from './MessagesPane.tsx';
import { TaskBoard } from './TaskBoard.tsx';
import { TaskTable } from './TaskTable.tsx';

const NO_MARKS: ReadonlySet<string> = new Set();

/** Gives one of the five panes its own slice of the state, so that it renders again only when that changes. */
export function ListPaneOf({ pane, ui: { store, keymap }, width, height }: Size & { pane: PaneId; ui: Ui }) {
  const { state, snapshot, lists, now, layout } = store;
  const focused = state.focus === pane;
  const marks = focused ? state.marks : NO_MARKS;
  const common = {
    width,
    height,
    focused,
    marks,
    now,
    isTall: store.rowHeightOf(pane) > 1,
    origins: lists.origins,
    empty: lists[pane].length === 0 ? emptyNote(pane, snapshot, state, keymap) : '',
  };
  switch (pane) {
    case 'inbox': {
      const explains = width >= (layout.detail ? 112 : 64);
      return (
        <InboxPane
          {...common}
          explains={explains}
          agentsByRef={lists.agentsByRef}
          list={store.list(pane)}
          groups={lists.groups}
          newItems={state.newItems}
        />
      );
    }
    case 'tasks': {
      if (!store.showsBoard) return <TaskTable {...common} list={store.list(pane)} />;
      const columns = {
        Open: store.list('Open'),
        Active: store.list('Active'),
        Blocked: store.list('Blocked'),
        Done: store.list('Done'),
      };
      return <TaskBoard {...common} list={store.list(pane)} columns={columns} current={state.column} />;
    }
    case 'agents':
      return <AgentsPane {...common} crashed={lists.crashed} list={store.list(pane)} />;
    case 'messages': {
      const isWhole = lists.messages.length === snapshot.messages.length;
      return <MessagesPane {...common} list={store.list(pane)} capacity={isWhole ? capacityOf(snapshot) : null} />;
    }
    case 'chat':
      return <ChatPane {...common} list={store.list(pane)} />;
  }
}

function capacityOf({ sources, messages }: Snapshot): number | null {
  const [board, another] = sources.filter(({ details }) => typeof details.capacity === 'number');
  const isOnlyBoard = board && !another && messages.every(({ source }) => source === board.id);
  return isOnlyBoard ? Number(board.details.capacity) : null;
}
