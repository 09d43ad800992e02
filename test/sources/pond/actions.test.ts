import { describe, expect, test } from 'vitest';
import { selectionOf } from '../../../src/model/selection.ts';
import { offer } from '../../../src/swarm/act/offer.ts';
import { aPond, everyPondState, POND_TASKS, pondConfig, pondEntries, pondTask } from '../../support/pond-files.ts';
import { aScratch } from '../../support/scratch.ts';

const NOW = 1_800_000_000_000;
const now = () => NOW;
const INPUTS = { agent: 'main', reason: 'No disk' };

/** For each action, the states that it starts from, and the fields that it leaves. */
const TABLE = {
  claim: { open: { status: 'claimed', claimedByAgentId: 'main' } },
  complete: { claimed: { status: 'done', claimedByAgentId: 'coder' } },
  fail: {
    open: { status: 'failed', failureReason: 'No disk' },
    claimed: { status: 'failed', claimedByAgentId: 'coder', failureReason: 'No disk' },
  },
  retry: { claimed: { status: 'open' }, failed: { status: 'open' } },
  swap: {
    claimed: { status: 'claimed', claimedByAgentId: 'main' },
    failed: { status: 'claimed', claimedByAgentId: 'main' },
  },
  skip: Object.fromEntries(
    ['open', 'claimed', 'failed'].map((id) => [id, { status: 'failed', failureReason: 'Skipped by owner' }]),
  ),
  reopen: { claimed: { status: 'open' }, done: { status: 'open' }, failed: { status: 'open' } },
};

describe.each(Object.entries(TABLE))('%s', (action, results) => {
  test.each(['open', 'claimed', 'done', 'failed'])('from %s', async (id) => {
    const tasks = everyPondState();
    const scratch = aPond({ tasks });
    const before = scratch.tree();
    const swarm = await scratch.open();
    const [view] = swarm.views;
    const offered = offer(
      swarm,
      action,
      selectionOf(
        view,
        view.tasks.find((task) => task.id === id),
      ),
    );
    expect('effect' in offered).toBe(id in results);

    const acting = scratch.act(action, id, INPUTS, { now });
    if (id in results) {
      await acting;
      const changed = ({ title, createdAtMs }) => ({ id, title, createdAtMs, updatedAtMs: NOW, ...results[id] });
      expect(pondEntries(scratch)).toEqual(tasks.map((task) => (task.id === id ? changed(task) : task)));
    } else {
      await expect(acting).rejects.toMatchObject({ code: 'refused', message: offered.refusal });
      expect(scratch.tree()).toEqual(before);
    }
  });
});

test("a new task is open, or claimed for its agent, with a UUID and exactly Pond's fields", async () => {
  const scratch = aScratch({ 'openclaw.json': pondConfig() });
  await scratch.act('add', null, { title: ' First ' }, { now });
  await scratch.act('add', null, { title: 'Second', agent: 'CODER' }, { now });
  const common = {
    id: expect.stringMatching(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/),
    createdAtMs: NOW,
    updatedAtMs: NOW,
  };
  expect(pondEntries(scratch)).toEqual([
    { ...common, title: 'First', status: 'open' },
    { ...common, title: 'Second', status: 'claimed', claimedByAgentId: 'coder' },
  ]);
});

test.each([
  ['add', null, { title: ' ' }, 'user', 'usage'],
  ['add', null, { title: 'A', agent: 'gone' }, 'user', 'usage'],
  ['add', null, { title: 'A', after: ['open'] }, 'user', 'refused'],
  ['claim', 'open', {}, 'user', 'usage'],
  ['claim', 'open', {}, 'gone', 'usage'],
  ['swap', 'claimed', { agent: 'gone' }, 'user', 'usage'],
  ['swap', 'claimed', { agent: 'coder' }, 'user', 'refused'],
  ['fail', 'open', { reason: '' }, 'user', 'usage'],
  ['fail', 'claimed', { reason: 'Skipped by owner' }, 'coder', 'refused'],
  ['retry', 'failed', {}, 'tester', 'refused'],
  ['skip', 'failed', {}, 'main', 'refused'],
  ['abort', null, {}, 'main', 'refused'],
  ['takeover', 'failed', {}, 'user', 'refused'],
])('%s %s with %j as %s is %s, and changes no byte', async (action, target, inputs, as, code) => {
  const scratch = aPond().write('team/default.json', '{"members": [{"agent_id": "gone", "name": "Gone"}]}');
  const before = scratch.tree();
  await expect(scratch.act(action, target, inputs, { as })).rejects.toMatchObject({ code });
  expect(scratch.tree()).toEqual(before);
});

test('an agent claims for itself, and the leader may retry and swap', async () => {
  const scratch = aPond();
  expect(await scratch.json('--as', 'tester', 'task', 'claim', 'open')).toMatchObject({ id: 'open', agent: 'tester' });
  expect(await scratch.run('--as', 'coder', 'task', 'claim', 'open')).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('claimed by tester'),
  });
  await scratch.act('swap', 'open', { agent: 'coder' }, { as: 'main' });
  await scratch.act('retry', 'failed', {}, { as: 'main' });
  expect(pondEntries(scratch)).toMatchObject([{ claimedByAgentId: 'coder' }, {}, {}, { status: 'open' }]);
  await scratch.act('complete', 'open', {}, { as: 'coder' });
});

test('a skip keeps its note, and can be retried but not skipped again', async () => {
  const scratch = aPond();
  await scratch.act('skip', 'failed', { note: 'Next release' });
  expect(pondEntries(scratch)[3].failureReason).toBe('Skipped by owner: Next release');
  await expect(scratch.act('skip', 'failed')).rejects.toThrow('is skipped');
  await scratch.act('retry', 'failed');
  expect(pondEntries(scratch)[3].status).toBe('open');
});

test('an abort skips every open task, even of 10,000, and leaves the rest', async () => {
  const rest = everyPondState().slice(1);
  const scratch = aPond({ tasks: [...rest, ...Array.from({ length: 10_000 }, (_, n) => pondTask(`t${n}`))] });
  expect((await scratch.act('abort')).summary).toContain('10000 open tasks');
  const entries = pondEntries(scratch);
  expect(entries.slice(0, 3)).toEqual(rest);
  expect(entries.slice(3).filter(({ failureReason }) => failureReason.startsWith('Skipped by owner'))).toHaveLength(
    10_000,
  );
  await expect(scratch.act('abort')).rejects.toThrow('no open task');
});

test('pickers put free workers first, and every option of an item applies', async () => {
  const swarm = await aPond({ agents: ['main', 'coder', 'tester', 'writer'] }).open();
  const [view] = swarm.views;
  const selection = selectionOf(view, view.inbox[0]);
  const { choices, preset } = offer(swarm, 'swap', selection);
  expect(choices.agent.map(({ value }) => value)).toEqual(['writer', 'coder', 'main']);
  expect(preset).toEqual({ agent: 'writer' });
  for (const name of [...view.inbox[0].options, 'add', 'abort'])
    expect(offer(swarm, name, selection)).toHaveProperty('effect');
});

test.each(['reopen', 'retry', 'swap'])("the leader's %s does not bring back what the owner skipped", async (action) => {
  const scratch = aPond();
  await scratch.act('skip', 'failed');
  await scratch.act('abort');
  const before = scratch.tree();
  for (const id of ['failed', 'open']) {
    await expect(scratch.act(action, id, { agent: 'coder' }, { as: 'main' })).rejects.toMatchObject({
      code: 'refused',
      message: expect.stringContaining('only the owner'),
    });
  }
  expect(scratch.tree()).toEqual(before);
});

test('a worker reopens its own task that failed or was done, as in Pond', async () => {
  const scratch = aPond();
  for (const id of ['done', 'failed']) await scratch.act('reopen', id, {}, { as: id === 'done' ? 'coder' : 'tester' });
  expect(pondEntries(scratch).map(({ status }) => status)).toEqual(['open', 'claimed', 'open', 'open']);
});

test.each([
  ['fail', 'open'],
  ['add', null],
])('%s by a name that is not on the roster is done, with a warning', async (action, target) => {
  const warnings = async (as) => (await aPond().act(action, target, { title: 'A', reason: 'No' }, { as })).warnings;
  expect(await warnings('nobody')).toEqual(['"nobody" is not on the roster. Check --as.']);
  expect(await warnings('Coder')).toEqual([]);
});

test.each([
  ['retry', 'failed', { note: 'cluster back' }, 'goes on. Hint: cluster back. See task'],
  ['skip', 'claimed', { note: 'Too late' }, 'Why: Too late. coder should stop work on it. See task'],
  ['fail', 'claimed', { reason: 'No disk!' }, 'Reason: No disk! See task'],
])('the notice of a %s keeps its sentences apart', async (action, target, inputs, words) => {
  expect((await aPond().act(action, target, inputs)).line).toContain(words);
});

test("a retry's hint reaches whoever shows or claims the task, and is not in Pond's file", async () => {
  const scratch = aPond();
  await scratch.act('retry', 'failed', { note: 'The cluster is back' });
  expect(scratch.read(POND_TASKS)).not.toContain('cluster');
  expect((await scratch.run('task', 'show', 'failed')).stdout).toMatch(/Hint\W+The cluster is back/);
  expect((await scratch.run('task', 'claim', 'failed', '--as', 'coder')).stdout).toContain(
    'for coder. Hint: The cluster is back\n',
  );
  expect(await scratch.act('swap', 'failed', { agent: 'tester' })).toMatchObject({
    data: { hint: 'The cluster is back' },
    line: expect.stringContaining('Hint: The cluster is back.'),
  });
});

test('a hint ends with its try, or with an undo', async () => {
  const scratch = aPond();
  const facts = async () => (await scratch.open()).snapshot.tasks[1].facts;
  await scratch.act('retry', 'claimed', { note: 'Undone' });
  await scratch.json('undo', '--yes');
  expect(await facts()).toEqual([]);
  await scratch.act('retry', 'claimed', { note: 'Old' });
  expect(await facts()).toEqual([{ label: 'Hint', value: 'Old' }]);
  await scratch.act('fail', 'claimed', { reason: 'No' });
  await scratch.act('reopen', 'claimed');
  expect(await facts()).toEqual([]);
});
