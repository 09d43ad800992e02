/** The git beneath starting and landing an agent, on real repositories. */
import { execFileSync } from 'node:child_process';
import { linkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ScratchGit } from '../../src/programs/git/scratch-git.ts';
import { WorkGit } from '../../src/programs/git/work-git.ts';
import { createRunner } from '../../src/programs/run.ts';
import { aRepository } from '../support/git-repository.ts';
import { eventually } from '../support/scratch.ts';

const workingTreeOf = (run, folder) => ScratchGit.with(run, folder, { asCommitted: true }, (git) => git.workingTree());

async function aWorktree() {
  const shop = aRepository({ 'cart.js': 'one\n', 'notes.txt': 'notes\n', '.gitignore': '.env\n' });
  const run = createRunner(shop.env);
  const main = new WorkGit(run, shop.dir);
  const path = join(shop.base, 'shop-work');
  await main.createBranch('work', 'HEAD');
  await main.addWorktree(path, 'work');
  const commit = (files) => {
    for (const [file, text] of Object.entries(files)) shop.write(join(path, file), text);
    return main.in(path).commitAll('Work');
  };
  return { shop, run, main, path, commit };
}

test('a branch knows which branch it came from, and its worktree can be asked for twice', async () => {
  const { shop, main, path } = await aWorktree();
  shop.write(join(path, 'new.js'), 'kept\n');

  await main.addWorktree(path, 'work');

  expect(shop.read(join(path, 'new.js'))).toBe('kept\n');
  expect(await main.parentOf('work')).toBe('main');
  await expect(main.addWorktree(path, 'main')).rejects.toThrow('exists already, and is no worktree of main');
});

test("the working tree is the one that a commit gives, and reading it leaves git's files as they were", async () => {
  const { shop, run, main, path, commit } = await aWorktree();
  shop.write(join(path, 'cart.js'), 'two\n').write(join(path, 'new/ä b.js'), 'new\n').write(join(path, '.env'), 'KEY');
  const before = shop.tree();

  const tree = await workingTreeOf(run, path);

  expect(shop.tree()).toEqual(before);
  expect(tree).toBe(await main.treeOf(await commit({})));
});

test.each([
  ['checked out', []],
  ['checked out nowhere', ['switch', '--detach']],
])('a merge reaches a branch that is %s, and uncommitted files stay as they are', async (_, leave) => {
  const { shop, main, commit } = await aWorktree();
  const work = await commit({ 'cart.js': 'two\n' });
  shop.write('other.js', 'other\n').commitAll();
  if (leave.length > 0) shop.git(...leave);
  shop.write('notes.txt', 'mine\r\n');

  expect(await main.mergeInto('main', work, 'Merge work')).toMatchObject({ is: 'merged' });

  expect(shop.git('show', 'main:cart.js', 'main:other.js')).toBe('two\nother\n');
  expect(shop.git('status', '--porcelain')).toBe(' M notes.txt\n');
  expect(shop.read('notes.txt')).toBe('mine\r\n');
});

test("a merge never overwrites the owner's ignored file, and never stashes", async () => {
  const { shop, main, commit } = await aWorktree();
  shop.write('.env', 'mine').git('config', 'merge.autoStash', 'true');

  await expect(main.mergeInto('main', await commit({ '.gitignore': '', '.env': 'theirs' }), 'M')).rejects.toThrow(
    /would be overwritten.*\.env/,
  );

  expect(shop.read('.env')).toBe('mine');
});

test('the stamp of the ignored files shows a rewrite that keeps size and time, and not one more hard link', async () => {
  const { shop, main, path } = await aWorktree();
  const file = join(path, '.env');
  const write = (text) => {
    writeFileSync(file, text);
    utimesSync(file, 1000, 1000);
  };
  const stamp = async () => (await main.in(path).describeIgnored()).stamp;
  write('KEY=old');
  const first = await stamp();
  await eventually(() => write('KEY=new') ?? stamp()).not.toBe(first);

  linkSync(file, join(shop.base, 'store'));
  const linked = await stamp();
  linkSync(file, join(shop.base, 'another'));
  expect(await stamp()).toBe(linked);
});

test.runIf(process.platform === 'linux')('a worktree stays for an ignored file whose name is not UTF-8', async () => {
  const { shop, main, path } = await aWorktree();
  shop.write('.git/info/exclude', '*.csv\n');
  writeFileSync(Buffer.from(join(path, 'caf\xe9.csv'), 'latin1'), 'figures');

  await expect(main.removeMerged(path, 'work', 'main')).rejects.toThrow('whose name is not UTF-8');
});

test('a branch that the owner is rebasing does not move', async () => {
  const { shop, main, commit } = await aWorktree();
  const work = await commit({ 'cart.js': 'two\n' });
  const tip = await main.tipOf('main');
  shop.git('-c', 'sequence.editor=echo break >', 'rebase', '--quiet', '--interactive', 'HEAD');

  await expect(main.mergeInto('main', work, 'M')).rejects.toThrow(
    `main is checked out or being rebased in ${shop.dir}`,
  );

  expect(await main.tipOf('main')).toBe(tip);
});

test('a conflict is committed only once its markers are gone', async () => {
  const { shop, main, path, commit } = await aWorktree();
  const work = await commit({ 'cart.js': 'two\n' });
  shop.write('cart.js', 'three\n').commitAll();
  expect(await main.mergeInto('main', work, 'M')).toEqual({ is: 'conflict', files: ['cart.js'] });
  expect(() => execFileSync('git', ['merge', 'main'], { cwd: path, env: shop.env })).toThrow();

  await expect(commit({})).rejects.toThrow('unresolved conflict in cart.js');
  await main.mergeInto('main', await commit({ 'cart.js': 'both\n' }), 'M');

  expect(shop.read('cart.js')).toBe('both\n');
});

test('a worktree is removed only when all of it is merged', async () => {
  const { shop, main, path, commit } = await aWorktree();
  shop.write(join(path, 'new.js'), 'new\n').git('config', 'status.showUntrackedFiles', 'no');

  await expect(main.removeMerged(path, 'work', 'main')).rejects.toThrow('contains modified or untracked files');
  const work = await commit({});
  await expect(main.removeMerged(path, 'work', 'main')).rejects.toThrow('work has commits that main lacks');
  await main.mergeInto('main', work, 'M');
  await main.removeMerged(path, 'work', 'main');
  await main.removeMerged(path, 'work', 'main');

  expect([shop.has(path), shop.git('branch'), shop.read('new.js')]).toEqual([false, '* main\n', 'new\n']);
});
