/** What is kept with the owner: snoozes, dismissals, follow-ups, and which items have alerted. */
import { expect, test } from 'vitest';
import { undo } from '../../src/swarm/act/undo.ts';
import { watchForNewItems } from '../../src/swarm/desk/alerts.ts';
import { LOG, shopFiles, taskFile, taskPath } from '../support/mediator-files.ts';
import { aScratch } from '../support/scratch.ts';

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
  expect(followUp).toMatchObject({ subject: API, line: expect.stringContaining('/agent-team resume') });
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

/** A swarmtop that is open. Each look gives the subjects that it would ring for. */
async function anAlerter(scratch) {
  const swarm = await scratch.open();
  const news = [];
  const check = watchForNewItems(swarm, (items) => news.push(...items.map(({ subject }) => subject)));
  return async () => {
    for (const { reader } of [...swarm.sources, swarm.desk]) reader.distrust();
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
