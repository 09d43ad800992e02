/** What each pane lists, after the filter and the choice of project. */
import type { Agent, InboxItem, Message, Snapshot, Task } from '../../model/snapshot.ts';
import type { TaskStatus } from '../../model/vocabulary.ts';
import { actionNamed } from '../actions/catalogue.ts';
import { contentKey } from '../text/requests.ts';
import { agentWord, itemWord } from '../text/state-styles.ts';
import { type ChatRow, chatRows } from './chat-rows.ts';
import { parseFilter, type Searchable } from './filter.ts';
import { memoizeLast } from './memoize-last.ts';
import { type ListedRow, RowOrigins } from './origins.ts';
import type { ColumnId } from './state.ts';

export type Lists = Record<ColumnId | 'tasks', readonly Task[]> & {
  inbox: readonly InboxItem[];
  agents: readonly Agent[];
  messages: readonly Message[];
  chat: readonly ChatRow[];
  /** For an inbox row that stands for several identical requests, by its ref: all of them. */
  groups: ReadonlyMap<string, readonly InboxItem[]>;
  origins: RowOrigins;
};

type Description = Pick<Searchable, 'text' | 'status'> & { agents: (string | null)[] };

/** Agents in trouble come first. */
const AGENT_ORDER: Agent['state'][] = ['waiting', 'failed', 'stalled', 'active', 'idle', 'gone'];

export function listsOf(snapshot: Snapshot, filter: string, project: string | null = null): Lists {
  const origins = new RowOrigins(snapshot);
  const keep = keeperOf(snapshot, origins, filter, project);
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
    text: [agent.role, agent.activity, agent.program, agent.branch].join(' '),
    agents: [agent.id],
    status: `${agent.state} ${agentWord(agent)}`,
  }));
  return {
    ...groupIdenticalRequests(items, origins),
    ...taskLists(tasks),
    agents: agents.toSorted((a, b) => AGENT_ORDER.indexOf(a.state) - AGENT_ORDER.indexOf(b.state)),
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
  };
}

/** Gives a function that keeps the rows of the project that match the filter. */
function keeperOf(snapshot: Snapshot, origins: RowOrigins, filter: string, project: string | null) {
  const matches = parseFilter(filter);
  const names = new Map(matches ? snapshot.agents.map(({ source, id, name }) => [`${source}:${id}`, name]) : []);
  return <T extends ListedRow>(rows: readonly T[], describe: (row: T) => Description): readonly T[] => {
    const inProject = project === null ? rows : rows.filter((row) => origins.projectOf(row) === project);
    if (!matches) return inProject;
    return inProject.filter((row) => {
      const { text, status, agents } = describe(row);
      const agent = agents.flatMap((id) => [id, names.get(`${row.source}:${id}`)]).join(' ');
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
