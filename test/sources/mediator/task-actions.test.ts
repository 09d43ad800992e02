import { expect, test } from 'vitest';
import { selectionOf } from '../../../src/model/selection.ts';
import { offer } from '../../../src/swarm/act/offer.ts';
import { undo } from '../../../src/swarm/act/undo.ts';
import { diagnose } from '../../../src/swarm/read/doctor.ts';
import {
  INDEX,
  indexFile,
  LOG,
  mediatorFiles,
  SHOP_TASKS,
  STATE,
  shopFiles,
  taskFile,
  taskPath,
} from '../../support/mediator-files.ts';
import { aScratch } from '../../support/scratch.ts';

const STATUSES = ['pending', 'in_progress', 'blocked', 'done', 'failed', 'skipped'];
const API = '02-payment-api';
const lastLogged = (scratch) => scratch.read(LOG).trimEnd().split('\n').at(-1).slice(19);
const exceptLog = (scratch) => ({ ...scratch.tree(), [LOG]: null });
const takeBack = async (scratch) =>
  undo(await scratch.open(), { actor: { name: 'user', isOwner: true }, confirmed: 'flag' }, {});

test.each([
  ['claim', { agent: 'writer' }, 'pending', { status: 'in_progress', owner: 'writer' }],
  ['complete', {}, 'in_progress', { status: 'done' }],
  ['fail', { reason: 'no' }, 'pending in_progress blocked', { status: 'failed' }],
  ['retry', {}, 'failed blocked skipped', { status: 'pending', attempts: 0 }],
  ['swap', { agent: 'writer' }, 'failed blocked pending', { status: 'pending', owner: 'writer' }],
  ['skip', {}, 'failed blocked pending', { status: 'skipped' }],
  ['takeover', {}, 'failed blocked pending', { status: 'in_progress', owner: 'user' }],
  ['reopen', {}, 'done failed skipped', { status: 'pending' }],
])('%s changes only what it must, from only its own states, and can be undone', async (action, inputs, from, to) => {
  for (const status of STATUSES) {
    const tasks = { '01-a': { status, attempts: 2 }, '02-b': { after: '01-a' } };
    const scratch = aScratch(mediatorFiles(tasks));
    const before = scratch.tree();
    const swarm = await scratch.open();
    const offered = offer(swarm, action, selectionOf(swarm.views[0], swarm.views[0].tasks[0]));
    if (!from.split(' ').includes(status)) {
      await expect(scratch.act(action, '01-a', inputs)).rejects.toMatchObject({
        code: 'refused',
        message: offered.refusal,
      });
      expect(scratch.tree()).toEqual(before);
      continue;
    }
    expect(offered.effect).toContain('01-a');
    await scratch.act(action, '01-a', inputs);
    const mode = action === 'takeover' ? 'commander' : 'observer';
    const counted = action === 'reopen' && status === 'failed' && { attempts: 3 };
    const wanted = mediatorFiles({ ...tasks, '01-a': { ...tasks['01-a'], ...to, ...counted } }, { mode });
    expect(exceptLog(scratch)).toEqual(exceptLog(aScratch(wanted)));
    expect(scratch.read(LOG)).toMatch(/^- 2026-01-05 .*\n- \d{4}-\d\d-\d\d \d\d:\d\d \w+ 01-a .*by=user.*\n$/);
    await takeBack(scratch);
    expect(exceptLog(scratch)).toEqual({ ...before, [LOG]: null });
    expect(lastLogged(scratch)).toMatch(new RegExp(`^undo 01-a status=${status} since="\\S+Z" by=user: ${action}$`));
  }
});

test('a claim goes to --agent, else to who acts, else to the owner of the task', async () => {
  const scratch = aScratch(mediatorFiles({ a: {}, b: { owner: '' }, c: {}, d: { after: 'a' }, e: { owner: '' } }));
  expect((await scratch.act('claim', 'a', { agent: '@Tester' }, { as: 'scheduler' })).data.agent).toBe('tester');
  expect((await scratch.act('claim', 'b', {}, { as: 'writer' })).data.agent).toBe('writer');
  expect((await scratch.act('claim', 'c')).data.agent).toBe('backend');
  await expect(scratch.act('claim', 'd')).rejects.toThrow('d is not ready: it waits for a.');
  await expect(scratch.act('claim', 'e')).rejects.toMatchObject({ code: 'usage' });
});

test.each([
  ['swap', API, { agent: 'nobody' }, 'user', 'usage'],
  ['swap', API, { agent: 'backend' }, 'user', 'refused'],
  ['swap', API, { agent: 'user' }, 'user', 'refused'],
  ['add', null, { title: 'x', after: ['99'] }, 'user', 'usage'],
  ['add', null, { title: 'x', agent: '../x' }, 'user', 'usage'],
  ['retry', API, {}, 'backend', 'refused'],
  ['reopen', API, {}, 'scheduler', 'refused'],
  ['commander', null, {}, 'backend', 'refused'],
  ['abort', null, {}, 'backend', 'refused'],
  ['escalate', '01-schema', { reason: 'timeout' }, 'backend', 'refused'],
  ['escalate', API, { reason: 'tired' }, 'backend', 'usage'],
])('%s %s with %j as %s changes no byte', async (action, target, inputs, as, code) => {
  const scratch = aScratch(shopFiles());
  const before = scratch.tree();
  await expect(scratch.act(action, target, inputs, { as })).rejects.toMatchObject({ code });
  expect(scratch.tree()).toEqual(before);
});

test('an edit keeps the byte-order mark, CRLF, quotes and comments, and adds a hint', async () => {
  const file = (status, attempts) =>
    `\ufeff# Title\r\n---\r\ntitle: '$& it's'\r\nstatus:  '${status}'  # c\r\nattempts: "${attempts}"\r\n---\r\nBody`;
  const scratch = aScratch({ [taskPath('a')]: file('❌ Failed', 2) });
  await scratch.act('retry', 'a', { note: 'Try $1\n---\nstatus: done' }, { now: () => new Date(2026, 0, 5).getTime() });
  const hint = '\r\n\r\n## Hint from the owner (2026-01-05 00:00)\r\n> Try $1\r\n> ---\r\n> status: done\r\n';
  expect(scratch.read(taskPath('a'))).toBe(file('pending', 0) + hint);
  expect(scratch.has(INDEX)).toBe(false);
});

test('the reason of a failure shows, and returns when a retry is undone', async () => {
  const scratch = aScratch(shopFiles());
  await scratch.act('fail', '03', { reason: 'No design: ask\nagain' });
  await scratch.act('retry', '03');
  await takeBack(scratch);
  expect((await scratch.open()).views[0].tasks[2].reason).toBe('No design: ask\nagain');
});

test('a task is added with the next number, its dependencies and its row', async () => {
  const scratch = aScratch(shopFiles());
  const before = exceptLog(scratch);
  const { data } = await scratch.act('add', null, { title: '../Ship it', agent: 'writer', after: ['1', '06-d'] });
  expect(data.id).toBe('07-ship-it');
  const added = { title: '../Ship it', owner: 'writer', after: ['01-schema', '06-docs'] };
  expect((await scratch.open()).views[0].tasks[6]).toMatchObject({ title: added.title, dependsOn: added.after });
  expect(scratch.read(INDEX)).toBe(indexFile({ ...SHOP_TASKS, '07-ship-it': added }));
  scratch.write(INDEX, `${scratch.read(INDEX)}Later\n`);
  await takeBack(scratch);
  expect(exceptLog(scratch)).toEqual({ ...before, [INDEX]: `${before[INDEX]}Later\n` });
});

test('undo keeps what agents changed since, in the index and in the task', async () => {
  const scratch = aScratch(shopFiles());
  await scratch.act('retry', API, { note: 'New key' });
  await scratch.act('claim', '06', {}, { as: 'writer' });
  scratch.write(taskPath(API), scratch.read(taskPath(API)).replace('outputs: []', 'outputs: [a.ts]'));
  await takeBack(scratch);
  expect(scratch.read(taskPath(API))).toBe(taskFile(API, { ...SHOP_TASKS[API], outputs: ['a.ts'] }));
  const claimed = { ...SHOP_TASKS['06-docs'], status: 'in_progress' };
  expect(scratch.read(INDEX)).toBe(indexFile({ ...SHOP_TASKS, '06-docs': claimed }));
});

test('undo is refused once the task that a skip freed has started', async () => {
  const scratch = aScratch(shopFiles());
  expect((await scratch.act('skip', API)).summary).toBe(`Skipped ${API}; 04-checkout-page is ready`);
  await scratch.act('claim', '04', {}, { as: 'frontend' });
  await expect(takeBack(scratch)).rejects.toMatchObject({
    code: 'refused',
    message: expect.stringMatching(/frontend.*04-checkout-page|04-checkout-page.*frontend/),
  });
});

test('a decision that nobody waited for leaves the line to give', async () => {
  const scratch = aScratch(shopFiles());
  expect(await (await scratch.act('skip', API)).delivery).toMatchObject({ told: false });
  expect((await scratch.open()).snapshot.inbox).toMatchObject([
    { tier: 3, line: expect.stringMatching(/^\/agent-team:agent-team resume .*skip 02-payment-api/) },
  ]);
});

test('anyone reads the mode; the owner switches it, and the checkpoint stays', async () => {
  const scratch = aScratch(shopFiles());
  expect(await scratch.run('mode', '--read-only', '--as', 'writer')).toMatchObject({ code: 0, stdout: 'observer\n' });
  expect((await scratch.run('mode', 'commander', '--read-only')).code).toBe(3);
  expect((await scratch.run('mode', 'boss')).code).toBe(2);
  expect(await scratch.json('mode', 'commander')).toMatchObject({ mode: 'commander', told: false });
  expect(scratch.read(STATE)).toBe('mode: commander\npending_spawn: []\n');
  expect(lastLogged(scratch)).toBe('mode commander by=user');
});

test('a takeover with no task only switches the mode, creating its line', async () => {
  const scratch = aScratch({ ...shopFiles(), [STATE]: 'pending_spawn: [a]' });
  const before = exceptLog(scratch);
  await scratch.act('takeover');
  expect(exceptLog(scratch)).toEqual({ ...before, [STATE]: 'pending_spawn: [a]\nmode: commander\n' });
});

test('doctor names the line where the index disagrees with the tasks', async () => {
  const scratch = aScratch(shopFiles());
  expect((await diagnose(await scratch.open(), ['mediator'], false)).problems.filter(({ source }) => source)).toEqual(
    [],
  );
  scratch.write(INDEX, scratch.read(INDEX).replace('❌ failed', '✅ done'));
  expect((await diagnose(await scratch.open(), ['mediator'], false)).problems).toContainEqual(
    expect.objectContaining({ line: 6, message: expect.stringContaining('❌ failed') }),
  );
});

test("a scheduler's reopen counts an attempt, until they are used up and it must escalate", async () => {
  const scratch = aScratch({ ...mediatorFiles({ a: {} }), 'README.md': '## team-config\nretry:\n  max_attempts: 2\n' });
  const act = async (action, inputs) => (await scratch.act(action, 'a', inputs, { as: 'scheduler' })).data.attempts;
  const tryOnce = async () => [await act('claim', { agent: 'backend' }), await act('fail', { reason: 'No' })];
  expect([await tryOnce(), await act('reopen'), await tryOnce(), await act('reopen'), await tryOnce()]).toEqual([
    [0, 0],
    1,
    [1, 1],
    2,
    [2, 2],
  ]);
  expect(await scratch.run('task', 'reopen', 'a', '--as', 'scheduler')).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/used up its 2 attempts.*swarmtop escalate a --reason max_attempts/),
  });
  expect((await scratch.act('reopen', 'a')).data).toMatchObject({ nativeStatus: 'pending', attempts: 3 });
});

test.each([
  ['skip', '06'],
  ['abort', null],
])("no agent reopens what the owner's %s skipped", async (action, target) => {
  const scratch = aScratch(shopFiles());
  await scratch.act(action, target);
  const before = scratch.tree();
  await expect(scratch.act('reopen', '06', {}, { as: 'scheduler' })).rejects.toMatchObject({ code: 'refused' });
  expect(scratch.tree()).toEqual(before);
});

test("a takeover's line reads as a sentence", async () => {
  expect((await aScratch(shopFiles()).act('takeover', API)).line).toContain(`The owner decided to take over ${API},`);
});

test('an undone change gives the task its age back, and its item its place, until the task changes again', async () => {
  const scratch = aScratch(
    mediatorFiles({ a: { status: 'failed' }, b: { status: 'failed' }, c: { status: 'in_progress' } }),
  );
  scratch.age(taskPath('a'), 30).age(taskPath('b'), 10).age(taskPath('c'), 90);
  const inbox = async () =>
    (await scratch.open()).snapshot.inbox.map(({ kind, subject, since }) => [kind, subject, since]);
  const before = await inbox();
  expect(before.map(([, subject]) => subject)).toEqual(['a', 'b', 'c']);
  for (const [action, id] of [
    ['retry', 'a'],
    ['skip', 'a'],
    ['complete', 'c'],
  ]) {
    await scratch.act(action, id);
    await takeBack(scratch);
    expect(await inbox()).toEqual(before);
  }
  await scratch.act('retry', 'a');
  await scratch.act('fail', 'a', { reason: 'Again' });
  scratch.write(taskPath('c'), taskFile('c', { status: 'failed' }));
  expect((await inbox()).map(([, subject]) => subject)).toEqual(['b', 'a', 'c']);
});
