/** What each pane lists, after the filter and the choice of project. */
import { memoizeLast } from '../../model/memoize.ts';
import type { Agent, InboxItem, Message, Queue, Snapshot, Task } from '../../model/snapshot.ts';
import type { TaskStatus } from '../../model/vocabulary.ts';
import { widthOf } from '../../model/width.ts';
import { actionNamed } from '../actions/catalogue.ts';
import { agentTitle } from '../text/agents.ts';
import { contentKey } from '../text/requests.ts';
import { agentLook, itemWord } from '../text/state-styles.ts';
import { parseFilter, type Searchable } from './filter.ts';
import { type ListedRow, RowOrigins } from './origins.ts';
import type { ColumnId } from './state.ts';

export type ChatRow = ListedRow & { is: 'chat'; agent: string | null; queue: Queue } & (
    | { kind: 'turn' }
    | { kind: 'lock'; lock: Queue['locks'][number] }
    | { kind: 'entry'; entry: Queue['entries'][number] }
  );

/** Every queue's turn and locks, then the entries of them all, newest first. */
function chatRows(queues: readonly Queue[]): ChatRow[] {
  const entries = queues.flatMap(entryRows).reverse();
  if (queues.length > 1) entries.sort((a, b) => Date.parse(b.entry.at ?? '0') - Date.parse(a.entry.at ?? '0'));
  return [...queues.flatMap(turnAndLocks), ...entries];
}

function turnAndLocks(queue: Queue): ChatRow[] {
  const { source } = queue;
  const locks = queue.locks.map(
    (lock): ChatRow => ({
      is: 'chat',
      kind: 'lock',
      ref: `${source}:${lock.agent}.lock`,
      source,
      agent: lock.agent,
      queue,
      lock,
    }),
  );
  return [{ is: 'chat', kind: 'turn', ref: `${source}:turn`, source, agent: queue.turn, queue }, ...locks];
}

/** An entry has no id, so it is named by its author, its time, and its place among those that share both. */
function entryRows(queue: Queue) {
  const { source } = queue;
  const counts = new Map<string, number>();
  return queue.entries.map((entry) => {
    const name = `${source}:${entry.author} ${entry.at}`;
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return {
      is: 'chat' as const,
      kind: 'entry' as const,
      ref: `${name} ${count}`,
      source,
      agent: entry.author,
      queue,
      entry,
    };
  });
}

export type Lists = Record<ColumnId | 'tasks', readonly Task[]> & {
  inbox: readonly InboxItem[];
  agents: readonly Agent[];
  messages: readonly Message[];
  chat: readonly ChatRow[];
  /** For an inbox row that stands for several identical requests, by its ref: all of them. */
  groups: ReadonlyMap<string, readonly InboxItem[]>;
  origins: RowOrigins;
  /** The refs of the agents that have crashed. */
  crashed: ReadonlySet<string>;
  /** Every agent by its ref, whatever the filter. */
  agentsByRef: ReadonlyMap<string, Agent>;
};

type Description = Pick<Searchable, 'text' | 'status'> & { agents: (string | null)[] };

/** Agents in trouble come first. */
const AGENT_ORDER: Agent['state'][] = ['waiting', 'failed', 'stalled', 'active', 'idle', 'gone'];

export function listsOf(snapshot: Snapshot, filter: string, project: string | null = null): Lists {
  const origins = new RowOrigins(snapshot);
  const agentsByRef = new Map(snapshot.agents.map((agent) => [agent.ref, agent]));
  const crashed = new Set(
    snapshot.inbox.flatMap(({ kind, source, agent }) => (kind === 'crashed' ? `${source}:${agent}` : [])),
  );
  const placeOf = ({ ref, state }: Agent) => AGENT_ORDER.indexOf(crashed.has(ref) ? 'failed' : state);
  const keep = keeperOf(agentsByRef, origins, filter, project);
  const items = keep(snapshot.inbox, (item) => ({
    text: `${item.subject} ${item.title} ${item.why}`,
    agents: [item.agent],
    status: `${item.kind} ${itemWord(item)}`,
  }));
  const tasks = keep(snapshot.tasks, ({ id, title, agent, status, nativeStatus }) => ({
    text: `${id} ${title}`,
    agents: [agent],
    status: `${status} ${nativeStatus}`,
  }));
  const agents = keep(snapshot.agents, (agent) => ({
    text: [agent.role, agent.activity, agent.step, agent.program, agent.branch].join(' '),
    agents: [agent.id],
    status: `${agent.state} ${agentLook(agent, crashed.has(agent.ref)).word}`,
  }));
  return {
    ...groupIdenticalRequests(items, origins),
    ...taskLists(tasks),
    agents: agents.toSorted((a, b) => placeOf(a) - placeOf(b)),
    messages: keep(snapshot.messages, ({ id, summary, from, to, type }) => ({
      text: `${id} ${summary}`,
      agents: [from, to],
      status: type,
    })),
    chat: keep(chatRows(snapshot.queues), (row) => ({
      text: row.kind === 'entry' ? row.entry.text : '',
      agents: [row.agent],
      status: row.kind,
    })),
    origins,
    crashed,
    agentsByRef,
  };
}

const MEASURED_ROWS = 50;
const WIDEST_NAME = 48;

/** The columns that the longest of the first rows' names takes, with its project. Steps change too often to count. */
export function nameWidthOf({ agents, tasks, inbox }: Snapshot, origins: RowOrigins): number {
  const widest = <T extends ListedRow>(rows: readonly T[], nameOf: (row: T) => string) =>
    rows
      .slice(0, MEASURED_ROWS)
      .map((row) => Math.min(WIDEST_NAME, widthOf(nameOf(row).slice(0, WIDEST_NAME))) + widthOf(origins.labelOf(row)));
  return Math.max(
    0,
    ...widest(agents, agentTitle),
    ...widest(tasks, ({ title }) => title),
    ...widest(inbox, ({ subjectType, title }) => (subjectType === 'agent' ? '' : title)),
  );
}

/** Gives a function that keeps the rows of the project that match the filter. */
function keeperOf(agentsByRef: Lists['agentsByRef'], origins: RowOrigins, filter: string, project: string | null) {
  const matches = parseFilter(filter);
  const namesOf = (ref: string) => [agentsByRef.get(ref)?.name, agentsByRef.get(ref)?.topic];
  return <T extends ListedRow>(rows: readonly T[], describe: (row: T) => Description): readonly T[] => {
    const inProject = project === null ? rows : rows.filter((row) => origins.projectOf(row) === project);
    if (!matches) return inProject;
    return inProject.filter((row) => {
      const { text, status, agents } = describe(row);
      const agent = agents.flatMap((id) => [id, ...namesOf(`${row.source}:${id}`)]).join(' ');
      return matches({ text, status, agent, source: row.source, project: origins.projectOf(row) ?? '' });
    });
  };
}

const taskLists = memoizeLast((tasks: readonly Task[]): Pick<Lists, ColumnId | 'tasks'> => {
  const byStatus = new Map<TaskStatus, Task[]>();
  for (const task of tasks) {
    const peers = byStatus.get(task.status);
    if (peers) peers.push(task);
    else byStatus.set(task.status, [task]);
  }
  const having = (...statuses: TaskStatus[]) =>
    ([] as Task[]).concat(...statuses.map((status) => byStatus.get(status) ?? []));
  const finished = having('done', 'skipped').sort(newestFirst);
  return {
    // Running work comes before the failures, which the inbox has just above.
    tasks: having('active', 'review', 'failed', 'unknown', 'open', 'blocked', 'backlog').concat(finished),
    Open: having('open', 'backlog'),
    Active: having('active', 'review'),
    Blocked: having('failed', 'unknown', 'blocked'),
    Done: finished,
  };
});

function newestFirst(a: Task, b: Task): number {
  if (a.updatedAt === b.updatedAt) return 0;
  return (a.updatedAt ?? '') < (b.updatedAt ?? '') ? 1 : -1;
}

const isAnswering = (option: string) => actionNamed(option)?.settles === 'answers';

/** Requests are identical when agents of one project, on one machine, ask the same text with the same choices. */
function groupIdenticalRequests(items: readonly InboxItem[], origins: RowOrigins): Pick<Lists, 'inbox' | 'groups'> {
  const byRequest = new Map<string, InboxItem[]>();
  for (const item of items) {
    const content = item.request && item.options.some(isAnswering) && contentKey(item.request);
    const key = content ? JSON.stringify([origins.projectOf(item), origins.labelOf(item), content]) : item.ref;
    byRequest.set(key, [...(byRequest.get(key) ?? []), item]);
  }
  const all = [...byRequest.values()];
  return {
    inbox: all.flatMap((group) => group.slice(0, 1)),
    groups: new Map(all.flatMap((group) => (group[0] && group.length > 1 ? [[group[0].ref, group]] : []))),
  };
}
