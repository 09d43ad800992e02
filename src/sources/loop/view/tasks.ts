import { newAgent, newTask } from '../../../model/records.ts';
import type { Agent, Task } from '../../../model/snapshot.ts';
import type { TaskStatus } from '../../../model/vocabulary.ts';
import { TEAM_KEYS, teamNamed } from '../config.ts';
import type { Comment, Item } from '../forge/forge.ts';
import { grantSentence } from '../rules/authority/decisions.ts';
import { liveGrants } from '../rules/authority/verdict.ts';
import {
  closedBy,
  commentsOn,
  dependenciesOf,
  formatNumbers,
  isOpen,
  isOwnerLogin,
  type Loop,
} from '../rules/board.ts';
import { fieldOf, lastReport, parseStatus, reportsIn } from '../rules/comments.ts';
import { routeOf, type State, severityOf, stateOf, teamOf, workInProgress } from '../rules/states.ts';

import { evidenceFacts } from './evidence.ts';

const STATUSES: Record<State, TaskStatus> = {
  unlabelled: 'backlog',
  backlog: 'backlog',
  ready: 'open',
  'in-progress': 'active',
  draft: 'active',
  blocked: 'blocked',
  'needs-owner': 'blocked',
  'in-review': 'review',
  'ready-for-owner': 'review',
  'train-running': 'review',
  closed: 'done',
  merged: 'done',
  deployed: 'done',
};
const SHOWN_COMMENTS = 8;

const facts = (all: Record<string, string | undefined>) =>
  Object.entries(all).flatMap(([label, value]) => (value ? [{ label, value }] : []));

const quote = ({ author, body }: Comment) =>
  `**${author}**\n\n${body.trim().replace(/^/gm, '> ').replace(/\r?\n/g, '  \n')}`;

export function taskOf(source: string, loop: Loop, item: Item): Task {
  const { config } = loop;
  const state = stateOf(config, item);
  const team = teamOf(loop, item);
  const comments = commentsOn(loop.board, item.number).filter(
    ({ body, author, isDeleted }) => !isDeleted && (isOwnerLogin(loop, author) || parseStatus(body) !== null),
  );
  const report = state === 'blocked' || state === 'needs-owner' ? lastReport(loop, item, state) : undefined;
  const route = isOpen(item) && !item.isPull ? routeOf(config, item).map((key) => config.teams[key]) : [];
  return newTask(source, {
    id: String(item.number),
    title: item.title,
    status: item.isPull && state === 'closed' ? 'skipped' : STATUSES[state],
    nativeStatus: state,
    agent: team ?? null,
    dependsOn: dependenciesOf(item).map(String),
    attempts: null,
    reason: report && (fieldOf(report, 'Decision') ?? fieldOf(report, 'Waiting on') ?? report.lines[0]),
    createdAt: item.createdAt,
    updatedAt: item.updatedAt,
    path: item.url,
    body: [item.body.trim(), ...comments.slice(-SHOWN_COMMENTS).map(quote)].filter(Boolean).join('\n\n'),
    facts: facts({
      Kind: item.isPull ? 'pull request' : 'issue',
      Author: item.author,
      ...(item.isPull && evidenceFacts(loop, item.number)),
      Routed: route.join(' or '),
      Severity: severityOf(item),
      Closes: item.isPull ? formatNumbers(closedBy(item)) : undefined,
      Labels: item.labels.join(', '),
    }),
  });
}

export function teamsOf(source: string, loop: Loop, tasks: readonly Task[]): Agent[] {
  const { config, board } = loop;
  const reports = reportsIn(board.comments);
  const grants = liveGrants(loop);
  return TEAM_KEYS.map((key) => {
    const work = workInProgress(loop, key);
    const waiting = tasks.filter(({ agent, status }) => agent === key && status === 'blocked');
    const own = reports.filter(({ team }) => teamNamed(config.teams, team) === key);
    const load = `${work.length}/${config.wipLimit}`;
    const current = work[0] ? { id: String(work[0].number), title: work[0].title } : waiting[0];
    const restingState = waiting.length > 0 ? 'waiting' : 'idle';
    return newAgent(source, {
      id: key,
      name: config.teams[key],
      role: 'team',
      state: work.length > 0 ? 'active' : restingState,
      lastSeen: own.at(-1)?.createdAt ?? null,
      task: current?.id ?? null,
      activity: `WIP ${load}${current ? ` ${current.title}` : ''}`,
      facts: facts({
        WIP: `${load} ${formatNumbers(work)}`.trim(),
        Waiting: formatNumbers(waiting.map(({ id }) => Number(id))),
        Login: own.at(-1)?.author,
        Grants: grants.flatMap((grant) => (grant.team === key ? grantSentence(config, grant) : [])).join('; '),
      }),
    });
  });
}
