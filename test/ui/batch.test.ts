/** Actions on marked rows, with real files. */
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { mediatorFiles, taskPath } from '../support/mediator-files.ts';
import { aScratch, eventually } from '../support/scratch.ts';
import { inProcess } from './in-process.tsx';

const IDS = ['a', 'b', 'c', 'd', 'e'];
const SIZE = { width: 160, height: 40 };
const aFailedTeam = () => aScratch(mediatorFiles(Object.fromEntries(IDS.map((id) => [id, { status: 'failed' }]))));
const markAllAndSkip = (dashboard) => dashboard.press('2', ...IDS.map(() => 'Space'), 'x');

test('Ctrl-c cancels a batch that is working, and the dashboard stays to say that nothing was written', async () => {
  const scratch = aFailedTeam();
  const before = scratch.tree();
  const wrapBackend = (real) => ({
    ...real,
    performBatch: (requests, channel) => once(channel.signal, 'abort').then(() => real.performBatch(requests, channel)),
  });
  const dashboard = inProcess(await scratch.open(), { size: SIZE, wrapBackend });
  markAllAndSkip(dashboard);
  expect(dashboard.press('Enter')).toContain('Ctrl-c cancel');

  dashboard.press('Ctrl-c');

  await eventually(dashboard.draw).toMatch(/interrupted\. Nothing (more )?was written/);
  expect(scratch.tree()).toEqual(before);
});

test('a batch counts the rows that it left out, and a key lists them all', async () => {
  const scratch = aFailedTeam();
  const dashboard = inProcess(await scratch.open(), { size: SIZE });
  markAllAndSkip(dashboard);
  for (const id of ['b', 'c', 'd'])
    scratch.write(taskPath(id), scratch.read(taskPath(id)).replace('status: failed', 'status: in_progress'));

  dashboard.press('Enter');

  await eventually(dashboard.draw).toMatch(/Skipped 2 tasks.*o shows all 3 warnings/s);
  expect(dashboard.press('o').match(/Left out mediator:./g)).toEqual(
    expect.arrayContaining(['b', 'c', 'd'].map((id) => `Left out mediator:${id}`)),
  );
});
