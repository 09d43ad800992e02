import { expect, test } from 'vitest';
import { offer } from '../../../src/swarm/act/offer.ts';
import { aPond, pondEntries } from '../../support/pond-files.ts';

test('a task can be renamed, and the rename undone', async () => {
  const scratch = aPond();
  const before = scratch.tree();
  await scratch.json('task', 'edit', 'claimed', '--title', 'Index it all');
  expect(pondEntries(scratch)[1]).toMatchObject({
    title: 'Index it all',
    status: 'claimed',
    claimedByAgentId: 'coder',
  });
  await scratch.json('undo', '--yes');
  expect(scratch.tree()).toEqual(before);
});

test('fields that Pond lacks are left out of its forms, and refused as flags', async () => {
  const scratch = aPond();
  const swarm = await scratch.open();
  expect(offer(swarm, 'add', { view: swarm.views[0] }).omit).toEqual(['after', 'body', 'outputs', 'gate', 'gate-note']);
  await expect(scratch.act('add', null, { title: 'A', body: 'B' })).rejects.toThrow('Leave --body out');
  await expect(scratch.act('edit-task', 'open', { after: ['done'] })).rejects.toThrow('Leave --after out');
});

test("a swap's note is the new agent's hint", async () => {
  const scratch = aPond();
  const { line } = await scratch.act('swap', 'failed', { agent: 'coder', note: 'Use staging' });
  expect(line).toContain('Hint: Use staging.');
  expect((await scratch.open()).snapshot.tasks[3].facts).toEqual([{ label: 'Hint', value: 'Use staging' }]);
});

test('an abort answers the failures before it, but not a later one', async () => {
  const scratch = aPond();
  const asking = async () =>
    (await scratch.open()).snapshot.inbox.flatMap(({ tier, subject }) => (tier === 1 ? subject : []));
  await scratch.act('abort');
  expect(await asking()).toEqual([]);
  await scratch.act('fail', 'claimed', { reason: 'No disk' }, { as: 'coder' });
  expect(await asking()).toEqual(['claimed']);
});
