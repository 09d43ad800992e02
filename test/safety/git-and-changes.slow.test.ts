import { rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findConflict } from '../../src/files/conflict-markers.ts';
import { aMessage, BOARD, boardFiles } from '../support/bbs-files.ts';
import { LOG as CHAT_LOG, chatFiles, QUEUE } from '../support/chat-files.ts';
import { startWithFault } from '../support/faults.ts';
import { aRepository } from '../support/git-repository.ts';
import { INDEX, LOG, STATE, shopFiles, taskPath } from '../support/mediator-files.ts';
import { POND_TASKS, pondFiles } from '../support/pond-files.ts';
import { aScratch, eventually } from '../support/scratch.ts';

const TASK = taskPath('02-payment-api');
const SKIP = 'task skip 02-payment-api';
const POST = 'bbs add --from dev --to test --type bug --summary Broken';
const CLAIM = 'task claim open --agent coder';
const aBoard = () => boardFiles([aMessage(1)]);
const MARKERS = '<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> other\n';

/** Leaves a real merge conflict on the file's second line, or on its first if it has only one. */
function withConflict(files, path) {
  const scratch = aRepository(files);
  const variant = (spaces) => files[path].replace(/^(.*\n.*|.*)(?=\n)/, `$1${spaces}`);
  scratch.branch('other', { [path]: variant(' ') });
  scratch.write(path, variant('  ')).commitAll();
  expect(scratch.tryGit('merge', 'other').stdout).toContain('CONFLICT');
  return scratch;
}

test.each([
  [TASK, shopFiles, SKIP],
  [INDEX, shopFiles, SKIP],
  [LOG, shopFiles, SKIP],
  [STATE, shopFiles, 'mode commander'],
  [POND_TASKS, pondFiles, CLAIM],
  [BOARD, aBoard, POST],
  [QUEUE, chatFiles, 'chat pass'],
  [QUEUE, chatFiles, 'chat restore nova iris --yes'],
  [CHAT_LOG, chatFiles, 'chat say Hello --as user'],
])('a conflict in %s is a problem with its line, and is not written over', async (path, files, command) => {
  const scratch = withConflict(files(), path);
  const before = scratch.tree();

  const { code, stderr } = await scratch.run(...command.split(' '), '--dir', '.');

  expect(code, stderr).toBe(1);
  expect(stderr).toContain(`${scratch.path(path)}:2: the file holds an unresolved git merge conflict`);
  expect(scratch.tree()).toEqual(before);
  expect((await scratch.json('status', '--dir', '.')).problems).toContainEqual(
    expect.objectContaining({ path: scratch.path(path), line: 2, message: expect.stringContaining('conflict') }),
  );
});

test('a conflict at the end of a long log has its true line', async () => {
  const scratch = aScratch({ ...shopFiles(), [LOG]: `${'- 2026-01-05 09:00 note\n'.repeat(5000)}${MARKERS}` });
  await eventually(async () => (await scratch.open()).snapshot.problems).toMatchObject([{ line: 5001 }]);
});

test.each([
  [MARKERS.replaceAll('\n', '\r\n'), 0],
  ['a\n<<<<<<< ours\n||||||| base\n=======\n>>>>>>> theirs\n', 2],
  [`\`\`\`yaml\n${MARKERS}\`\`\`\n`, 8],
  [`\`\`\`ts\n${MARKERS}\`\`\`\n`, -1],
  ['Title\n=======\n>>>>>>> a deep quotation\n', -1],
  ['It stopped at <<<<<<< HEAD\n=======\n', -1],
])('%j has a conflict at %i', (text, offset) => expect(findConflict(text)).toBe(offset));

test('markers that are said in the chat stay text', async () => {
  const scratch = aScratch(chatFiles());
  await scratch.json('chat', 'say', `Look:\n${MARKERS}`, '--as', 'user');

  const { problems, queues } = await scratch.json('status');

  expect(problems).toEqual([]);
  expect(queues[0].entries.at(-1).text).toContain('<<<<<<< HEAD');
});

test.each([
  [shopFiles, SKIP],
  [pondFiles, CLAIM],
  [aBoard, POST],
  [chatFiles, 'chat pass'],
])('undo is refused on another branch, and works back on its own: %#', async (files, command) => {
  const scratch = aRepository(files());
  await scratch.json(...command.split(' '), '--dir', '.');
  scratch.commitAll();
  scratch.git('checkout', '-b', 'other');

  const refused = await scratch.run('undo', '--yes', '--dir', '.');

  expect(refused).toMatchObject({ code: 3, stderr: expect.stringContaining('branch main, and other is checked out') });
  expect(scratch.git('status', '--porcelain')).toBe('');
  scratch.git('checkout', 'main');
  await scratch.json('undo', '--yes', '--dir', '.');
  expect(scratch.git('status', '--porcelain')).not.toBe('');
});

test('files that git ignores belong to no branch, so their changes can be undone on any', async () => {
  const scratch = aRepository({ ...shopFiles(), '.gitignore': '.agent-team\n' });
  await scratch.act('skip', '02');
  scratch.git('checkout', '-b', 'other');

  await scratch.json('undo', '--yes');

  expect(scratch.read(TASK)).toContain('status: failed');
});

test("another branch's files are not reported as an overwrite", async () => {
  const scratch = aRepository(shopFiles());
  scratch.git('branch', 'other');
  await scratch.act('skip', '02');
  scratch.commitAll();
  scratch.git('checkout', 'other');

  expect((await scratch.open()).snapshot.inbox.map(({ kind }) => kind)).toEqual(['failed']);
});

test('what a crash leaves is hidden from git, and is not finished on another branch', async () => {
  const scratch = aRepository(shopFiles());
  await startWithFault(scratch, SKIP.split(' '), { how: 'kill', call: 'renameSync', path: '02-payment-api.md$' }).ended;
  expect(scratch.has('.agent-team/.swarmtop-intent')).toBe(true);
  expect(scratch.git('status', '--porcelain')).toBe('');
  scratch.git('checkout', '-b', 'other');

  expect((await scratch.run('doctor')).stdout).toContain('it was begun on the git branch main');

  expect(scratch.git('status', '--porcelain')).toBe('');
});

test('a team that is linked into two worktrees counts once, in the project that holds it', async () => {
  const scratch = aRepository(shopFiles());
  scratch.git('worktree', 'add', '../a-copy');
  rmSync(scratch.path('../a-copy/.agent-team'), { recursive: true });
  symlinkSync(scratch.path('.agent-team'), scratch.path('../a-copy/.agent-team'));

  const { sources, tasks } = await scratch.json('status', '--dir', '..');

  expect(sources).toMatchObject([{ id: 'mediator', path: scratch.dir }]);
  expect(tasks).toHaveLength(6);
  expect((await scratch.json('status', '--dir', '../a-copy')).tasks).toHaveLength(6);
});

test("in a linked worktree too, swarmtop's own files are excluded, once", async () => {
  const scratch = aRepository(aBoard());
  scratch.git('worktree', 'add', '../linked');
  for (let run = 0; run < 2; run++) await scratch.json(...POST.split(' '), '--dir', '../linked');
  scratch.write('docs/bbs/.swarmtop-intent', '');

  expect(scratch.git('status', '--porcelain')).toBe(` M ${BOARD}\n`);
  expect(scratch.read('.git/info/exclude').match(/^\.swarmtop-\*$/gm)).toHaveLength(1);
});
