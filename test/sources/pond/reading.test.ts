import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { perform } from '../../../src/swarm/act/perform.ts';
import { aPond, POND_TASKS, pondConfig, pondFiles, pondTask, pondText } from '../../support/pond-files.ts';
import { aScratch } from '../../support/scratch.ts';

const read = async (scratch) => (await scratch.open()).snapshot;
const withText = (text) => aScratch({ 'openclaw.json': pondConfig(), [POND_TASKS]: text });
const messages = ({ problems }) => problems.map(({ message }) => message);

test('tasks, agents and the inbox of a tidy root', async () => {
  const members = [
    { agent_id: 'coder', display_name: 'Coder', role: 'builds' },
    { agent_id: 'gone', name: 'Gone' },
  ];
  const scratch = aPond().write(
    'team/default.json',
    JSON.stringify({ team_name: 'Search', leader_agent_id: 'coder', members }),
  );
  expect(await read(scratch)).toMatchObject({
    sources: [{ id: 'pond', name: 'Search', leader: 'main' }],
    tasks: [
      { status: 'open' },
      { status: 'active', nativeStatus: 'claimed' },
      { status: 'done' },
      { status: 'failed' },
    ],
    agents: [
      { id: 'main', state: 'idle' },
      { id: 'coder', name: 'Coder', role: 'builds', state: 'active', task: 'claimed' },
      { id: 'tester', state: 'failed' },
    ],
    inbox: [{ tier: 1, subject: 'failed', why: 'No staging cluster', options: ['retry', 'swap', 'skip'] }],
    problems: [],
  });
});

test.each(['', ' \n', '{}', '{"tasks": []}'])('a file that holds %j has no tasks', async (text) => {
  expect(await read(withText(text))).toMatchObject({ tasks: [], problems: [] });
});

test('a skip reads as skipped, and stays out of the inbox', async () => {
  const tasks = [pondTask('a', { status: 'failed', failureReason: 'Skipped by owner: later' })];
  expect(await read(aPond({ tasks }))).toMatchObject({
    tasks: [{ status: 'skipped', nativeStatus: 'failed' }],
    inbox: [],
  });
});

test('a task is stalled an hour after its last change, and never by a clock that runs ahead', async () => {
  const held = (id, minutes) =>
    pondTask(id, { status: 'claimed', claimedByAgentId: id, updatedAtMs: Date.now() - minutes * 60_000 });
  const { inbox, agents } = await read(aPond({ tasks: [held('main', 59), held('coder', 61), held('tester', -500)] }));
  expect(inbox).toMatchObject([{ tier: 2, kind: 'stalled', subject: 'coder' }]);
  expect(agents.map(({ state }) => state)).toEqual(['active', 'stalled', 'active']);
});

test("a task with no time goes by its file's", async () => {
  const scratch = aPond({ tasks: [{ id: 'a', title: 'A', status: 'claimed', claimedByAgentId: 'coder' }] });
  expect((await read(scratch.age(POND_TASKS, 90))).inbox).toMatchObject([{ kind: 'stalled' }]);
});

test('a task held by an agent that is gone is a suspicion and a warning', async () => {
  const snapshot = await read(aPond({ agents: ['main', 'tester'] }));
  expect(snapshot.inbox[1]).toMatchObject({
    tier: 2,
    kind: 'orphaned',
    subject: 'claimed',
    options: ['swap', 'retry', 'skip'],
  });
  expect(messages(snapshot)).toEqual([expect.stringMatching(/not on the roster \(coder\): claimed/)]);
});

const CLEAN = pondText([
  { id: '01', title: '导出 $& \\ שלום 🎉', status: 'done', createdAtMs: 1796115600000, updatedAtMs: 1796115600000 },
]);

test.each([
  ['a byte-order mark and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}\r\n\r\n`],
  ['UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
  ['comments and trailing commas', `// tasks\n${CLEAN.replace('\n    }', ', /* last */ },')}`],
  ['a title above the data', `# Team tasks\n\n${CLEAN}`],
  ['a Markdown fence', `\`\`\`json\n${CLEAN}\n\`\`\`\n`],
  ['a bare list', JSON.stringify(JSON.parse(CLEAN).tasks)],
  ['seconds', CLEAN.replaceAll('1796115600000', '1796115600')],
  ['numeric strings', CLEAN.replaceAll('1796115600000', '"1796115600000"')],
  ['ISO times', CLEAN.replaceAll('1796115600000', '"2026-12-01T10:00:00+01:00"')],
  ...['DONE', 'completed', '✅ done', 'done # at last'].map((word) => [word, CLEAN.replace('done', word)]),
])('%s reads like the clean file', async (_, text) => {
  const [[task], [clean]] = [(await read(withText(text))).tasks, (await read(withText(CLEAN))).tasks];
  expect({ ...task, path: '', nativeStatus: '' }).toEqual({ ...clean, path: '', nativeStatus: '' });
  expect(task).toMatchObject({ id: '01', status: 'done', createdAt: '2026-12-01T09:00:00.000Z' });
});

test('each odd entry is named with its line, and hides no other', async () => {
  const entries = [
    pondTask('a', { status: 'In Progress', claimedByAgentId: 'Coder', updatedAtMs: String(Date.now()) }),
    pondTask('b', { status: 'wontfix' }),
    'stray',
    pondTask('c', { status: 'failed' }),
    pondTask('a'),
  ];
  const { tasks, problems } = await read(
    withText(`{"tasks": [\n${entries.map((entry) => JSON.stringify(entry)).join(',\n')}\n]}`),
  );
  expect(tasks.map(({ id, status }) => `${id} ${status}`)).toEqual(['a active', 'b unknown', 'c failed', 'a~2 open']);
  expect(problems.map(({ line, message }) => `${line} ${message}`)).toEqual([
    expect.stringMatching(/^2 Pond itself would refuse.*updatedAtMs/),
    expect.stringMatching(/^3 .*wontfix/),
    expect.stringMatching(/^4 entry 3 is not a task/),
    expect.stringMatching(/^5 .*no reason/),
    expect.stringMatching(/^6 .*used twice/),
  ]);
});

test('a file that goes bad keeps its last good view, and is never written', async () => {
  const scratch = aPond();
  const swarm = await scratch.open();
  scratch.write(POND_TASKS, scratch.read(POND_TASKS).slice(0, 200));
  swarm.sources[0].freshView();
  await swarm.settle({ fetch: () => false });
  expect(swarm.snapshot).toMatchObject({
    tasks: { length: 4 },
    problems: [{ severity: 'error', line: expect.any(Number) }],
  });

  const before = scratch.tree();
  await expect(scratch.act('add', null, { title: 'x' })).rejects.toMatchObject({ code: 'failed' });
  await expect(scratch.act('complete', 'claimed')).rejects.toMatchObject({ code: 'failed' });
  expect(scratch.tree()).toEqual(before);
});

test('a FIFO in place of one task file hangs nothing, and the other file shows', async () => {
  const scratch = aScratch(pondFiles());
  execFileSync('mkfifo', [scratch.path('team/pipe_tasks.json')]);
  expect(await read(scratch)).toMatchObject({
    tasks: { length: 4 },
    problems: [{ message: 'it is not a regular file' }],
  });
});

test('an unchanged file of 10,000 tasks is parsed once, and its problems are bounded', async () => {
  const tasks = Array.from({ length: 10_000 }, (_, n) => pondTask(`t${n}`, { status: n % 2 ? 'open' : 'odd' }));
  const [open] = (await aPond({ tasks }).open()).sources;
  const first = open.view;
  expect(open.freshView().tasks).toBe(first.tasks);
  expect(open.reader.counts.parsed).toBe(2);
  expect(first.problems).toHaveLength(21);
  expect(first.problems[20].message).toContain('4980 more');
});

test.each([
  ['{"task": [{"id": "a"}]}', 'no "tasks" list, only "task"'],
  ['{"Tasks": [], "tasks": null}', 'no "tasks" list, only "Tasks"'],
  ['{}', '"tasks" list has gone'],
])('a file that becomes %s is a problem, keeps its last good view and is not written', async (text, cause) => {
  const scratch = aPond();
  const swarm = await scratch.open();
  scratch.write(POND_TASKS, text);
  swarm.sources[0].freshView();
  await swarm.settle({ fetch: () => false });
  const problems = [{ severity: 'error', message: expect.stringContaining(cause) }];
  expect(swarm.snapshot).toMatchObject({ tasks: { length: 4 }, problems });

  const add = {
    action: 'add',
    source: null,
    target: null,
    inputs: { title: 'x' },
    actor: { name: 'user', isOwner: true },
  };
  await expect(perform(swarm, add, {})).rejects.toMatchObject({ code: 'failed' });
  // A new process has never seen the tasks, so to it `{}` is a team with none.
  if (text !== '{}') await expect(scratch.act('add', null, { title: 'x' })).rejects.toThrow(cause);
  expect(scratch.read(POND_TASKS)).toBe(text);

  scratch.write(POND_TASKS, pondText([]));
  expect(swarm.sources[0].freshView()).toMatchObject({ tasks: [], problems: [] });
});

test('a holder or a reason under another key is a warning that names the key', async () => {
  const tasks = [
    pondTask('a', { status: 'claimed', claimed_by_agent_id: 'coder' }),
    pondTask('b', { status: 'failed', failure_reason: 'No' }),
    pondTask('c', { status: 'claimed' }),
  ];
  expect(messages(await read(aPond({ tasks })))).toEqual([
    'task a is claimed by no agent: Pond reads "claimedByAgentId", not "claimed_by_agent_id"',
    'task b failed with no reason given: Pond reads "failureReason", not "failure_reason"',
    'task c is claimed by no agent',
  ]);
});
