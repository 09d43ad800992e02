// The same work, laid out as each program keeps it.
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const CHAT_LOG = 'chat/COLLECTIVE_CHAT.md';
export const TEAM_LOG = '.agent-team/log.md';

const AGENTS = ['backend', 'frontend', 'fullstack', 'tester', 'writer', 'reviewer'];
const VERBS = ['Build', 'Review', 'Measure', 'Document', 'Migrate', 'Harden', 'Simplify'];
const THINGS = [
  'cart page',
  'payment API',
  'order tables',
  'search index',
  'login flow',
  'mail queue',
  'price rules',
  'audit trail',
  'stock feed',
  'refund form',
  'tax report',
];
const FEATURE = ['done', 'done', 'done', 'done', 'in_progress', 'pending', 'pending', 'pending', 'pending', 'pending'];

/** What every program's first screen of tasks shows. */
export const ANY_TITLE = new RegExp(
  `(?:${VERBS.join('|')}) the (?:${THINGS.map((thing) => thing.slice(0, 3)).join('|')})`,
);

/** Features of ten tasks, each waiting for the one before. One feature in ten has a failure in it. */
export function taskAt(index) {
  const step = index % FEATURE.length;
  const title = `${VERBS[index % VERBS.length]} the ${THINGS[index % THINGS.length]} ${index + 1}`;
  return {
    number: index + 1,
    title,
    owner: AGENTS[index % AGENTS.length],
    status: index % 100 === 14 ? 'failed' : FEATURE[step],
    after: { 0: [], 5: [], 9: [index, index - 4] }[step] ?? [index],
    body: `${title}, and keep the present behaviour for existing customers.\n\n- Cover it with tests\n- Note any change to the \`orders\` schema`,
  };
}

/** A task that every board shows without scrolling. */
export const VISIBLE_TASK = taskAt(4);

const tasksOf = (count) => Array.from({ length: count }, (_, index) => taskAt(index));
export const idOf = (number) => `${String(number).padStart(5, '0')}-task`;

function write(folder, path, text) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), text);
}

export function writeTeamTask(folder, { number, title, owner, status, after, body }) {
  const text = `---
id: ${idOf(number)}
title: ${title}
owner: ${owner}
depends_on: [${after.map(idOf).join(', ')}]
next_steps: []
status: ${status}
attempts: ${status === 'pending' ? 0 : 1}
outputs: []
quality_gate:
  status: ${status === 'done' ? 'passed' : 'pending'}
  notes: []
---

${body}
`;
  write(folder, `.agent-team/tasks/${idOf(number)}.md`, text);
}

export function writeAgent(folder, name) {
  const fields = `name: ${name}\ndescription: The ${name}\ncapabilities: [typescript]\nfiles_scope:\n  write: ["src/**"]`;
  write(folder, `.claude/agents/${name}.md`, `---\n${fields}\n---\n`);
}

const stamp = () => new Date().toISOString().slice(0, 16).replace('T', ' ');

export const chatEntry = (text) => `\n## ${stamp()} — NOVA\n\n${text}\n`;
export const logEntry = (text) => `- ${stamp()} ${text}\n`;
export const failureEntry = (error) => logEntry(`failed ${idOf(15)} attempts=1: ${error}`);

/** An agent team, a board, a Pond file and a chat. */
export function writeSwarm(folder, count, tasks = tasksOf(count)) {
  for (const task of tasks) writeTeamTask(folder, task);
  for (const name of AGENTS) writeAgent(folder, name);
  write(folder, '.agent-team/state.md', 'mode: observer\npending_spawn: []\n');
  write(folder, TEAM_LOG, failureEntry('the sandbox key was refused'));

  const messages = ['test', 'user', 'dev'].map(
    (to, at) =>
      `- id: m-20260105-0${at + 1}\n  from: product\n  to: ${to}\n  type: question\n  summary: Is part ${at + 1} ready?\n`,
  );
  write(
    folder,
    'docs/bbs/lite-team-bbs.md',
    `# BBS\n\n<message>\n${messages.join('')}</message>\n\n<history>\n</history>\n`,
  );

  const now = Date.now();
  const chores = ['open', 'open', 'done', 'done'].map((status, at) => ({
    id: `chore-${at}`,
    title: `Chore ${at}`,
    status,
    createdAtMs: now,
    updatedAtMs: now,
  }));
  write(folder, 'openclaw.json', "{ agents: { list: [{ id: 'main' }, { id: 'coder' }] } }\n");
  write(folder, 'team/default_tasks.json', JSON.stringify({ tasks: chores }, null, 2));

  const queue = { queue: ['nova', 'atlas'], current: 0, last_write: { nova: new Date().toISOString() } };
  write(folder, 'chat/collective_queue.json', JSON.stringify(queue, null, 2));
  write(folder, CHAT_LOG, `# Collective chat\n${['Index rebuilt.', 'Backups checked.'].map(chatEntry).join('')}`);
}

export function writeIndex(folder, tasks) {
  const rows = tasks.map(
    ({ number, title, owner, status }) => `| ${idOf(number)} | ${title} | ${owner} | ${status} |\n`,
  );
  write(
    folder,
    '.agent-team/tasks/index.md',
    `| id | title | owner | status |\n|---|---|---|---|\n${rows.join('')}\nready: []\n`,
  );
}

export function writePondTasks(folder, count) {
  const times = { createdAtMs: Date.now(), updatedAtMs: Date.now() };
  const tasks = tasksOf(count).map(({ title }, index) => ({ id: `pond-${index}`, title, status: 'open', ...times }));
  write(folder, 'openclaw.json', "{ agents: { list: [{ id: 'main' }] } }\n");
  write(folder, 'team/default_tasks.json', JSON.stringify({ tasks }, null, 2));
}

/** The first task has failed, and every other waits for the one before. */
export function writeChain(folder, count) {
  const link = (task, index) => ({
    ...task,
    status: 'failed',
    after: index === 0 ? [] : [index],
  });
  writeSwarm(folder, count, tasksOf(count).map(link));
}

export function growLogs(folder, bytes) {
  const lines = {
    [CHAT_LOG]: chatEntry('The nightly run passed. '.repeat(8)),
    [TEAM_LOG]: logEntry('[Wave 1] dispatched=3 done=2 running=1'),
  };
  for (const [path, line] of Object.entries(lines)) {
    while (statSync(join(folder, path)).size < bytes) appendFileSync(join(folder, path), line.repeat(5000));
  }
}

export function writeBacklogTask(folder, { number, title, owner, status, after, body }) {
  const text = `---
id: TASK-${number}
title: ${title}
status: ${{ done: 'Done', in_progress: 'In Progress' }[status] ?? 'To Do'}
assignee:
  - ${owner}
created_date: '2026-01-05 09:00'
labels: []
dependencies: [${after.map((other) => `TASK-${other}`).join(', ')}]
ordinal: ${number * 1000}
---

## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
${body}
<!-- SECTION:DESCRIPTION:END -->
`;
  write(folder, `backlog/tasks/task-${number} - Task.md`, text);
}

/** Backlog.md at its quickest: it asks no remote and reads no other branch. */
export function writeBacklog(folder, count, env) {
  const config = [
    'project_name: "shop"',
    'default_status: "To Do"',
    'statuses: ["To Do", "In Progress", "Done"]',
    'task_prefix: "task"',
    'remote_operations: false',
    'check_active_branches: false',
  ];
  write(folder, 'backlog/config.yml', `${config.join('\n')}\n`);
  for (const task of tasksOf(count)) writeBacklogTask(folder, task);
  execFileSync('git', ['init', '--quiet'], { cwd: folder, env, stdio: 'ignore' });
}

/** A repository in which every file has changed. */
export function writeRepository(folder, count, env) {
  const git = (...args) => execFileSync('git', args, { cwd: folder, env, stdio: 'ignore' });
  const tasks = tasksOf(count);
  for (const { number, title } of tasks) write(folder, `${idOf(number)}.md`, `# ${title}\n`);
  git('init', '--quiet');
  git('add', '.');
  git('-c', 'user.name=Bench', '-c', 'user.email=bench@example.invalid', 'commit', '--quiet', '--message', 'Start');
  for (const { number, body } of tasks) appendFileSync(join(folder, `${idOf(number)}.md`), `\n${body}\n`);
  write(
    env.HOME,
    '.config/lazygit/config.yml',
    'disableStartupPopups: true\nupdate:\n  method: never\ngit:\n  autoFetch: false\n',
  );
}
