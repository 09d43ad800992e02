import { expect, test } from 'vitest';
import { aWholeSwarm } from '../support/every-system.ts';
import { shopFiles, taskPath } from '../support/mediator-files.ts';
import { aScratch } from '../support/scratch.ts';

test('the log says who did what, and undo takes back only its own actor', async () => {
  const scratch = aScratch(shopFiles());
  const original = scratch.read(taskPath('02-payment-api'));
  await scratch.act('swap', '02', { agent: 'fullstack' });
  await scratch.act('claim', '06', {}, { as: 'writer' });

  expect(await scratch.run('undo')).toMatchObject({ code: 2, stderr: expect.stringMatching(/fullstack.*--yes/s) });
  expect((await scratch.run('undo', '--yes', '--read-only')).code).toBe(3);
  expect((await scratch.json('undo', '--dry-run')).diff).toContain('+owner: backend');
  await scratch.json('undo', '--yes');

  expect(scratch.read(taskPath('02-payment-api'))).toBe(original);
  expect(scratch.read(taskPath('06-docs'))).toContain('status: in_progress');
  expect((await scratch.run('undo', '--yes')).code).toBe(3);
  expect(await scratch.json('log')).toMatchObject([
    { actor: 'user', action: 'swap', source: 'mediator', subject: '02-payment-api' },
    { actor: 'writer', action: 'claim', subject: '06-docs' },
    { actor: 'user', action: 'undo' },
  ]);
  expect((await scratch.run('log', '--limit', '1')).stdout).toMatch(
    /^[\d-]+ [\d:]+ {2}user {2}mediator {2}Undid .*\n$/,
  );
});

test('--source narrows the log, and keeps undo off the other sources', async () => {
  const scratch = aWholeSwarm();
  await scratch.json('bbs', 'done', 'm-20261201-01');
  await scratch.act('skip', '02');

  expect(await scratch.json('log', '--source', 'bbs')).toMatchObject([{ source: 'bbs' }]);
  expect(await scratch.run('undo', '--yes', '--source', 'bbs')).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('was in mediator, not bbs'),
  });
  expect(scratch.read(taskPath('02-payment-api'))).toContain('status: skipped');
});
