import { readdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openDashboard } from '../../support/dashboard.ts';
import { INDEX, LOG, mediatorFiles, SHOP_TASKS, shopFiles, taskFile, taskPath } from '../../support/mediator-files.ts';
import { aScratch, eventually } from '../../support/scratch.ts';

const CART = '03-cart-page';
const FOLDER = '.agent-team/escalations';
const ESCALATE = ['escalate', CART, '--as', 'frontend', '--reason', 'max_attempts', '--error', 'No design'];

const names = (scratch) =>
  (scratch.has(FOLDER) ? readdirSync(scratch.path(FOLDER)) : []).filter((name) => name[0] !== '.');
const stored = (scratch) =>
  names(scratch)
    .map((name) => JSON.parse(scratch.read(`${FOLDER}/${name}`)))
    .sort((a, b) => a.number - b.number);

async function aWaiter(scratch) {
  const waiter = scratch.start([...ESCALATE, '--wait', '--json']);
  await eventually(() => stored(scratch).at(-1)?.waiter?.pid).toBe(waiter.child.pid);
  await eventually(() => scratch.has('.agent-team/.swarmtop-lock')).toBe(false);
  return { ...waiter, answer: async () => JSON.parse((await waiter.ended).stdout) };
}

const editByHand = (scratch, fields) =>
  scratch.write(taskPath(CART), taskFile(CART, { ...SHOP_TASKS[CART], ...fields }));

test('an escalation fails the task, and is stored and logged once', async () => {
  const scratch = aScratch(shopFiles());
  await scratch.json(...ESCALATE);
  const once = scratch.tree();
  await scratch.json(...ESCALATE);
  expect(scratch.tree()).toEqual(once);
  expect(scratch.read(INDEX)).toContain('| frontend | ❌ failed |');
  expect(scratch.read(LOG)).toContain(`escalate ${CART} reason=max_attempts attempts=1 by=frontend: No design\n`);
  expect(stored(scratch)).toMatchObject([
    {
      version: 1,
      kind: 'escalate',
      agent_name: 'frontend',
      task_id: CART,
      files_scope: ['src/pages/**'],
      decision: null,
    },
  ]);
  await expect(scratch.act('reopen', CART, {}, { as: 'frontend' })).rejects.toThrow("waits for the owner's decision");
});

test.each([
  ['retry', CART, { note: '再试\n"now"' }, { user_decision: 'retry', note: '再试\n"now"' }],
  ['swap', CART, { agent: 'fullstack' }, { user_decision: 'swap_agent', new_agent: 'fullstack' }],
  ['skip', CART, {}, { user_decision: 'skip' }],
  ['takeover', CART, {}, { user_decision: 'user_takeover' }],
  ['abort', null, {}, { user_decision: 'abort' }],
])('%s reaches the waiting process', async (action, target, inputs, answer) => {
  const scratch = aScratch(shopFiles());
  const waiter = await aWaiter(scratch);
  expect(await (await scratch.act(action, target, inputs)).delivery).toMatchObject({ told: true });
  expect(await waiter.answer()).toEqual(answer);
  expect((await scratch.open()).snapshot.inbox.filter(({ tier }) => tier === 3)).toEqual([]);
});

test('a killed waiter gets the decision when it runs again, once; a second failure asks again', async () => {
  const scratch = aScratch(shopFiles());
  const killed = await aWaiter(scratch);
  killed.child.kill('SIGKILL');
  await killed.ended;
  expect(await scratch.json('task', 'retry', CART)).toMatchObject({ told: false });
  expect(await scratch.json(...ESCALATE, '--wait')).toEqual({ user_decision: 'retry' });
  expect(scratch.read(taskPath(CART))).toContain('status: pending   #');
  expect(await scratch.run('undo', '--yes')).toMatchObject({ code: 3, stderr: expect.stringContaining('been given') });
  expect((await scratch.run(...ESCALATE, '--wait', '--timeout', '0.1')).code).toBe(4);
  expect(stored(scratch)).toMatchObject([{ delivered_at: expect.any(String) }, { decision: null, waiter: null }]);
});

test('an answer that was never taken does not answer a later failure', async () => {
  const scratch = aScratch(shopFiles());
  const wait = () => scratch.act('escalate', CART, { reason: 'timeout', wait: true, timeout: 0 });
  await expect(wait()).rejects.toMatchObject({ code: 'timeout' });
  await scratch.act('retry', CART);
  await scratch.act('claim', CART);
  await expect(wait()).rejects.toMatchObject({ code: 'timeout' });
  await scratch.act('skip', CART);
  expect((await wait()).json).toEqual({ user_decision: 'skip' });
});

test('an escalation that was settled by hand says nothing about the next failure', async () => {
  const scratch = aScratch(shopFiles());
  await scratch.act('escalate', CART, { reason: 'timeout', error: 'Old' });
  editByHand(scratch, { status: 'in_progress' });
  await scratch.act('fail', CART, { reason: 'New' });
  expect((await scratch.open()).views[0].tasks[2].reason).toBe('New');
  await scratch.act('escalate', CART, { reason: 'timeout' });
  expect(stored(scratch)).toMatchObject([{ last_error: 'Old' }, { last_error: 'New' }]);
});

test('an undone decision is not delivered, and the next one is', async () => {
  const scratch = aScratch(shopFiles());
  await scratch.act('escalate', CART, { reason: 'timeout' }, { as: 'frontend' });
  await scratch.act('skip', CART);
  await scratch.json('undo', '--yes');
  const waiter = await aWaiter(scratch);
  await scratch.act('retry', CART);
  expect(await waiter.answer()).toEqual({ user_decision: 'retry' });
  expect(stored(scratch)).toHaveLength(1);
});

test('of two waiters one gets the answer, and the other is refused', async () => {
  const scratch = aScratch(shopFiles());
  const waiters = [await aWaiter(scratch), await aWaiter(scratch)];
  await scratch.act('skip', CART);
  expect((await Promise.all(waiters.map(({ ended }) => ended))).map(({ code }) => code).sort()).toEqual([0, 3]);
});

const takeover = { user_decision: 'user_takeover', note: expect.stringContaining('by hand') };

const itemOf = async (scratch) => (await scratch.open()).snapshot.inbox.find(({ subject }) => subject === CART);

test.each([
  ['set to pending', { status: 'pending' }, { user_decision: 'retry' }],
  ['set to skipped', { status: 'skipped' }, { user_decision: 'skip' }],
  ['given to writer', { status: 'failed', owner: 'writer' }, { user_decision: 'swap_agent', new_agent: 'writer' }],
  ['set to done', { status: 'done' }, takeover],
  ['removed', null, takeover],
])('a task that is %s by hand answers its waiter once the owner passes that on', async (change, fields, answer) => {
  const scratch = aScratch(shopFiles());
  const waiter = await aWaiter(scratch);
  await expect(scratch.act('pass-on', CART)).rejects.toThrow('No agent waits on something that was changed by hand');

  if (fields) editByHand(scratch, fields);
  else rmSync(scratch.path(taskPath(CART)));

  const item = await itemOf(scratch);
  expect(item).toMatchObject({ kind: 'edited', awaited: true, why: expect.stringContaining(`${CART} was ${change},`) });
  await expect(scratch.act('pass-on', item.ref, {}, { as: 'frontend' })).rejects.toThrow("the owner's decision");
  expect(await scratch.json('inbox', 'pass-on', item.ref)).toMatchObject({ told: true });
  expect(await waiter.answer()).toEqual(answer);
});

test('the dashboard passes a hand edit on in two keys', async () => {
  const scratch = aScratch(mediatorFiles({ [CART]: { owner: 'frontend' } }));
  const waiter = await aWaiter(scratch);
  editByHand(scratch, { status: 'skipped', after: [] });
  const screen = await openDashboard(scratch, { cols: 80, rows: 24 });
  await screen.shows('p pass on');

  await screen.press('p');
  await eventually(screen.words).toContain(`tell frontend to skip ${CART}`);
  await screen.press('Enter');

  expect(await waiter.answer()).toEqual({ user_decision: 'skip' });
});

test('a hand edit is no answer for a wait that runs again, and is left as it is', async () => {
  const scratch = aScratch(shopFiles());
  await scratch.json(...ESCALATE);
  editByHand(scratch, { status: 'pending' });

  expect((await scratch.run(...ESCALATE, '--wait', '--timeout', '0')).code).toBe(4);

  expect(scratch.read(taskPath(CART))).toContain('status: pending   #');
  expect(stored(scratch)).toMatchObject([{ decision: null }]);
});

test('after a hand edit that was not meant, the task is failed again and decided as usual', async () => {
  const scratch = aScratch(shopFiles());
  const waiter = await aWaiter(scratch);
  editByHand(scratch, { status: 'in_progress' });
  expect((await itemOf(scratch)).options).toEqual(['pass-on', 'fail']);

  await scratch.act('fail', CART, { reason: 'Still broken' });
  expect(await itemOf(scratch)).toMatchObject({ kind: 'failed', awaited: true });
  await scratch.act('retry', CART);

  expect(await waiter.answer()).toEqual({ user_decision: 'retry' });
});

test("another program's abort report ends the wait", async () => {
  const scratch = aScratch(shopFiles());
  const waiter = await aWaiter(scratch);
  scratch.write('.agent-team/abort-report-1.md', 'Stop');
  expect(await waiter.answer()).toEqual({ user_decision: 'abort' });
});

test('a corrupt escalation is a problem, and the task can still be decided', async () => {
  const scratch = aScratch({ ...shopFiles(), [`${FOLDER}/x.json`]: '{"version": 2}' });
  expect((await scratch.open()).views[0].problems).toMatchObject([{ message: expect.stringContaining('version 2') }]);
  await scratch.act('retry', '02');
  expect(scratch.read(`${FOLDER}/x.json`)).toBe('{"version": 2}');
});

test('the item names who is blocked on it for as long as they wait, and stays the same item', async () => {
  const scratch = aScratch(shopFiles());
  const item = async () => (await scratch.open()).snapshot.inbox.find(({ subject }) => subject === CART);
  const waiter = await aWaiter(scratch);
  const awaited = await item();
  expect(awaited).toMatchObject({ awaited: true, advice: { dismiss: expect.stringContaining('frontend is blocked') } });
  expect((await scratch.run('inbox', 'show', CART)).stdout).toContain('frontend is blocked');
  waiter.child.kill('SIGKILL');
  await waiter.ended;
  const left = await item();
  expect(left).toMatchObject({ awaited: false, why: awaited.why, options: awaited.options.slice(0, -1) });
});
