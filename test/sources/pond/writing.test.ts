import { readdirSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../../src/model/settings.ts';
import { undo } from '../../../src/swarm/act/undo.ts';
import {
  aPond,
  everyPondState,
  POND_TASKS,
  pondEntries,
  pondTask,
  pondText,
  startPondWriter,
} from '../../support/pond-files.ts';
import { eventually } from '../../support/scratch.ts';

const settings = { openclaw: { ...DEFAULT_SETTINGS.openclaw, notices: false } };
const takeBack = async (scratch) =>
  undo(await scratch.open(), { actor: { name: 'user', isOwner: true }, confirmed: 'flag' }, {});

const UNTIDY = `{\r
\t"tasks": [\r
\t\t// from the leader\r
\t\t{"id": "t1", "title": "A", "status": "OPEN", "createdAtMs": 1796115600, "updatedAtMs": "1796115600000", "claimedByAgentId": null, "priority": 1.50},\r
\t]\r
}`;

test.each(['utf8', 'utf16le'])(
  'a claim in %s keeps the inode, the mark, comments and unknown fields',
  async (encoding) => {
    const scratch = aPond().write(POND_TASKS, Buffer.from(`\ufeff${UNTIDY}`, encoding));
    const { ino } = statSync(scratch.path(POND_TASKS));
    await scratch.act('claim', 't1', { agent: 'coder' }, { now: () => 1800000000000 });
    const claimed = UNTIDY.replace('OPEN', 'claimed')
      .replace('"1796115600000"', '1800000000000')
      .replace('null', '"coder"');
    expect(scratch.bytes(POND_TASKS).toString(encoding)).toBe(`\ufeff${claimed}`);
    expect(statSync(scratch.path(POND_TASKS)).ino).toBe(ino);
    expect(readdirSync(scratch.path('team'))).toEqual(['default_tasks.json']);
  },
);

test("a change waits for Pond's flock, and then builds on what Pond wrote", async () => {
  const scratch = aPond();
  const writer = startPondWriter(scratch, { hold: true });
  await writer.locked;
  const before = scratch.read(POND_TASKS);
  const claim = scratch.run('task', 'claim', 'open', '--agent', 'coder');
  await eventually(() => scratch.has('team/.swarmtop-lock')).toBe(true);
  expect(scratch.read(POND_TASKS)).toBe(before);
  writer.release();
  expect([await writer.ended, (await claim).code]).toEqual([0, 0]);
  expect(pondEntries(scratch)).toMatchObject([{ status: 'claimed' }, {}, {}, {}, { id: 'pond-0' }]);
});

test('a flock that is never let go ends the wait with a message', async () => {
  const scratch = aPond();
  await startPondWriter(scratch, { hold: true }).locked;
  const thresholds = { ...DEFAULT_SETTINGS.thresholds, lockWaitSeconds: 0.3 };
  await expect(scratch.act('complete', 'claimed', {}, { settings: { thresholds } })).rejects.toThrow(
    'has held the lock',
  );
});

test('beside writers that do as Pond does, nothing is lost on either side', async () => {
  const scratch = aPond({ tasks: [] });
  const writers = ['a', 'b'].map((prefix) => startPondWriter(scratch, { prefix, count: 120 }));
  await Promise.all(writers.map(({ locked }) => locked));
  for (let n = 0; n < 20; n++) await scratch.act('add', null, { title: `Ours ${n}` }, { settings });
  expect(await Promise.all(writers.map(({ ended }) => ended))).toEqual([0, 0]);
  expect(new Set(pondEntries(scratch).map(({ id }) => id)).size).toBe(260);
});

test('of agents that race for a task, one wins', async () => {
  const scratch = aPond();
  const agents = ['main', 'coder', 'tester'];
  const codes = (await Promise.all(agents.map((agent) => scratch.run('--as', agent, 'task', 'claim', 'open')))).map(
    ({ code }) => code,
  );
  expect(codes.toSorted()).toEqual([0, 3, 3]);
  expect(pondEntries(scratch)[0].claimedByAgentId).toBe(agents[codes.indexOf(0)]);
});

test.each([
  ['swap', 'failed', { agent: 'coder' }],
  ['skip', 'claimed', {}],
  ['add', null, { title: 'New' }],
  ['abort', null, {}],
])('undo of %s survives Pond rewriting the whole file', async (action, target, inputs) => {
  const tasks = everyPondState();
  const scratch = aPond().write(POND_TASKS, JSON.stringify({ tasks }));
  await scratch.act(action, target, inputs);
  expect(await startPondWriter(scratch).ended).toBe(0);
  await takeBack(scratch);
  expect(pondEntries(scratch)).toEqual([...tasks, expect.objectContaining({ id: 'pond-0' })]);
});

test('undo refuses once an agent has touched one of its tasks', async () => {
  const scratch = aPond({ tasks: [pondTask('a'), pondTask('b')] });
  await scratch.act('abort');
  scratch.write(POND_TASKS, pondText([pondEntries(scratch)[0], pondTask('b')]));
  const before = scratch.tree();
  await expect(takeBack(scratch)).rejects.toThrow('task b has been changed since');
  expect(scratch.tree()).toEqual(before);
});

test('half a surrogate pair never reaches the file, which Pond would then refuse', async () => {
  const scratch = aPond();
  await scratch.act('add', null, { title: 'cut \ud83d' });
  expect(await startPondWriter(scratch).ended).toBe(0);
});
