/** What is kept with the owner: snoozes, dismissals, follow-ups, and which items have alerted. */

import { existsSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { offer } from '../../src/swarm/act/offer.ts';
import { auditTrail, undo } from '../../src/swarm/act/undo.ts';
import { watchForNewItems } from '../../src/swarm/owner-state/alerts.ts';
import { keepFollowUp, settleFollowUp } from '../../src/swarm/owner-state/follow-ups.ts';
import { boardFiles } from '../support/bbs-files.ts';
import { startWithFault } from '../support/faults.ts';
import { LOG, shopFiles, taskFile, taskPath } from '../support/mediator-files.ts';
import { aScratch, eventually } from '../support/scratch.ts';

const later = (minutes) => ({ now: () => Date.now() + minutes * 60_000 });
const failedIn = async (scratch, options) =>
  (await scratch.open(options)).snapshot.inbox.filter(({ kind }) => kind === 'failed').map(({ subject }) => subject);
const followUpsIn = async (scratch, options) =>
  (await scratch.open(options)).snapshot.inbox.filter(({ tier }) => tier === 3);
const API = '02-payment-api';

test("a snoozed item comes back by itself, and the agents' files never know", async () => {
  const scratch = aScratch(shopFiles());
  const before = scratch.tree();

  await scratch.json('inbox', 'snooze', '02', '--minutes', '30');

  expect(await failedIn(scratch, later(29))).toEqual([]);
  expect(await failedIn(scratch, later(31))).toEqual([API]);
  expect(await scratch.json('inbox', 'list', '--all')).toMatchObject([{ subject: API }]);
  expect(scratch.tree()).toEqual(before);
});

test('a dismissed item stays away while it is the same, and returns when it changes', async () => {
  const scratch = aScratch(shopFiles());
  await scratch.act('dismiss', '02');

  scratch.age(taskPath(API), 5);
  expect(await failedIn(scratch, later(10_000))).toEqual([]);

  scratch.write(LOG, `${scratch.read(LOG)}- 2026-01-05 10:00 failed ${API} attempts=3: the disk is full\n`);
  expect(await failedIn(scratch)).toEqual([API]);
});

test('an outcome names its change only if that can be undone', async () => {
  const scratch = aScratch(shopFiles());
  const outcomes = [await scratch.act('snooze', '02'), await scratch.act('skip', '06')];

  expect(outcomes.map(({ undoable }) => undoable)).toEqual(auditTrail(await scratch.open()).map(({ id }) => id));
  expect((await scratch.act('escalate', '03', { reason: 'timeout' }, { as: 'scheduler' })).undoable).toBeUndefined();
});

test('a dismissal can be undone', async () => {
  const scratch = aScratch(shopFiles());
  await scratch.act('dismiss', '02');

  await undo(await scratch.open(), { actor: { name: 'user', isOwner: true }, confirmed: 'flag' }, {});

  expect(await failedIn(scratch)).toEqual([API]);
});

test('a task that was dismissed, then retried, asks again when it fails in the same way', async () => {
  const scratch = aScratch(shopFiles());
  const [task, log] = [scratch.read(taskPath(API)), scratch.read(LOG)];
  await scratch.act('dismiss', '02');
  await scratch.act('retry', '02');

  scratch.write(taskPath(API), task).write(LOG, scratch.read(LOG) + log);

  expect(await failedIn(scratch)).toEqual([API]);
});

test('a decision that nobody heard is an uncounted follow-up until the agent picks it up', async () => {
  const scratch = aScratch(shopFiles());

  const { stdout } = await scratch.run('task', 'retry', '02');

  const [followUp] = await followUpsIn(scratch);
  expect(followUp).toMatchObject({ subject: API, line: expect.stringContaining('/agent-team:agent-team resume') });
  expect(stdout).toContain('Not told');
  expect(stdout).toContain(followUp.line);
  expect((await scratch.run('status', '--line')).stdout).toContain('nothing needs you');
  expect(await followUpsIn(scratch, later(8 * 24 * 60))).toEqual([]);
  await scratch.act('claim', '02', { agent: 'backend' }, { as: 'scheduler' });
  expect(await followUpsIn(scratch)).toEqual([]);
});

test('a follow-up that was picked up does not come back when the task is pending again', async () => {
  const scratch = aScratch(shopFiles());
  await scratch.act('retry', '02');
  await scratch.act('claim', '02', { agent: 'backend' }, { as: 'scheduler' });
  await scratch.act('fail', '02', { reason: 'Again' }, { as: 'backend' });
  await scratch.act('reopen', '02', {}, { as: 'backend' });

  expect(await followUpsIn(scratch)).toEqual([]);
});

test('a follow-up can be dismissed, and the next decision makes a new one', async () => {
  const scratch = aScratch(shopFiles());
  await scratch.act('retry', '02');
  await scratch.act('dismiss', '02');
  expect(await followUpsIn(scratch)).toEqual([]);

  await scratch.act('skip', '02');

  expect(await followUpsIn(scratch)).toMatchObject([{ title: expect.stringContaining('Skipped') }]);
});

test('an unheard abort outlasts a change of mode, which replaces only the last one', async () => {
  const scratch = aScratch(shopFiles());
  for (const action of ['abort', 'observer', 'commander']) await (await scratch.act(action)).delivery;

  expect((await followUpsIn(scratch)).map(({ ref, line }) => `${ref} ${line}`).sort()).toEqual([
    expect.stringMatching(/^mediator:abort@tell The owner aborted/),
    'mediator:mediator@tell /agent-team:agent-team mode commander',
  ]);
});

test('a decision that a crash cut short is finished with its follow-up, and can be undone', async () => {
  const scratch = aScratch(shopFiles());
  const original = scratch.read(taskPath(API));
  const fault = { how: 'kill', call: 'renameSync', path: 'index\\.md$' };
  await startWithFault(scratch, ['task', 'swap', '02', '--agent', 'fullstack'], fault).ended;
  expect((await scratch.json('task', 'claim', '06', '--dry-run')).warnings.join()).toContain('change is pending');

  await scratch.json('doctor');

  expect(await followUpsIn(scratch)).toMatchObject([{ subject: API, why: 'Not told: the command was cut short.' }]);
  await scratch.json('undo', '--yes');
  expect(scratch.read(taskPath(API))).toBe(original);
  expect(await followUpsIn(scratch)).toEqual([]);
});

test.each([
  ['retry', '03'],
  ['abort', null],
])('a waiter that runs again and gets the %s ends its follow-up', async (action, target) => {
  const scratch = aScratch(shopFiles());
  const escalate = 'escalate 03 --reason timeout --wait --timeout 0.1 --as scheduler'.split(' ');
  expect((await scratch.run(...escalate)).code).toBe(4);
  await (await scratch.act(action, target)).delivery;
  expect(await followUpsIn(scratch)).toHaveLength(1);

  expect(await scratch.json(...escalate)).toEqual({ user_decision: action });

  expect(await followUpsIn(scratch)).toEqual([]);
});

test('so does a role that asks again and gets the reply', async () => {
  const scratch = aScratch(boardFiles([]));
  const ask = 'bbs add --from dev --to user --type question --summary Why? --wait --timeout 0.1 --as dev'.split(' ');
  expect((await scratch.run(...ask)).code).toBe(4);
  const [{ id }] = await scratch.json('bbs', 'list');
  await scratch.json('bbs', 'reply', id, '--summary', 'Because');
  expect(await followUpsIn(scratch)).toHaveLength(1);

  expect(await scratch.json(...ask)).toMatchObject({ summary: 'Because' });

  expect(await followUpsIn(scratch)).toEqual([]);
});

test('a notice that ends late does not bring back a follow-up that has gone', () => {
  const folder = aScratch().path('follow-ups');
  const followUp = { at: 1, place: 'here', subject: API, summary: 'Skipped', line: 'Go on', note: '' };
  keepFollowUp(folder, followUp);
  rmSync(folder, { recursive: true });

  settleFollowUp(folder, followUp, { told: false, note: 'nobody answered' });

  expect(existsSync(folder)).toBe(false);
});

test('dismissing what an agent waits on warns that it goes on waiting', async () => {
  const scratch = aScratch(shopFiles());
  scratch.start('escalate 03 --reason timeout --wait --as scheduler'.split(' '));
  const awaited = async () => (await scratch.open()).snapshot.inbox.filter((item) => item.awaited);
  await eventually(awaited).toHaveLength(1);
  const [item] = await awaited();
  const swarm = await scratch.open();

  expect(offer(swarm, 'dismiss', { view: swarm.view('mediator'), item }).effect).toContain('goes on waiting');
  expect((await scratch.act('dismiss', '03')).warnings.join()).toContain('goes on waiting');
  expect((await scratch.act('dismiss', '02')).warnings).toEqual([]);
});

test('minutes that are no number are called that', () =>
  expect(aScratch(shopFiles()).act('snooze', '02', { minutes: Number('60a') })).rejects.toThrow('must be a number'));

/** A swarmtop that is open. Each look gives the subjects that it would ring for. */
async function anAlerter(scratch) {
  const swarm = await scratch.open();
  const news = [];
  const check = watchForNewItems(swarm, (items) => news.push(...items.map(({ subject }) => subject)));
  return async () => {
    for (const { reader } of [...swarm.sources, swarm.ownerState]) reader.invalidate();
    swarm.changed(...swarm.sources);
    await swarm.settle({ fetch: () => false });
    check(swarm.snapshot);
    return news.splice(0);
  };
}

test('an item alerts once among all open swarmtops, and again only if it was settled and returns', async () => {
  const scratch = aScratch(shopFiles());
  const [one, other] = [await anAlerter(scratch), await anAlerter(scratch)];
  const set = (status) => scratch.write(taskPath('07-late'), taskFile('07-late', { status }));

  expect([await one(), await other(), await one()]).toEqual([[API], [], []]);
  set('failed');
  expect([await other(), await one()]).toEqual([['07-late'], []]);
  set('done');
  expect([await one(), await other()]).toEqual([[], []]);
  set('failed');
  expect([await one(), await other()]).toEqual([['07-late'], []]);
});

test('hidden items and follow-ups alert nobody', async () => {
  const scratch = aScratch(shopFiles());
  await scratch.act('snooze', '02');
  await scratch.act('skip', '06');
  expect(await followUpsIn(scratch)).toHaveLength(1);

  expect(await (await anAlerter(scratch))()).toEqual([]);
});

test('a dismissal ends when an open swarmtop sees the item settled by hand', async () => {
  const scratch = aScratch(shopFiles());
  const failed = scratch.read(taskPath(API));
  await scratch.act('dismiss', '02');
  const look = await anAlerter(scratch);
  await look();

  scratch.write(taskPath(API), taskFile(API, { status: 'in_progress' }));
  await look();
  scratch.write(taskPath(API), failed);

  expect(await look()).toEqual([API]);
});
