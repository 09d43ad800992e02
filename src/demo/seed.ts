/** The swarm as the demo finds it, part of the way through its day. */
import { randomUUID } from 'node:crypto';
import { mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { localTime, MINUTE } from '../model/time.ts';

type Write = (path: string, text: string, minutesOld?: number) => void;
type Clock = (minutesAgo: number, pattern?: string) => string;

export function seedDemoFiles(folder: string, scratch: string, now: number): { openclaw: string; config: string } {
  const write: Write = (name, text, minutesOld = 0) => {
    const path = join(folder, name);
    const then = new Date(now - minutesOld * MINUTE);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    utimesSync(path, then, then);
  };
  const clock: Clock = (minutesAgo, pattern) => localTime(now - minutesAgo * MINUTE, pattern);
  seedMediator(write, clock);
  seedPond(write, now);
  seedBoard(write, clock);
  seedChat(write, clock);

  const openclaw = join(scratch, 'openclaw');
  const health = {
    ok: true,
    sessions: [],
    agents: CHAT.map(([agentId]) => ({ agentId, sessions: { count: 1, recent: [] } })),
  };
  writeFileSync(openclaw, `#!/bin/sh\necho '${JSON.stringify(health)}'\n`, { mode: 0o755 });
  const config = join(scratch, 'config.json');
  writeFileSync(config, JSON.stringify({ openclaw: { command: openclaw } }));
  return { openclaw, config };
}

const AGENTS = [
  ['backend', 'Server code', 'typescript, sql', '"src/api/**", "db/**"'],
  ['frontend', 'Pages', 'typescript, react', '"src/pages/**"'],
  ['fullstack', 'Server and pages', 'typescript, sql, react', '"src/**", "db/**"'],
  ['tester', 'Browser tests', 'playwright', '"tests/**"'],
  ['writer', 'Guides', 'markdown', '"docs/**"'],
] as const;

const MARKS = { done: '✅', failed: '❌', pending: '⏳' };
const ATTEMPTS = { done: 1, failed: 3, pending: 0 };

/** Id, title, owner, status, dependencies, minutes since it changed. */
const TASKS = [
  ['01-schema', 'Design the order tables', 'backend', 'done', '', 290],
  ['02-login', 'Sign-in page', 'frontend', 'done', '01-schema', 170],
  ['03-catalogue', 'Product catalogue', 'fullstack', 'done', '01-schema', 55],
  ['04-payment-api', 'Build the payment API', 'backend', 'failed', '01-schema', 14],
  ['05-cart-page', '购物车页面', 'frontend', 'pending', '03-catalogue', 4],
  ['06-checkout', 'Checkout page', 'frontend', 'pending', '04-payment-api, 05-cart-page', 300],
  ['07-e2e-tests', 'End-to-end tests', 'tester', 'pending', '06-checkout', 300],
  ['08-order-emails', 'Order emails', 'backend', 'pending', '05-cart-page', 300],
  ['09-api-guide', 'Write the API guide', 'writer', 'pending', '', 300],
  ['10-launch-notes', 'Launch notes', 'writer', 'pending', '07-e2e-tests, 09-api-guide', 300],
] as const;

const PAYMENT_BODY = `Charge and refund endpoints.

## Acceptance
- A declined card leaves **no order** behind.
- \`POST /refunds\` can be repeated safely.`;

function seedMediator(write: Write, clock: Clock): void {
  for (const [name, description, capabilities, scope] of AGENTS) {
    const fields = `name: ${name}\ndescription: ${description}\ncapabilities: [${capabilities}]\nfiles_scope:\n  write: [${scope}]`;
    write(`.claude/agents/${name}.md`, `---\n${fields}\n---\n`);
  }
  for (const [id, title, owner, status, after, age] of TASKS) {
    const fields = `id: ${id}\ntitle: ${title}\nowner: ${owner}\ndepends_on: [${after}]\nstatus: ${status}\nattempts: ${ATTEMPTS[status]}`;
    write(`.agent-team/tasks/${id}.md`, `---\n${fields}\n---\n\n${status === 'failed' ? PAYMENT_BODY : ''}\n`, age);
  }
  const rows = TASKS.map(
    ([id, title, owner, status]) => `| ${id} | ${title} | ${owner} | ${MARKS[status]} ${status} |\n`,
  );
  write(
    '.agent-team/tasks/index.md',
    `| id | title | owner | status |\n|---|---|---|---|\n${rows.join('')}\nready: [05-cart-page, 09-api-guide]\n`,
  );
  write('.agent-team/state.md', 'mode: observer\n');
  write('.agent-team/log.md', `- ${clock(14)} failed 04-payment-api attempts=3: the sandbox key was refused (401)\n`);
  write('README.md', '# Shop\n\n## team-config\n\n```yaml\nkind: development\n```\n');
}

function seedPond(write: Write, now: number): void {
  const list = ['main', 'indexer', 'ranker', 'prober'].map((id) => ({ id }));
  const tools = { fs: { workspaceOnly: false }, sessions: { visibility: 'all' } };
  write('search/openclaw.json', JSON.stringify({ agents: { list }, tools }, null, 2));
  const task = (
    title: string,
    status: string,
    minutesAgo: number,
    claimedByAgentId?: string,
    failureReason?: string,
  ) => ({
    id: randomUUID(),
    title,
    status,
    createdAtMs: now - 400 * MINUTE,
    updatedAtMs: now - minutesAgo * MINUTE,
    claimedByAgentId,
    failureReason,
  });
  const tasks = [
    task('Index the catalogue', 'done', 230, 'indexer'),
    task('Suggest as you type', 'done', 110, 'ranker'),
    task('Tolerate typos', 'done', 100, 'indexer'),
    task('Rank by stock', 'claimed', 95, 'ranker'),
    task('Load-test the search', 'failed', 9, 'prober', 'There is no staging cluster'),
    task('Filter by price', 'claimed', 2, 'indexer'),
    task('支持拼音搜索', 'open', 30),
    task('Log empty results', 'open', 30),
  ];
  write('search/team/default_tasks.json', JSON.stringify({ tasks }, null, 2));
}

function seedBoard(write: Write, clock: Clock): void {
  const day = clock(0, 'yyyyMMdd');
  const messages = [
    `- id: m-${day}-01\n  from: dev\n  to: test\n  type: handoff\n  summary: Sign-in is ready to check.\n  verify: npm test -- login`,
    `- id: m-${day}-02\n  from: test\n  to: dev\n  type: bug\n  summary: A double click adds the item twice.`,
  ];
  write(
    'docs/bbs/lite-team-bbs.md',
    `# BBS\n\n<message>\n${messages.join('\n')}\n</message>\n\n<history>\n</history>\n`,
  );
}

/** Name, minutes since it spoke, and what it said. */
const CHAT = [
  ['nova', 50, 'Rebuilding the search index.'],
  ['atlas', 41, 'Nightly backup done.'],
  ['iris', 33, 'All shards are green.'],
] as const;

function seedChat(write: Write, clock: Clock): void {
  const entries = CHAT.map(([name, age, text]) => `\n## ${clock(age)} — ${name.toUpperCase()}\n\n${text}\n`);
  const lastWrite = Object.fromEntries(CHAT.map(([name, age]) => [name, clock(age, "yyyy-MM-dd'T'HH:mm:ss")]));
  write('ops/COLLECTIVE_CHAT.md', `# Collective chat\n${entries.join('')}`);
  write(
    'ops/collective_queue.json',
    JSON.stringify({ queue: CHAT.map(([name]) => name), current: 0, last_write: lastWrite }, null, 2),
  );
  write('ops/nova.lock', '', 25);
}
