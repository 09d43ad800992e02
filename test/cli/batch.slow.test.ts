import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startWithFault, suspendAt } from '../support/faults.ts';
import { INDEX, LOG, mediatorFiles, taskPath } from '../support/mediator-files.ts';
import { POND_TASKS, pondEntries, pondFiles, pondTask } from '../support/pond-files.ts';
import { aScratch, eventually } from '../support/scratch.ts';

const idsUpTo = (count) => Array.from({ length: count }, (_, at) => `t${String(at).padStart(3, '0')}`);
const failedTeam = (ids, more = {}) =>
  mediatorFiles({ ...Object.fromEntries(ids.map((id) => [id, { status: 'failed', attempts: 3 }])), ...more });
const failedPond = (ids) =>
  pondFiles({ tasks: ids.map((id) => pondTask(id, { status: 'failed', claimedByAgentId: 'coder' })) });
const withoutLog = ({ [LOG]: _, ...files }) => files;
const statuses = async (scratch) => (await scratch.json('task', 'list', '--dir', '.')).map(({ status }) => status);

test.each([
  ['an agent team', failedTeam],
  ['Pond', failedPond],
])('in %s, several REFs are one change and one follow-up, and one undo takes them back', async (_, files) => {
  const ids = idsUpTo(70);
  const scratch = aScratch(files(ids)).config({ openclaw: { notices: false } });
  const before = withoutLog(scratch.tree());

  const result = await scratch.json('task', 'retry', ...ids, '--note', 'The outage is over', '--dir', '.');

  expect(result).toMatchObject({ summary: expect.stringContaining('Retried 70 tasks'), ids, leftOut: [], told: false });
  expect(result.line).toContain('The outage is over');
  expect(await statuses(scratch)).toEqual(ids.map(() => 'open'));
  expect(await scratch.json('log', '--dir', '.')).toHaveLength(1);
  expect(await scratch.json('inbox', 'list', '--dir', '.')).toMatchObject([{ kind: 'tell' }]);
  await scratch.json('undo', '--yes', '--dir', '.');
  expect(withoutLog(scratch.tree())).toEqual(before);
  expect((await scratch.json('inbox', 'list', '--dir', '.')).map(({ kind }) => kind)).toEqual(ids.map(() => 'failed'));
});

test("a Pond batch's notice names every task", async () => {
  const ids = idsUpTo(70);
  const scratch = aScratch(failedPond(ids)).config({ openclaw: { notices: false } });

  const { line } = await scratch.json('task', 'retry', ...ids, '--dir', '.');

  expect(line).toContain(ids.join(', '));
});

test('a batch leaves the same files as the same actions one by one', async () => {
  const ids = idsUpTo(3);
  const [together, apart] = [0, 1].map(() => aScratch(failedTeam(ids, { last: { after: ids } })));
  for (const id of ids) await apart.act('skip', id);

  expect((await together.json('task', 'skip', ...ids)).summary).toBe(
    'Skipped 3 tasks (t000, t001, t002); last is ready',
  );

  expect(withoutLog(together.tree())).toEqual(withoutLog(apart.tree()));
  expect(together.read(LOG).match(/ skip t\d+/g)).toEqual(apart.read(LOG).match(/ skip t\d+/g));
  expect(together.read(INDEX)).toContain('ready: [last]');
});

test('a batch names what it left out, and why; one that can do nothing fails', async () => {
  const scratch = aScratch(failedTeam(idsUpTo(2), { busy: { status: 'in_progress' }, over: { status: 'done' } }));

  const { ids, leftOut } = await scratch.json('task', 'retry', 't000', 'busy', 'nothing', 't001', 'mediator:t000');

  expect(ids).toEqual(['t000', 't001']);
  expect(leftOut).toEqual([
    { ref: 'mediator:busy', reason: expect.stringContaining('is running') },
    { ref: 'nothing', reason: expect.stringContaining('no task') },
  ]);
  const before = scratch.tree();
  expect(await scratch.run('task', 'retry', 'busy', 'over')).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/busy.*\n.*over/),
  });
  expect(JSON.parse((await scratch.run('task', 'retry', 'busy', 'over', 'nothing', '--json')).stdout)).toMatchObject({
    error: { code: 'refused' },
    leftOut: [
      { ref: 'nothing', reason: expect.stringContaining('no task') },
      { ref: 'mediator:busy', reason: expect.not.stringContaining('over') },
      { ref: 'mediator:over', reason: expect.not.stringContaining('busy') },
    ],
  });
  expect((await scratch.run('task', 'skip', 't000', 't001', '--as', 'backend')).code).toBe(3);
  expect(
    (await scratch.json('task', 'skip', 't000', 't001', '--dry-run')).diff.match(/^\+status: skipped/gm),
  ).toHaveLength(2);
  expect(scratch.tree()).toEqual(before);
});

test('several items are hidden by one change, which one undo takes back', async () => {
  const ids = idsUpTo(4);
  const scratch = aScratch(failedTeam(ids));
  const shown = async () => (await scratch.json('inbox', 'list')).map(({ subject }) => subject).sort();
  await scratch.json('inbox', 'dismiss', 't003');

  const { summary, leftOut, ids: hidden } = await scratch.json('inbox', 'snooze', 't000', 't001', 'nothing');

  expect(summary).toBe('Snoozed 2 items for 60 minutes');
  expect(hidden).toEqual(['t000', 't001']);
  expect(leftOut).toMatchObject([{ ref: 'nothing' }]);
  expect(await shown()).toEqual(['t002']);
  await scratch.json('undo', '--yes');
  expect(await shown()).toEqual(['t000', 't001', 't002']);
});

test('tasks of two sources are a change in each', async () => {
  const scratch = aScratch({ ...failedTeam(['a', 'b']), ...failedPond(['c', 'd']) }).config({
    openclaw: { notices: false },
  });

  await scratch.json('task', 'retry', 'a', 'c', 'b', 'd', '--dir', '.');

  expect((await scratch.json('log', '--dir', '.')).map(({ source }) => source)).toEqual(['mediator', 'pond']);
  expect(pondEntries(scratch, POND_TASKS).map(({ status }) => status)).toEqual(['open', 'open']);
});

test('a task that an agent changes while the batch waits for the lock is left out', async () => {
  const scratch = aScratch(failedTeam(idsUpTo(3)));
  const resume = await suspendAt(scratch, ['task', 'skip', ...idsUpTo(3), '--json'], {
    call: 'writeFileSync',
    path: 'holder',
  });
  scratch.write(taskPath('t001'), scratch.read(taskPath('t001')).replace('status: failed', 'status: pending'));

  const { ids, leftOut } = JSON.parse((await resume()).stdout);

  expect([ids, leftOut]).toEqual([
    ['t000', 't002'],
    [{ ref: 'mediator:t001', reason: expect.stringContaining('changed') }],
  ]);
});

test('Ctrl-c stops a large batch whole', async () => {
  const ids = idsUpTo(200);
  const scratch = aScratch(failedTeam(ids));
  const before = scratch.tree();
  const resume = await suspendAt(scratch, ['task', 'retry', ...ids], {
    call: 'openSync',
    path: 't040.md.swarmtop-tmp',
  });

  process.kill(resume.pid, 'SIGINT');

  expect(await resume()).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('interrupted. Nothing was written'),
  });
  expect(scratch.tree()).toEqual(before);
});

test('a slow batch shows its progress, and is finished by the next command if it is killed', async () => {
  const ids = idsUpTo(200);
  const scratch = aScratch(failedTeam(ids));
  const slow = await suspendAt(scratch, ['task', 'retry', ...ids], { call: 'openSync', path: 't040.md.swarmtop-tmp' });
  // The pause is the fault: it outlasts the time after which the lock is refreshed.
  await new Promise((resolve) => setTimeout(resolve, 5500));
  expect(await slow()).toMatchObject({ code: 0, stderr: expect.stringContaining('Writing file 64 of 201') });
  const killed = await suspendAt(scratch, ['task', 'skip', ...ids], { call: 'renameSync', path: 't100.md$' });

  process.kill(killed.pid, 'SIGKILL');
  await scratch.run('doctor');

  expect(await statuses(scratch)).toEqual(ids.map(() => 'skipped'));
  await scratch.json('undo', '--yes');
  expect(await statuses(scratch)).toEqual(ids.map(() => 'open'));
});

test('each waiting agent of a batch gets its answer, and the batch is told only if all were waiting', async () => {
  const scratch = aScratch(failedTeam(idsUpTo(3)));
  const waiters = ['t000', 't001'].map((id) =>
    scratch.start(['escalate', id, '--as', 'backend', '--reason', 'timeout', '--wait', '--json']),
  );
  for (const { seen } of waiters) await eventually(() => seen.stderr).toContain('Waiting for');

  expect(await scratch.json('task', 'skip', ...idsUpTo(3))).toMatchObject({
    told: false,
    delivery: expect.stringContaining('1 of the tasks'),
  });

  for (const { ended } of waiters) expect(JSON.parse((await ended).stdout)).toEqual({ user_decision: 'skip' });
});

test('a batch is not undone once an agent has taken one of its tasks', async () => {
  const scratch = aScratch(failedTeam(idsUpTo(3)));
  await scratch.json('task', 'retry', ...idsUpTo(3));
  await scratch.act('claim', 't001', {}, { as: 'backend' });

  expect(await scratch.run('undo', '--yes')).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('acted on since'),
  });
});

test("a batch's follow-up stays until its last task is acted on, and names those that it no longer covers", async () => {
  const scratch = aScratch(failedTeam(idsUpTo(3)));
  const { line } = await scratch.json('task', 'retry', ...idsUpTo(3));
  const followUps = async () =>
    (await scratch.json('inbox', 'list')).filter(({ title }) => title.includes('Retried 3 tasks'));

  await scratch.act('skip', 't001');

  expect(await followUps()).toMatchObject([
    { line: expect.stringContaining(`${line} This no longer holds for t001,`) },
  ]);
  for (const id of ['t000', 't002']) await scratch.act('claim', id, {}, { as: 'backend' });
  expect(await followUps()).toEqual([]);
});

test('every command that reads says at once that a batch was cut short', async () => {
  const ids = idsUpTo(4);
  const scratch = aScratch(failedTeam(ids));
  const readers = [['status'], ['status', '--line'], ['task', 'list'], ['inbox', 'list'], ['log']];
  const warning = async () => {
    const runs = await Promise.all(readers.map((words) => scratch.run(...words)));
    return runs.map(({ stdout, stderr }) => (stdout + stderr).includes('cut short'));
  };
  const writer = await suspendAt(scratch, ['task', 'retry', ...ids], { call: 'renameSync', path: 't002.md$' });
  expect(await warning()).toEqual(readers.map(() => false));

  process.kill(writer.pid, 'SIGKILL');
  await eventually(() => existsSync(`/proc/${writer.pid}`)).toBe(false);

  expect(await warning()).toEqual(readers.map(() => true));
  await scratch.run('doctor');
  expect(await warning()).toEqual(readers.map(() => false));
});

test('undo after a killed batch takes that batch back, and after a killed undo nothing older', async () => {
  const ids = idsUpTo(4);
  const scratch = aScratch(failedTeam([...ids, 'older']));
  await scratch.act('skip', 'older');
  const kill = (...args) => startWithFault(scratch, args, { how: 'kill', call: 'renameSync', path: 't002.md$' }).ended;
  const asBefore = ['skipped', ...ids.map(() => 'failed')];

  await kill('task', 'retry', ...ids);
  expect((await scratch.json('undo', '--yes')).summary).toContain('Retried 4 tasks');
  expect(await statuses(scratch)).toEqual(asBefore);

  await scratch.json('task', 'retry', ...ids);
  await kill('undo', '--yes');
  expect(await scratch.run('undo', '--yes')).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('First finished'),
  });
  expect(await statuses(scratch)).toEqual(asBefore);
  expect((await scratch.json('undo', '--yes')).summary).toContain('Skipped older');
});
