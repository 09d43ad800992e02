import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Checkouts } from '../../src/sources/agents/finding/checkouts.ts';
import { asRepository } from '../support/git-repository.ts';
import { shopFiles, taskPath } from '../support/mediator-files.ts';
import { aScratch } from '../support/scratch.ts';

/** `scripts/test-terminal.sh` names a git that can keep its references in a reftable. */
function aReftableRepository(files) {
  const scratch = aScratch(files);
  symlinkSync(process.env.SWARMTOP_TEST_GIT, scratch.path('../bin/git'));
  scratch.env.GIT_DEFAULT_REF_FORMAT = 'reftable';
  asRepository(scratch);
  expect(scratch.read('.git/HEAD')).toContain('.invalid');
  return scratch;
}

test('in a reftable repository, undo is refused on another branch and works on its own', async () => {
  const scratch = aReftableRepository(shopFiles());
  await scratch.json('task', 'skip', '02');
  scratch.commitAll();
  scratch.git('checkout', '-b', 'other');

  const refused = await scratch.run('undo', '--yes');

  expect(refused).toMatchObject({ code: 3, stderr: expect.stringContaining('branch main, and other is checked out') });
  scratch.git('checkout', 'main');
  await scratch.json('undo', '--yes');
  expect(scratch.read(taskPath('02-payment-api'))).toContain('status: failed');
});

test("a reftable repository's worktrees have their branches, and share its team", async () => {
  const scratch = aReftableRepository(shopFiles());
  scratch.git('worktree', 'add', '../fix');
  const { sources } = (await scratch.open()).snapshot;
  const branches = () => ['.', '../fix'].map((folder) => new Checkouts().at(scratch.path(folder)).branch);

  expect(branches()).toEqual(['main', 'fix']);
  scratch.git('-C', '../fix', 'checkout', '-b', 'again');
  expect(branches()).toEqual(['main', 'again']);
  expect((await scratch.json('status', '--dir', '../fix')).sources[0].path).toBe(sources[0].path);
});
