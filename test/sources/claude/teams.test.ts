import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claudeFiles, claudeLetter, claudeTask } from '../../support/claude-files.ts';
import { aScratch, eventually } from '../../support/scratch.ts';

const read = async (scratch, options) => (await scratch.open(options)).snapshot;
const team = (options) => read(aScratch(claudeFiles(options)));
const states = ({ agents }) => Object.fromEntries(agents.map(({ name, state }) => [name, state]));
const PLAN = { type: 'plan_approval_request', requestId: 'p1', planContent: '# Split the parser\n\n1. Lexer' };
const IDLE = { type: 'idle_notification' };

test("the user's own teams are found, wherever CLAUDE_CONFIG_DIR puts them", async () => {
  const scratch = aScratch({ ...claudeFiles({ under: '../home/.claude/' }), ...claudeFiles({ under: '../moved/' }) });
  expect((await scratch.json('status')).sources).toMatchObject([{ id: 'claude', path: join(scratch.home, '.claude') }]);
  const moved = join(scratch.base, 'moved');
  const { stdout } = await scratch.start(['status', '--json'], { env: { CLAUDE_CONFIG_DIR: moved } }).ended;
  expect(JSON.parse(stdout).sources).toMatchObject([{ path: moved }]);
});

test("another project's teams folder is no Claude home", async () => {
  expect((await read(aScratch({ 'teams/sales/config.json': '{"members": ["a"]}' }))).sources).toEqual([]);
});

test('members have their folder, and a pane only if it is a real one', async () => {
  const swarm = await aScratch(claudeFiles({ members: { writer: { tmuxPaneId: '%7' }, tester: {} } })).open();
  // The source's own view: the snapshot keeps only the panes that tmux has now.
  expect(swarm.sources[0].view.agents).toMatchObject([
    { id: 'team-lead@docs', role: 'lead', pane: null, folder: '/srv/shop' },
    { id: 'writer@docs', name: 'writer', pane: '%7' },
    { id: 'tester@docs', pane: null },
  ]);
});

test('tasks wait for each other, and deleted and internal ones are no tasks', async () => {
  const { tasks, problems, agents } = await team({
    tasks: [
      claudeTask('1', { status: 'completed' }),
      claudeTask('2', { status: 'in_progress', owner: 'writer', blocks: ['10'] }),
      claudeTask('3', { blockedBy: [1, '4'] }),
      claudeTask('4', { status: 'deleted' }),
      claudeTask('5', { metadata: { _internal: true } }),
      claudeTask('6', { status: 'wontfix' }),
      claudeTask('10'),
    ],
  });
  expect(tasks.map(({ id, status, dependsOn }) => [id, status, dependsOn])).toEqual([
    ['docs/1', 'done', []],
    ['docs/2', 'active', []],
    ['docs/3', 'open', ['docs/1']],
    ['docs/6', 'unknown', []],
    ['docs/10', 'blocked', ['docs/2']],
  ]);
  expect(agents[1]).toMatchObject({ state: 'active', task: 'docs/2' });
  expect(problems).toMatchObject([{ message: expect.stringContaining('wontfix') }]);
});

test('a message that stays unread is one item for its inbox', async () => {
  const unread = (text, minutes) => claudeLetter('team-lead', text, { read: false, minutes });
  const { inbox } = await team({
    inboxes: {
      writer: [claudeLetter('team-lead', 'Seen', { minutes: 40 }), unread('Start on the API', 30), unread('Well?', 20)],
      'team-lead': [claudeLetter('writer', IDLE, { read: false }), { ...unread('Just sent', 0), from: 'writer' }],
    },
  });
  expect(inbox).toMatchObject([
    { tier: 2, kind: 'unread', subject: 'writer@docs', title: 'writer has not read: Start on the API' },
  ]);
  expect(inbox[0].body).toContain('Well?');
});

test('a plan waits in the inbox, read or not, until it is answered', async () => {
  for (const isRead of [true, false]) {
    const asked = [claudeLetter('writer', PLAN, { read: isRead }), claudeLetter('writer', IDLE, { minutes: 9 })];
    const snapshot = await team({ inboxes: { 'team-lead': asked } });
    expect(snapshot.inbox).toMatchObject([{ tier: 1, kind: 'plan', body: PLAN.planContent }]);
    expect(snapshot.messages.map(({ id }) => id)).toEqual([snapshot.inbox[0].subject]);
    expect(states(snapshot).writer).toBe('waiting');
  }
  const answer = (requestId) => [
    claudeLetter('team-lead', { type: 'plan_approval_response', requestId }, { minutes: 5 }),
  ];
  const after = (writer) => team({ inboxes: { 'team-lead': [claudeLetter('writer', PLAN)], writer } });
  expect((await after(answer('p1'))).inbox).toEqual([]);
  expect((await after(answer(undefined))).inbox).toEqual([]);
  expect((await after(answer('p0'))).inbox).toHaveLength(1);
});

test('a permission that was given on screen stops waiting when its agent goes on', async () => {
  const asked = claudeLetter('writer', { type: 'permission_request', request_id: 'r', tool_name: 'Bash' });
  expect((await team({ inboxes: { 'team-lead': [asked] } })).inbox).toMatchObject([{ kind: 'permission' }]);
  const later = claudeLetter('writer', 'Finished', { minutes: 3 });
  expect((await team({ inboxes: { 'team-lead': [asked, later] } })).inbox).toEqual([]);
});

test("an agent's state follows its letters, and one that shut down is not waited for", async () => {
  const snapshot = await team({
    members: { rests: {}, talks: {}, left: {} },
    inboxes: {
      'team-lead': [
        claudeLetter('rests', IDLE),
        claudeLetter('talks', 'Half way'),
        claudeLetter('left', { type: 'shutdown_approved' }),
      ],
      left: [claudeLetter('team-lead', 'Thanks', { read: false, minutes: 300 })],
    },
  });
  expect(states(snapshot)).toEqual({ 'team-lead': 'idle', rests: 'idle', talks: 'active', left: 'gone' });
  expect(snapshot.inbox).toEqual([]);
});

test('a task that has not moved for an hour is a suspicion', async () => {
  const scratch = aScratch(claudeFiles({ tasks: [claudeTask('1', { status: 'in_progress', owner: 'writer' })] }));
  expect((await read(scratch.age('tasks/docs/1.json', 61))).inbox).toMatchObject([
    { kind: 'stalled', subject: 'docs/1' },
  ]);
});

test('a thousand messages give one item and a handful of rows, and are parsed once', async () => {
  const letters = Array.from({ length: 1000 }, (_, n) =>
    claudeLetter('writer', `${n} ${'x'.repeat(1800)}`, { read: false, minutes: 1100 - n }),
  );
  const swarm = await aScratch(claudeFiles({ inboxes: { 'team-lead': letters } })).open();
  expect(swarm.snapshot.inbox).toHaveLength(1);
  expect(swarm.snapshot.messages.map(({ summary }) => Number.parseInt(summary, 10))).toEqual([995, 996, 997, 998, 999]);
  swarm.sources[0].freshView();
  expect(swarm.sources[0].reader.counts.parsed).toBe(2);
});

test('a dead team is neither shown nor parsed, but is listed', async () => {
  const old = claudeFiles({
    team: 'old',
    inboxes: { 'team-lead': [claudeLetter('writer', PLAN)] },
    tasks: [claudeTask('1')],
  });
  const scratch = aScratch({ ...old, ...claudeFiles() });
  for (const path of Object.keys(old)) scratch.age(path, 25 * 60);
  const swarm = await scratch.open();
  expect(swarm.snapshot).toMatchObject({ inbox: [], tasks: [], messages: [], agents: { length: 2 } });
  expect(swarm.sources[0].reader.counts.parsed).toBe(1);
  expect(await scratch.json('teams')).toMatchObject([{ live: true }, { name: 'old', live: false }]);

  const thresholds = { ...swarm.context.settings.thresholds, deadTeamHours: 48 };
  expect((await read(scratch, { settings: { thresholds } })).inbox).toHaveLength(1);
});

test('one bad file or entry hides nothing else', async () => {
  const scratch = aScratch({
    ...claudeFiles({
      inboxes: { writer: [7, claudeLetter('team-lead', '{"cut')] },
      tasks: [claudeTask('2', { blockedBy: ['1'] })],
    }),
    'tasks/docs/1.json': '{\n"id": "1",',
    'tasks/docs/3.json': Buffer.from('\ufeff{"subject": "测试", // why\r\n"status": "In Progress",}', 'utf16le'),
    'tasks/docs/.lock': '',
  });
  const { tasks, messages, problems } = await read(scratch);
  expect(tasks).toMatchObject([{ status: 'blocked' }, { title: '测试', status: 'active' }]);
  expect(messages).toMatchObject([{ summary: '{"cut' }]);
  expect(problems).toMatchObject([
    { path: scratch.path('tasks/docs/1.json'), line: 2 },
    { message: 'not a message: entry 1' },
  ]);
});

test('nothing is ever written', async () => {
  const scratch = aScratch(claudeFiles({ tasks: [claudeTask('1')] }));
  const before = scratch.tree();
  await expect(scratch.act('claim', 'docs/1', { agent: 'writer' })).rejects.toMatchObject({ code: 'refused' });
  expect(scratch.tree()).toEqual(before);
});

test('the first letter of a team shows while it is watched', async () => {
  const scratch = aScratch(claudeFiles());
  const { seen } = scratch.start(['watch', '--json']);
  await eventually(() => seen.stdout).toContain('writer@docs');
  scratch.write('teams/docs/inboxes/team-lead.json', JSON.stringify([claudeLetter('writer', PLAN)]));
  await eventually(() => seen.stdout).toContain('"kind":"plan"');
});

test.each([
  ['# Split the parser\n\n## Steps\n1. Lexer', 'Split the parser'],
  ['Here is my plan.\r\n\r\n## Split the parser\r\n1. Lexer', 'Split the parser'],
  ['\nSplit the parser\n```sh\n# a comment\n```', 'Split the parser'],
])('the plan %j is called %j', async (planContent, title) => {
  const { inbox } = await team({ inboxes: { 'team-lead': [claudeLetter('writer', { ...PLAN, planContent })] } });
  expect(inbox).toMatchObject([{ title: `writer: ${title}` }]);
});

test("among several teams, each agent's row names its own", async () => {
  const tasks = [claudeTask('1', { status: 'in_progress', owner: 'writer' })];
  const { agents } = await read(aScratch({ ...claudeFiles({ team: 'api', members: {} }), ...claudeFiles({ tasks }) }));
  expect(agents.map(({ name, activity }) => `${name} ${activity}`)).toEqual([
    'team-lead in api',
    'team-lead in docs',
    'writer Task 1 (docs)',
  ]);
});
