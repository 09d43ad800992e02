import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { projectAt } from '../../src/files/git-repository.ts';
import { Checkouts } from '../../src/sources/agents/finding/checkouts.ts';
import { aMessage, BOARD, boardFiles } from '../support/bbs-files.ts';
import { chatFiles, LOG } from '../support/chat-files.ts';
import { aRepository } from '../support/git-repository.ts';
import { taskFile, taskPath } from '../support/mediator-files.ts';

const TASK = taskPath('01-api');
const team = () => ({ [TASK]: taskFile('01-api', { status: 'pending', owner: '' }) });
const runIn = (scratch, folder, ...args) => scratch.start(args, { cwd: scratch.path(folder) }).ended;
const pathsSeenIn = async (scratch, folder) =>
  JSON.parse((await runIn(scratch, folder, 'status', '--json')).stdout).sources.map(({ path }) => path);

test.each([
  ['ignored', '../beside', { '.gitignore': '.agent-team\n' }],
  ['committed', '../beside', {}],
  ['committed', '.claude/worktrees/inside', {}],
])('with the team %s, a task is claimed once from the worktree %s', async (_, worktree, more) => {
  const scratch = aRepository({ ...team(), 'src/cart.js': '', ...more });
  scratch.git('worktree', 'add', worktree);

  const first = await runIn(scratch, `${worktree}/src`, 'task', 'claim', '01-api', '--as', 'ada');
  const second = await runIn(scratch, '.', 'task', 'claim', '01-api', '--as', 'bob');

  expect(first.code, first.stderr).toBe(0);
  expect(second).toMatchObject({ code: 3, stderr: expect.stringContaining('ada') });
  expect(scratch.git('-C', worktree, 'status', '--porcelain')).toBe('');
});

test('the board and the chat are the same in every worktree', async () => {
  const scratch = aRepository({ ...boardFiles([aMessage(1)]), ...chatFiles() });
  scratch.git('worktree', 'add', '../beside');

  await runIn(scratch, '../beside', ...'bbs add --from dev --to test --type bug --summary Broken'.split(' '));
  await runIn(scratch, '../beside', 'chat', 'say', 'From beside', '--as', 'user');

  expect(scratch.read(BOARD)).toContain('Broken');
  expect(scratch.read(LOG)).toContain('From beside');
  expect(scratch.git('-C', '../beside', 'status', '--porcelain')).toBe('');
  expect(await pathsSeenIn(scratch, '..')).toEqual([scratch.path('docs/bbs')]);
});

test("doctor names a worktree's copy of the board that has been edited by hand", async () => {
  const scratch = aRepository(boardFiles([aMessage(1)]));
  scratch.git('worktree', 'add', '../beside');
  expect((await scratch.run('doctor')).stdout).not.toContain('this copy');

  scratch.write(`../beside/${BOARD}`, boardFiles([aMessage(1), aMessage(2)])[BOARD]);

  expect((await scratch.run('doctor')).stdout).toContain(
    `${scratch.path('../beside/docs/bbs')}: this copy has changes`,
  );
});

test('a team that the main worktree lacks stays in the oldest worktree that has it', async () => {
  const scratch = aRepository({ 'README.md': '' });
  scratch.branch('feature', team());
  scratch.git('worktree', 'add', '../z-first', 'feature');
  await scratch.json('status');
  scratch.git('worktree', 'add', '-b', 'worker', '../a-second', 'feature');

  for (const folder of ['.', '../z-first', '../a-second'])
    expect(await pathsSeenIn(scratch, folder)).toEqual([scratch.path('../z-first')]);
});

test('init in a linked worktree sets up the repository, not a second team', async () => {
  const scratch = aRepository({ 'README.md': '# Shop\n' });
  scratch.git('worktree', 'add', '../beside');

  const { code, stderr } = await runIn(scratch, '../beside', 'init', 'mediator', 'bbs', '--yes', '--no-skill');

  expect(code, stderr).toBe(0);
  expect([scratch.has('.agent-team'), scratch.has(BOARD)]).toEqual([true, true]);
  expect(scratch.git('-C', '../beside', 'status', '--porcelain')).toBe('');
});

test.each([
  ['../depot.git', '../depot.git'],
  ['../depot/.bare', '../depot'],
  ['../depot/.git', '../depot'],
])('the worktrees of the bare clone %s are one project with one team', async (bare, root) => {
  const scratch = aRepository(team());
  scratch.git('clone', '--bare', '.', bare);
  scratch.git('-C', bare, 'worktree', 'add', scratch.path('../trees/main'), 'main');
  await pathsSeenIn(scratch, '../trees/main');
  scratch.git('-C', bare, 'worktree', 'add', scratch.path('../trees/fix'));

  const fix = new Checkouts().at(scratch.path('../trees/fix'));

  expect(fix).toMatchObject({ project: 'depot', root: scratch.path(root), branch: 'fix' });
  expect(await pathsSeenIn(scratch, '../trees/fix')).toEqual([scratch.path('../trees/main')]);
});

test('a submodule is a project of its own, also from a worktree of it', () => {
  const scratch = aRepository({ 'README.md': '' });
  scratch.git('clone', '.', '../library');
  scratch.git('-c', 'protocol.file.allow=always', 'submodule', 'add', scratch.path('../library'), 'vendor/lib');
  scratch.git('-C', 'vendor/lib', 'worktree', 'add', scratch.path('../lib-fix'));

  expect(new Checkouts().at(scratch.path('vendor/lib'))).toMatchObject({ project: 'lib', branch: 'main' });
  expect(projectAt(scratch.path('../lib-fix'))).toEqual({ name: 'lib', root: scratch.path('vendor/lib') });
});

test('git is asked again only after a change, also by a later command', async () => {
  const scratch = aRepository(team());
  scratch.git('worktree', 'add', '../beside');
  scratch.write(
    '../bin/git',
    '#!/bin/sh\necho "$*" >> "$HOME/calls"\nPATH=/usr/bin:/usr/local/bin exec git "$@"\n',
    0o755,
  );
  const callsOfStatus = async () => {
    scratch.write('../home/calls', '');
    expect(await pathsSeenIn(scratch, '../beside')).toEqual([scratch.dir]);
    return scratch.read('../home/calls');
  };

  expect(await callsOfStatus()).toContain('worktree list');
  expect(await callsOfStatus()).toBe('');
  scratch.git('-C', '../beside', 'checkout', '-b', 'other');
  expect(await callsOfStatus()).toContain('worktree list');
});

test('undo is refused while git cannot say which branch is checked out', async () => {
  const scratch = aRepository(team());
  await scratch.json('task', 'skip', '01-api');
  scratch.git('checkout', '-b', 'other');
  scratch.git('checkout', 'main');
  scratch.write('../bin/git', '#!/bin/sh\nexit 128\n', 0o755);

  expect(await scratch.run('undo', '--yes')).toMatchObject({ code: 3, stderr: expect.stringContaining('cannot say') });
  rmSync(scratch.path('../bin/git'));
  await scratch.json('undo', '--yes');
});
