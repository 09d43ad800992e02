import { join } from 'node:path';
import { expect, test } from 'vitest';
import { aScratch } from '../support/scratch.ts';

/** Runs `status --json` with a fault planted in a function of Node's that swarmtop's own code calls. */
function withBrokenSort(fault) {
  const scratch = aScratch({ 'fault.cjs': `Array.prototype.toSorted = function () { ${fault} };` });
  return scratch.start(['status'], { node: ['--require', join(scratch.dir, 'fault.cjs')] }).ended;
}

test('a bug names the line of the source where it happened', async () =>
  expect(await withBrokenSort('throw new TypeError("planted")')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^swarmtop: planted \(at src\/[\w/-]+\.ts:\d+\)\n$/),
  }));

test('so does the stack of an error that nothing catches', async () => {
  const { stderr } = await withBrokenSort(
    'const error = new Error("late"); setTimeout(() => { throw error; }); return [];',
  );

  expect(stderr).toMatch(/Error: late.*\(src\/[\w/-]+\.ts:\d+\)/s);
});
