/** What each pane lists, and where its cursor is. */
import type { Agent, InboxItem, Message, Queue, Snapshot, Task } from '../../model/snapshot.ts';
import type { TaskStatus } from '../../model/vocabulary.ts';
import { parseFilter, type Searchable } from './filter.ts';
import type { ColumnId, Cursor } from './state.ts';

export interface Listed {
  ref: string;
  source: string;
}

export type ChatRow = Listed & { agent: string | null; queue: Queue } & (
    | { kind: 'turn' }
    | { kind: 'lock'; lock: Queue['locks'][number] }
    | { kind: 'entry'; entry: Queue['entries'][number] }
  );

export type Lists = Record<ColumnId, readonly Task[]> & {
  inbox: readonly InboxItem[];
  agents: readonly Agent[];
  messages: readonly Message[];
  chat: readonly ChatRow[];
};

export interface ListView<T extends Listed> {
  items: readonly T[];
  index: number;
  top: number;
  /** How many items fit. */
  rows: number;
}

const AGENT_ORDER: Agent['state'][] = ['waiting', 'failed', 'stalled', 'active', 'idle', 'gone'];

export function listsOf(snapshot: Snapshot, filter: string): Lists {
  const matches = parseFilter(filter);
  const keep = <T extends Listed>(items: readonly T[], describe: (item: T) => Omit<Searchable, 'source'>) =>
    matches ? items.filter((item) => matches({ ...describe(item), source: item.source })) : items;

  const byStatus = new Map<TaskStatus, Task[]>();
  for (const task of keep(snapshot.tasks, (each) => ({
    text: `${each.id} ${each.title}`,
    agent: each.agent ?? '',
    status: `${each.status} ${each.nativeStatus}`,
  }))) {
    const peers = byStatus.get(task.status);
    if (peers) peers.push(task);
    else byStatus.set(task.status, [task]);
  }
  const column = (...statuses: TaskStatus[]) =>
    ([] as Task[]).concat(...statuses.map((status) => byStatus.get(status) ?? []));
  const newestFirst = (a: Task, b: Task) =>
    a.updatedAt === b.updatedAt ? 0 : (a.updatedAt ?? '') < (b.updatedAt ?? '') ? 1 : -1;

  return {
    inbox: keep(snapshot.inbox, (item) => ({
      text: `${item.subject} ${item.title} ${item.why}`,
      agent: item.agent ?? '',
      status: item.kind,
    })),
    Open: column('open', 'backlog'),
    Active: column('active', 'review'),
    Stuck: column('failed', 'unknown', 'blocked'),
    Done: column('done', 'skipped').sort(newestFirst),
    agents: keep(snapshot.agents, ({ id, name, role, activity, state }) => ({
      text: `${role ?? ''} ${activity ?? ''}`,
      agent: `${id} ${name}`,
      status: state,
    })).toSorted((a, b) => AGENT_ORDER.indexOf(a.state) - AGENT_ORDER.indexOf(b.state)),
    messages: keep(snapshot.messages, ({ id, summary, from, to, type }) => ({
      text: `${id} ${summary}`,
      agent: `${from} ${to}`,
      status: type,
    })),
    chat: keep(chatRows(snapshot.queues), (row) => ({
      text: row.kind === 'entry' ? row.entry.text : '',
      agent: row.agent ?? '',
      status: row.kind,
    })),
  };
}

/** Every queue's turn and locks, then the entries of them all, newest first. */
function chatRows(queues: readonly Queue[]): ChatRow[] {
  const heads = queues.flatMap((queue): ChatRow[] => {
    const { source } = queue;
    const locks = queue.locks.map(
      (lock): ChatRow => ({
        kind: 'lock',
        ref: `${source}:${lock.agent}.lock`,
        source,
        agent: lock.agent,
        queue,
        lock,
      }),
    );
    return [{ kind: 'turn', ref: `${source}:turn`, source, agent: queue.turn, queue }, ...locks];
  });
  const seen = new Map<string, number>();
  const entries = queues.flatMap((queue) =>
    queue.entries.map((entry) => {
      const name = `${queue.source}:${entry.author} ${entry.at}`;
      seen.set(name, (seen.get(name) ?? 0) + 1);
      return {
        kind: 'entry' as const,
        ref: `${name} ${seen.get(name)}`,
        source: queue.source,
        agent: entry.author,
        queue,
        entry,
      };
    }),
  );
  entries.reverse();
  if (queues.length > 1) entries.sort((a, b) => Date.parse(b.entry.at ?? '0') - Date.parse(a.entry.at ?? '0'));
  return [...heads, ...entries];
}

/** Finds the cursor's item again, and scrolls no further than it must to show it. */
export function placeCursor(
  items: readonly Listed[],
  rows: number,
  cursor: Cursor = { ref: null, index: 0, top: 0 },
): Cursor {
  const found =
    cursor.ref === null || items[cursor.index]?.ref === cursor.ref
      ? cursor.index
      : items.findIndex(({ ref }) => ref === cursor.ref);
  const index = Math.max(0, Math.min(found === -1 ? cursor.index : found, items.length - 1));
  const top = Math.max(0, Math.min(cursor.top, index, items.length - rows), index - Math.max(1, rows) + 1);
  return { ref: items[index]?.ref ?? null, index, top };
}
