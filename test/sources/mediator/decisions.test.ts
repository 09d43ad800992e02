/** What the owner is shown for a decision, and what is left to decide afterwards. */
import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LOG, mediatorFiles, shopFiles, taskFile, taskPath } from '../../support/mediator-files.ts';
import { aScratch, eventually } from '../../support/scratch.ts';

const read = async (scratch) => (await scratch.open()).snapshot;
const decisions = async (scratch) => (await read(scratch)).inbox.filter(({ tier }) => tier === 1);

test("an agent's question is a question, and first while the agent is blocked", async () => {
  const scratch = aScratch(shopFiles());
  const asking = 'escalate 06-docs --as writer --reason agent_request --wait --json --error'.split(' ');
  const { ended } = scratch.start([...asking, 'Which version?']);
  await eventually(async () => (await decisions(scratch))[0].kind).toBe('question');
  const { inbox, agents } = await read(scratch);
  expect(inbox[0]).toMatchObject({ title: 'Which version?', subject: '06-docs', awaited: true });
  expect(agents.find(({ id }) => id === 'writer')).toMatchObject({ state: 'waiting', task: '06-docs' });

  await scratch.json('task', 'swap', '06-docs', '--agent', 'tester', '--note', 'Version 2');

  expect(JSON.parse((await ended).stdout)).toEqual({
    user_decision: 'swap_agent',
    new_agent: 'tester',
    note: 'Version 2',
  });
  expect(scratch.read(taskPath('06-docs'))).toMatch(/Hint from the owner.*\n> Version 2\n$/);
});

test('a stalled task is swapped in one confirmed step, and one that is worked on is not', async () => {
  const scratch = aScratch(shopFiles());
  const swap = (...flags) => scratch.run('task', 'swap', '03-cart-page', '--agent', 'fullstack', ...flags);
  expect((await swap('--yes')).code).toBe(3);
  scratch.age(taskPath('03-cart-page'), 90);
  expect((await read(scratch)).inbox.find(({ kind }) => kind === 'stalled').options).toContain('swap');
  expect(await swap()).toMatchObject({ code: 2, stderr: expect.stringContaining('frontend is not stopped') });
  expect((await swap('--yes')).code).toBe(0);
  expect((await read(scratch)).tasks[2]).toMatchObject({ status: 'open', agent: 'fullstack', attempts: 1 });
});

test.each([
  ['failed', 'has a failed task'],
  ['blocked', 'blocked'],
])('an agent whose task is %s is not called idle, nor recommended', async (status, words) => {
  const able = { write: ['src/**'] };
  const tasks = { a: { owner: 'old', status: 'failed', attempts: 3 }, b: { owner: 'held', status } };
  const itemWith = async (agents) =>
    (await decisions(aScratch(mediatorFiles(tasks, { agents })))).find(({ subject }) => subject === 'a');
  const alone = await itemWith({ old: able, held: able });
  expect([alone.options[0], alone.advice.swap]).toEqual(['retry', `to held: covers the write scope, ${words}`]);
  expect((await itemWith({ old: able, held: able, ready: able })).advice.swap).toMatch(/^to ready: .*idle/);
});

test("an abort answers the run's decisions, but not a later failure, and its undo asks them again", async () => {
  const scratch = aScratch(shopFiles());
  await scratch.act('abort');
  expect(await decisions(scratch)).toEqual([]);
  await scratch.json('undo', '--yes');
  expect(await decisions(scratch)).toMatchObject([{ subject: '02-payment-api' }]);

  await scratch.act('abort');
  scratch.write(taskPath('03-cart-page'), taskFile('03-cart-page', { owner: 'frontend', status: 'failed' }));
  expect(await decisions(scratch)).toMatchObject([{ subject: '03-cart-page' }]);
  appendFileSync(scratch.path(LOG), '- failed 02-payment-api: again\n');
  expect(await decisions(scratch)).toHaveLength(2);
});

test('of several running tasks, the one that changed last is current', async () => {
  const running = { status: 'in_progress' };
  const scratch = aScratch(mediatorFiles({ a: running, b: running, c: running }));
  scratch.age(taskPath('a'), 90).age(taskPath('c'), 20);
  expect((await read(scratch)).agents[0]).toMatchObject({ id: 'backend', state: 'active', task: 'b' });
});

test('an error keeps its lines, wherever it was left', async () => {
  const failed = { status: 'failed' };
  const tasks = { a: failed, b: { ...failed, body: 'Error: boom\n  at one\n\nMore.' }, d: {} };
  const scratch = aScratch({
    ...mediatorFiles(tasks, { log: '- failed a: boom\n  at one\n- 2026-01-05 09:40 checked\n' }),
    [taskPath('c')]: '---\nstatus: failed\nquality_gate:\n  notes: |\n    boom\n      at one\n---\n',
  });
  await scratch.act('fail', 'd', { reason: 'boom\nat one' });
  const reasons = (await read(scratch)).tasks.map(({ reason }) => reason);
  expect(reasons).toEqual([...Array(3).fill('boom\n  at one'), 'boom\nat one']);
});
