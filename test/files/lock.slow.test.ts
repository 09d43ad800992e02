import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { aMessage, BOARD, boardFiles } from '../support/bbs-files.ts';
import { startWithFault, suspendAt } from '../support/faults.ts';
import { aScratch, ROOT } from '../support/scratch.ts';

const LOCK = 'docs/bbs/.swarmtop-lock';
const post = (summary) => ['bbs', 'add', '--from', 'dev', '--to', 'test', '--type', 'bug', '--summary', summary];
const summaries = (scratch) => scratch.read(BOARD).match(/(?<=summary: ).*/g);
const aBoard = () =>
  aScratch(boardFiles([aMessage(1, { summary: 'old' })])).config({ thresholds: { lockWaitSeconds: 1 } });
const BEFORE_PUBLISHING = { call: 'renameSync', path: 'bbs.md$' };

/** With no `flock` command, a process is like one on another machine. */
const elsewhere = (scratch) => ({ PATH: scratch.bin });

test('a suspended holder keeps its lock however old it gets, is named, and then finishes', async () => {
  const scratch = aBoard();
  const resume = await suspendAt(scratch, post('first'), BEFORE_PUBLISHING);
  scratch.age(LOCK, 60);

  const second = await scratch.run(...post('second'));

  expect(second.code).toBe(1);
  expect(second.stderr).toMatch(
    new RegExp(`swarmtop \\(process ${resume.pid} on .*held the lock.*Nothing was written`),
  );
  expect((await scratch.json('status')).messages).toHaveLength(1);
  expect(await resume()).toMatchObject({ code: 0 });
  expect(summaries(scratch)).toEqual(['old', 'first']);
});

test("holding the flock is no licence to remove another machine's fresh lock", async () => {
  const scratch = aBoard();
  const resume = await suspendAt(scratch, post('first'), BEFORE_PUBLISHING, elsewhere(scratch));
  scratch.age(LOCK, -60);

  expect((await scratch.run(...post('second'))).stderr).toContain(`process ${resume.pid} on`);
  expect(await resume()).toMatchObject({ code: 0 });
});

test("a holder whose lock was taken over leaves its successor's work alone, and both changes are made once", async () => {
  const scratch = aBoard();
  const first = await suspendAt(scratch, post('first'), { call: 'fsyncSync', path: 'bbs.md' }, elsewhere(scratch));
  scratch.age(LOCK, 60);
  const second = await suspendAt(scratch, post('second'), { call: 'linkSync', path: 'intent$', how: 'after' });

  const { code, stderr } = await first();

  expect(code).toBe(1);
  expect(stderr).toContain('took the lock over');
  expect(stderr).not.toContain('Nothing was written');
  expect([LOCK, 'docs/bbs/.swarmtop-intent'].map(scratch.has)).toEqual([true, true]);
  expect(await second()).toMatchObject({ code: 0 });
  expect(summaries(scratch)).toEqual(['old', 'first', 'second']);
  expect(readdirSync(scratch.path('docs/bbs'))).toEqual(['lite-team-bbs.md']);
});

test.each([
  ['its own lock', '', false],
  ["no successor's lock", 'for (const { path } of lockHoldersIn(folder)) rmSync(path);', true],
])('a holder that exits in the middle of its work removes %s', (_, takeover, stays) => {
  const scratch = aBoard();
  const contents = `import { rmSync } from 'node:fs';
    import { lockHoldersIn } from './lock-holders.ts';
    import { withLock } from './lock.ts';
    withLock({ folder: 'docs/bbs' }, 1000, ({ folder }) => { ${takeover} process.exit(7); });`;
  const outfile = join(scratch.base, 'holder.cjs');
  buildSync({ stdin: { contents, resolveDir: join(ROOT, 'src/files') }, outfile, bundle: true, platform: 'node' });

  const { status } = spawnSync(process.execPath, [outfile], { cwd: scratch.dir, env: scratch.env });

  expect([status, scratch.has(LOCK)]).toEqual([7, stays]);
});

test('a lock left by a crash is removed at once, even one that would never go stale', async () => {
  const scratch = aBoard();
  await startWithFault(scratch, post('first'), { how: 'kill', call: 'utimes', path: 'lock$' }).ended;
  scratch.age(LOCK, -60);

  expect(await scratch.run(...post('second'))).toMatchObject({ code: 0 });
  expect(readdirSync(scratch.path('docs/bbs'))).toEqual(['lite-team-bbs.md']);
});

test('without flock, a dead lock goes when it is stale', async () => {
  const scratch = aBoard();
  mkdirSync(scratch.path(LOCK));
  scratch.age(LOCK, 1);

  expect(await scratch.start(post('new'), { env: elsewhere(scratch) }).ended).toMatchObject({ code: 0 });
});

test("a dead holder's lock goes stale even if the clock has been set back since", async () => {
  const scratch = aScratch(boardFiles([aMessage(1, { summary: 'old' })])).config({
    thresholds: { lockWaitSeconds: 25 },
  });
  mkdirSync(scratch.path(LOCK));
  scratch.age(LOCK, -60);

  expect((await scratch.start(post('new'), { env: elsewhere(scratch) }).ended).code).toBe(0);

  expect(summaries(scratch)).toEqual(['old', 'new']);
});
