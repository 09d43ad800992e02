import { closeSync, openSync, writeSync } from 'node:fs';
import { expect, test } from 'vitest';
import { commitPlan } from '../../src/swarm/act/job.ts';
import { BOARD, boardFiles, someMessages } from '../support/bbs-files.ts';
import { chatFiles, QUEUE } from '../support/chat-files.ts';
import { suspendAt } from '../support/faults.ts';
import { INDEX, STATE, shopFiles, taskPath } from '../support/mediator-files.ts';
import { aPond, POND_TASKS, pondFiles, pondTask, pondText } from '../support/pond-files.ts';
import { aScratch } from '../support/scratch.ts';

const overwritten = async (scratch, options) =>
  (await scratch.open(options)).snapshot.inbox.filter(({ kind }) => kind === 'overwritten');

test.each([
  ['Pond', pondFiles, POND_TASKS, 'task claim open --agent coder'],
  ['the mediator', shopFiles, taskPath('02-payment-api'), 'task retry 02-payment-api'],
  ["the mediator's mode", shopFiles, STATE, 'mode commander'],
  ['the BBS', () => boardFiles(someMessages(2)), BOARD, 'bbs add --from dev --to test --type bug --summary Broken'],
  ['the chat', chatFiles, QUEUE, 'chat say Hello --as nova'],
])(
  '%s: a stale copy is reported, even one saved before we could read our change back',
  async (_, files, path, words) => {
    const scratch = aScratch(files());
    const stale = scratch.read(path);
    const call = path === POND_TASKS ? 'fsyncSync' : 'renameSync';
    const resume = await suspendAt(scratch, words.split(' '), { how: 'after', call, path: `${path}$` });
    scratch.write(path, stale);

    expect(await resume()).toMatchObject({ code: 0 });
    expect(await overwritten(scratch)).toMatchObject([{ tier: 2, why: expect.stringContaining('overwritten') }]);
    expect(await overwritten(scratch, { now: () => Date.now() + 11 * 60_000 })).toEqual([]);
  },
);

test.each([
  ['before', 1],
  ['after', 2],
])('a stale copy is reported though its writer had the file empty as we looked %s our change', async (_, look) => {
  const scratch = aPond();
  scratch.env.SWARMTOP_NO_NOTICES = '1';
  const stale = scratch.read(POND_TASKS);
  const swarm = await scratch.open();
  const [open] = swarm.sources;
  // The last good view is then not of the file that we change.
  scratch.write(POND_TASKS, pondText([]));
  open.freshView();
  scratch.write(POND_TASKS, stale);
  const read = open.source.read.bind(open.source);
  let looks = 0;
  open.source.read = (...args) => {
    if (++looks !== look) return read(...args);
    const copy = scratch.read(POND_TASKS);
    scratch.write(POND_TASKS, '');
    const reading = read(...args);
    scratch.write(POND_TASKS, copy);
    return reading;
  };
  const path = scratch.path(POND_TASKS);
  const plan = (files) => {
    const text = files.text(path).replace('"status": "open"', '"status": "done"');
    return { summary: 'Finished it', subject: 'open', edits: [{ op: 'write', path, text }] };
  };

  await commitPlan(swarm, open, { action: 'complete', actor: { name: 'user' } }, plan);
  expect(await overwritten(scratch)).toEqual([]);
  scratch.write(POND_TASKS, stale);

  expect(await overwritten(scratch)).toMatchObject([{ subject: 'open' }]);
});

test('a copy from before two of our changes is reported; our own way back is not', async () => {
  const scratch = aScratch(shopFiles());
  const stale = scratch.read(taskPath('06-docs'));
  await scratch.act('claim', '06-docs', { agent: 'writer' });
  await scratch.act('fail', '06-docs', { reason: 'No time' });
  const failed = scratch.read(taskPath('06-docs'));

  scratch.write(taskPath('06-docs'), stale);
  expect(await overwritten(scratch)).toMatchObject([{ subject: '06-docs' }]);

  scratch.write(taskPath('06-docs'), failed);
  await scratch.act('retry', '06-docs');
  expect(await overwritten(scratch)).toEqual([]);
});

test.each([
  ['Pond', pondFiles],
  ['the mediator', shopFiles],
])('%s: undoing a new task is no overwrite', async (_, files) => {
  const scratch = aScratch(files());
  await scratch.act('add', null, { title: 'A slip' });
  await scratch.json('undo', '--yes');

  expect(await overwritten(scratch)).toEqual([]);
});

test("another process's change is no overwrite when its record is seen before its file", async () => {
  const scratch = aScratch(boardFiles());
  const swarm = await scratch.open();
  expect(swarm.snapshot.messages).toEqual([]);
  await scratch.act('post', null, { from: 'dev', to: 'test', type: 'bug', summary: 'Broken' });

  swarm.changed();

  expect(swarm.snapshot).toMatchObject({
    inbox: expect.not.arrayContaining([expect.objectContaining({ kind: 'overwritten' })]),
    messages: [{ summary: 'Broken' }],
  });
});

test('an agent that moves a task on has overwritten nothing', async () => {
  const scratch = aPond();
  await scratch.act('claim', 'open', { agent: 'coder' });
  scratch.write(POND_TASKS, scratch.read(POND_TASKS).replace('"status": "claimed"', '"status": "done"'));

  expect(await overwritten(scratch)).toEqual([]);
});

test('a save between our read and our write is kept, and we plan again', async () => {
  const scratch = aScratch(shopFiles());
  const resume = await suspendAt(scratch, ['task', 'skip', '06-docs'], { call: 'fsyncSync', path: 'index.md' });
  scratch.write(INDEX, `${scratch.read(INDEX)}\nA note by the scheduler\n`);

  expect(await resume()).toMatchObject({ code: 0 });
  expect(scratch.read(INDEX)).toMatch(/06-docs.*skipped.*A note by the scheduler/s);
});

test('a file that its writer has just truncated is not replaced under it', async () => {
  const scratch = aScratch(shopFiles());
  const swarm = await scratch.open();
  let fd = null;
  const plan = (files) => {
    if (fd === null) {
      fd = openSync(scratch.path(STATE), 'w');
      setTimeout(() => writeSync(fd, 'theirs\n'));
    }
    const path = scratch.path(STATE);
    return { summary: 'Added a line', edits: [{ op: 'write', path, text: `${files.text(path)}ours\n` }] };
  };

  await commitPlan(swarm, swarm.sources[0], { action: 'mode', actor: { name: 'user' } }, plan);

  closeSync(fd);
  expect(scratch.read(STATE)).toBe('theirs\nours\n');
});

test('of a run of claims, exactly those that stale copies take back are reported', async () => {
  const scratch = aScratch(pondFiles({ tasks: [...'abcdef'].map((id) => pondTask(id)) }));
  scratch.env.SWARMTOP_NO_NOTICES = '1';
  let copy = '';
  for (const step of 'a read b save c read d e save f'.split(' ')) {
    if (step === 'read') copy = scratch.read(POND_TASKS);
    else if (step === 'save') scratch.write(POND_TASKS, copy);
    else await scratch.act('claim', step, { agent: 'coder' });
  }

  const { tasks } = (await scratch.open()).snapshot;
  expect(tasks.filter(({ status }) => status === 'open').map(({ id }) => id)).toEqual([...'bde']);
  expect((await overwritten(scratch)).map(({ subject }) => subject).sort()).toEqual([...'bde']);
});
