import { expect, test } from 'vitest';
import { JOURNAL_BOUNDS } from '../../src/files/journal.ts';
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
    /^[\d-]+ [\d:]+ {2}[\da-f]{7} {2}user {2}mediator {2}Undid .*\n$/,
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

test('a refused undo names the change before it, which can be undone by its id', async () => {
  const scratch = aScratch(shopFiles());
  const docs = scratch.read(taskPath('06-docs'));
  await scratch.act('skip', '06');
  await scratch.act('skip', '02');
  await scratch.act('claim', '04', {}, { as: 'frontend' });
  const [first, , claim] = await scratch.json('log');

  const { code, stderr } = await scratch.run('undo', '--yes');

  expect(code).toBe(3);
  expect(stderr).toMatch(/frontend has started 04-\S+ since/);
  expect(stderr).toContain(`"${first.summary}": \`swarmtop undo ${first.id}\``);
  await scratch.json('undo', first.id, '--yes');
  expect(scratch.read(taskPath('06-docs'))).toBe(docs);
  const refusals = [first.id, claim.id, 'nothing'].map((id) => scratch.run('undo', id, '--yes'));
  expect(await Promise.all(refusals)).toMatchObject([
    { code: 3, stderr: expect.stringContaining('undone already') },
    { code: 3, stderr: expect.stringContaining("frontend's change") },
    { code: 2, stderr: expect.stringContaining('swarmtop log') },
  ]);
});

test("the journal's order decides what undo takes back, even after the clock was set back", async () => {
  const scratch = aScratch(shopFiles());
  await scratch.act('skip', '06', {}, { now: () => Date.now() + 3_600_000 });
  await scratch.act('skip', '02');

  await scratch.json('undo', '--yes');

  expect(scratch.read(taskPath('02-payment-api'))).toContain('status: failed');
  expect(scratch.read(taskPath('06-docs'))).toContain('status: skipped');
  expect((await scratch.json('log')).map(({ subject }) => subject)).toEqual([
    '06-docs',
    '02-payment-api',
    '02-payment-api',
  ]);
});

test('a change that the journal has dropped is too old, whether or not it is named', async () => {
  const scratch = aScratch(shopFiles());
  await scratch.act('skip', '06');
  const [{ id, at }] = await scratch.json('log');
  // An entry's name ends with its size in kilobytes, so this one stands for a full journal.
  const large = `${String(Date.parse(at) + 1000).padStart(14, '0')}-a-${JOURNAL_BOUNDS.kilobytes}.steps`;
  scratch.write(`../home/.local/state/swarmtop/journal/${large}`, '');
  await scratch.act('fail', '03', { reason: 'Broken' }, { as: 'frontend' });

  for (const [code, ...named] of [[2, id], [3]]) {
    expect(await scratch.run('undo', ...named, '--yes')).toMatchObject({
      code,
      stderr: expect.stringContaining('too old to undo'),
    });
  }
});

test('an overwritten undo offers no plain undo, and its advice takes back the same change', async () => {
  const scratch = aScratch(shopFiles());
  await scratch.act('skip', '06');
  await scratch.act('skip', '02');
  const stale = scratch.read(taskPath('02-payment-api'));
  await scratch.json('undo', '--yes');
  scratch.write(taskPath('02-payment-api'), stale);

  const item = (await scratch.json('inbox', 'list')).find(({ kind }) => kind === 'overwritten');

  expect(item.options).toEqual(['dismiss']);
  await scratch.json(...item.why.match(/`swarmtop (undo \w+)`/)[1].split(' '), '--yes');
  expect(scratch.read(taskPath('02-payment-api'))).toContain('status: failed');
  expect(scratch.read(taskPath('06-docs'))).toContain('status: skipped');
  expect((await scratch.json('inbox', 'list')).map(({ kind }) => kind)).not.toContain('overwritten');
});
