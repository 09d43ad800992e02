import { chmodSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { boardFiles } from '../support/bbs-files.ts';
import { CHAT, chatFiles, lockOf } from '../support/chat-files.ts';
import { startWithFault } from '../support/faults.ts';
import { INDEX, shopFiles, taskPath } from '../support/mediator-files.ts';
import { aPond, POND_TASKS } from '../support/pond-files.ts';
import { aScratch } from '../support/scratch.ts';

const SKIP = ['task', 'skip', '02-payment-api'];
const crash = (scratch, args, call, path) => startWithFault(scratch, args, { how: 'kill', call, path }).ended;

test('a half-made change is a warning; run again, the command finishes it and says so', async () => {
  const scratch = aScratch(shopFiles());
  await crash(scratch, SKIP, 'renameSync', 'index.md$');
  scratch.age('.agent-team/.swarmtop-intent', 1);
  expect((await scratch.open()).snapshot.problems).toMatchObject([{ message: 'a change was cut short' }]);

  await expect(scratch.act('skip', '02-payment-api')).rejects.toThrow('First finished a change that was cut short');

  expect(scratch.read(INDEX)).toMatch(/02-payment-api.*skipped/);
  expect((await scratch.open()).snapshot.problems).toEqual([]);
});

test('a file edited since the crash is left alone, and the owner is shown the rest', async () => {
  const scratch = aScratch(shopFiles());
  await crash(scratch, SKIP, 'renameSync', 'index.md$');
  const edited = `${scratch.read(INDEX)}\nA note by the scheduler\n`;
  scratch.write(INDEX, edited);

  const { code, stdout } = await scratch.run('doctor');

  expect(code).toBe(1);
  expect(stdout).toMatch(/error: .*Skipped 02-payment-api.*not finished: .*index.md has been edited since/);
  expect(scratch.read(INDEX)).toBe(edited);
  expect(scratch.read(taskPath('02-payment-api'))).toContain('status: skipped');
  await scratch.act('skip', '06-docs');
});

test('finishing an unlock does not remove the lock that the agent has made since', async () => {
  const scratch = aScratch({ ...chatFiles(), [lockOf('iris')]: '' }).age(lockOf('iris'), 60);
  await crash(scratch, ['chat', 'unlock', 'iris'], 'rmSync', 'intent$');
  scratch.write(lockOf('iris'), '').age(`${CHAT}/.swarmtop-intent`, 1);

  await scratch.act('pass');

  expect(scratch.has(lockOf('iris'))).toBe(true);
});

test.each([0o600, 0o640, 0o644])('the intent is as readable as the file that it copies (mode %i)', async (mode) => {
  const scratch = aPond();
  chmodSync(scratch.path(POND_TASKS), mode);
  await crash(scratch, ['task', 'retry', 'failed'], 'ftruncateSync', 'tasks.json$');

  expect(statSync(scratch.path('team/.swarmtop-intent')).mode & 0o777).toBe(mode);
});

test.each(['../outside.txt', '.git/config', 'dangling.md', 'linked/outside.txt'])(
  'an intent that came with a repository cannot write %s',
  async (path) => {
    const scratch = aScratch({ ...chatFiles(), [`${CHAT}/.git/config`]: '' });
    symlinkSync(scratch.path('outside.txt'), scratch.path(join(CHAT, 'dangling.md')));
    symlinkSync(scratch.dir, scratch.path(join(CHAT, 'linked')));
    const steps = [{ op: 'append', path, offset: 0, bytes: btoa('planted') }];
    const intent = { version: 1, at: 0, actor: 'user', action: 'say', summary: 'Planted', steps };
    scratch.write(`${CHAT}/.swarmtop-intent`, JSON.stringify(intent));

    const { warnings } = await scratch.act('pass');

    expect(warnings.join()).toContain('lies outside this folder');
    expect([scratch.has('outside.txt'), scratch.read(`${CHAT}/.git/config`)]).toEqual([false, '']);
  },
);

test('an intent that cannot be read is kept and reported, and blocks nothing', async () => {
  const scratch = aScratch({ ...chatFiles(), [`${CHAT}/.swarmtop-intent`]: '{"version": 2' });

  await scratch.act('pass');

  expect((await scratch.open()).snapshot.problems).toMatchObject([
    { message: expect.stringContaining('cannot be read') },
  ]);
  expect(Object.values(scratch.tree())).toContain('{"version": 2');
});

test('an archive that a later command finished can be undone, topic files and all', async () => {
  const scratch = aScratch({ ...boardFiles(), 'docs/bbs/refunds.md': '# Refunds\n' });
  const before = scratch.tree();
  await crash(scratch, ['bbs', 'archive', '--summary', 'Shipped', '--yes'], 'rmSync', 'refunds.md$');
  await scratch.run('doctor');
  expect(scratch.has('docs/bbs/refunds.md')).toBe(false);

  await scratch.json('undo', '--yes');

  expect(scratch.tree()).toEqual(before);
});

test('an intent that claims to have changed a file outside its folder cannot be undone into it', async () => {
  const scratch = aScratch({ ...boardFiles(), 'notes.md': 'Mine' });
  const step = { op: 'replace', path: '../../notes.md', before: btoa('Theirs'), after: btoa('Mine') };
  const intent = { version: 1, at: Date.now(), actor: 'user', action: 'archive', summary: 'Archived', steps: [step] };
  await scratch.write('docs/bbs/.swarmtop-intent', JSON.stringify(intent)).run('doctor');

  const { code, stderr } = await scratch.run('undo', '--yes');

  expect([code, stderr]).toEqual([3, expect.stringContaining('outside its folder')]);
  expect(scratch.read('notes.md')).toBe('Mine');
});
