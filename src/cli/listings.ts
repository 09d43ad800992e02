/** The commands that only show the snapshot. */

import { SwarmError } from '../model/errors.ts';
import { graphOf } from '../model/graph.ts';
import { blockedBy, countUnread, countWaitingForOwner } from '../model/inbox.ts';
import { describeProblem } from '../model/records.ts';
import type { Agent, InboxItem, Task } from '../model/snapshot.ts';
import { listSome, sameName } from '../model/text.ts';
import { ago, shortAge } from '../model/time.ts';
import { statusWord, TASK_STATUSES } from '../model/vocabulary.ts';
import {
  findSubject,
  narrowToSource,
  ownViews,
  publishItem,
  publishItems,
  publishSnapshot,
  type Swarm,
  viewsNamed,
} from '../swarm/index.ts';
import { print, printJson, warnOfProblems } from './print.ts';
import { type Flags, readSwarm } from './session.ts';
import { describeProgress } from './status-line.ts';
import { formatTable } from './table.ts';

const NOTHING_FOUND =
  'No swarm was found, and no running agent. Run it in a project, name a folder with --dir, or try `swarmtop demo`.';

export async function showStatus(flags: Flags): Promise<void> {
  const swarm = await readSwarm(flags, { followsAgents: true });
  // It refuses a source that does not exist.
  viewsNamed(swarm, flags.source ?? null);
  if (flags.json) return printJson(narrowToSource(publishSnapshot(swarm), flags.source));
  const { sources, agents, tasks, messages, queues, inbox, problems } = narrowToSource(swarm.snapshot, flags.source);
  const now = swarm.context.now();
  const needs = countWaitingForOwner(inbox);
  const progress = `${tasks.filter(({ status }) => status === 'active').length} active, ${describeProgress(tasks)}`;
  const unread = countUnread(inbox);
  const counts = commaList(
    `${needs} ${needs === 1 ? 'needs' : 'need'} you`,
    unread > 0 && `${unread} unread`,
    progress,
  );
  print(sources.length === 0 ? NOTHING_FOUND : counts);
  const sections = {
    Inbox: inbox.slice(0, 20).map((item) => inboxRow(item, now)),
    Agents: agents.map((agent) => [agent.ref, stateWord(agent), doing(agent)]),
    Messages: messages.map(({ id, from, to, type, summary }) => [id, `${from} -> ${to}`, type, summary]),
    Chat: queues.flatMap(({ source, order, locks }) => [
      [source, 'turn', order.join(' -> ')],
      ...locks.map((lock) => [source, 'lock', `${lock.agent}, ${ago(lock.since, now)}${lock.stale ? ' (stale)' : ''}`]),
    ]),
    Sources: sources.map(({ id, path, badges, stale }) => {
      const staleness = [stale?.since && `as of ${ago(stale.since, now)}`, stale?.remedy];
      return [id, commaList(path, ...badges.map(({ text }) => text), ...staleness)];
    }),
    Problems: problems.map((problem) => [problem.severity, describeProblem(problem)]),
  };
  for (const [title, rows] of Object.entries(sections)) {
    if (rows.length > 0) print(`\n${title}\n${formatTable(rows, '  ')}`);
    if (rows === sections.Inbox && inbox.length > 20) print(`  and ${inbox.length - 20} more: swarmtop inbox list`);
  }
}

const commaList = (...parts: (string | false | null | undefined)[]) => parts.filter(Boolean).join(', ');

export async function listTasks(flags: Flags, filter: { status?: string; agent?: string }): Promise<void> {
  const swarm = await readSwarm(flags);
  const all = ownViews(viewsNamed(swarm, flags.source ?? null)).flatMap((view) => view.tasks);
  const status = filter.status && statusWord(filter.status);
  // `pending` and `claimed` are what the agents' own files say.
  const known = [...TASK_STATUSES, 'pending', 'in_progress', 'claimed'];
  const hasStatus = (task: Task) => !status || task.status === status || statusWord(task.nativeStatus ?? '') === status;
  if (status && !known.includes(status) && !all.some(hasStatus)) {
    throw new SwarmError('usage', `--status is one of ${TASK_STATUSES.join(', ')}; not "${filter.status}".`);
  }
  const tasks = all.filter((task) => hasStatus(task) && (!filter.agent || sameName(task.agent, filter.agent)));
  warnOfProblems(swarm);
  if (flags.json) return printJson(tasks);
  const rows = tasks.map((task) => [task.ref, task.status, task.agent ?? '-', task.title]);
  printList(swarm, ['REF', 'STATUS', 'AGENT', 'TITLE'], rows, 'No tasks.');
}

export async function showTask(flags: Flags, ref: string): Promise<void> {
  const swarm = await readSwarm(flags, { ref });
  const task = findSubject(swarm, 'task', ref, viewsNamed(swarm, flags.source ?? null));
  if (flags.json) return printJson(task);
  const held = graphOf(swarm.view(task.source)?.tasks ?? []).heldUpBy([task.id]);
  const native = task.nativeStatus && task.nativeStatus !== task.status ? ` (${task.nativeStatus})` : '';
  printReport(task, [
    ['Status', task.status + native],
    ['Agent', task.agent],
    ['Attempts', task.attempts === null ? null : String(task.attempts)],
    ['Reason', task.reason],
    ['After', task.dependsOn.join(', ')],
    ['Blocks', listSome(held, 20)],
    ...task.facts.map(({ label, value }): [string, string] => [label, value]),
    ['Changed', task.updatedAt && ago(task.updatedAt, swarm.context.now())],
    ['File', task.path],
  ]);
}

export async function listAgents(flags: Flags): Promise<void> {
  const swarm = await readSwarm(flags, { followsAgents: true });
  const agents = viewsNamed(swarm, flags.source ?? null).flatMap((view) => view.agents);
  warnOfProblems(swarm);
  if (flags.json) return printJson(agents);
  const isAnyRunning = agents.some(({ program }) => program !== null);
  const runningCells = ({ program, project, branch, since }: Agent) =>
    [program, project, branch, shortAge(since, swarm.context.now())].map((cell) => cell || '-');
  const rows = agents.map((agent) => [
    agent.ref,
    stateWord(agent),
    agent.pane ?? '-',
    ...(isAnyRunning ? runningCells(agent) : []),
    doing(agent),
  ]);
  const runningHeads = isAnyRunning ? ['PROGRAM', 'PROJECT', 'BRANCH', 'FOR'] : [];
  printList(swarm, ['REF', 'STATE', 'PANE', ...runningHeads, 'DOING'], rows, 'No agents.');
}

export async function listInbox(flags: Flags, all = false): Promise<void> {
  const swarm = await readSwarm(flags, { followsAgents: true });
  const sources = viewsNamed(swarm, flags.source ?? null).map(({ source }) => source.id);
  const items = (all ? swarm.wholeInbox : swarm.snapshot.inbox).filter(({ source }) => sources.includes(source));
  warnOfProblems(swarm);
  if (flags.json) return printJson(publishItems(swarm, items));
  const rows = items.map((item) => inboxRow(item, swarm.context.now()));
  printList(swarm, ['REF', 'KIND', 'BLOCKS', 'AGE', 'TITLE'], rows, 'Nothing needs you.');
}

export async function showItem(flags: Flags, ref: string): Promise<void> {
  const swarm = await readSwarm(flags, { ref, followsAgents: true });
  const item = findSubject(swarm, 'item', ref, viewsNamed(swarm, flags.source ?? null));
  if (flags.json) return printJson(publishItem(swarm, item));
  const { optionCommand } = await import('./option-command.ts');
  const option = (name: string, index: number): [string, string] => {
    // swarmtop recommends no answer to a request.
    const advice = [index === 0 && !item.request ? 'recommended' : '', item.advice[name]].filter(Boolean).join(': ');
    return [index === 0 ? 'Options' : '', `${optionCommand(swarm, item, name)}${advice ? ` (${advice})` : ''}`];
  };
  const subject = item.subjectType === 'source' ? item.subject : `${item.subjectType} ${item.subject}`;
  printReport(item, [
    ['Where', commaList(subject, item.subjectType !== 'agent' && item.agent && `agent ${item.agent}`, item.path)],
    ['Why', item.why],
    ['Waiting', item.awaited ? 'An agent is blocked until you decide' : null],
    ['Blocks', listSome(blockedBy(item, swarm.view(item.source)?.tasks ?? []), 20)],
    ['Since', item.since && ago(item.since, swarm.context.now())],
    ['Line to give', item.line],
    ...item.options.map(option),
  ]);
}

/** What an agent is for, and where it has got to. */
const doing = ({ topic, activity, step }: Agent) => [topic, activity ?? step].filter(Boolean).join(': ');

/** The JSON has no state of its own for these two. */
const stateWord = ({ state, nativeState }: Agent) =>
  nativeState === 'limited' || (nativeState === 'unknown' && state === 'idle') ? nativeState : state;

const inboxRow = (item: InboxItem, now: number) => [
  item.ref,
  item.kind,
  item.holds > 0 ? `blocks ${item.holds}` : '-',
  shortAge(item.since, now) || '-',
  item.title,
];

function printList(swarm: Swarm, heads: string[], rows: string[][], none: string): void {
  if (swarm.views.length === 0) print(NOTHING_FOUND);
  else print(rows.length > 0 ? formatTable([heads, ...rows]) : none);
}

function printReport({ ref, title, body }: Task | InboxItem, rows: [string, string | null][]): void {
  print(formatTable([[ref, title]]));
  const filled = rows.flatMap(([label, value]) => (value ? [[label, value]] : []));
  print(formatTable(filled, '  '));
  if (body.trim()) print(`\n${body.trim()}`);
}
