import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, chownSync, closeSync, cpSync, openSync, readdirSync, rmSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startWithFault } from '../support/faults.ts';
import { mediatorFiles, taskPath } from '../support/mediator-files.ts';
import { aScratch, ROOT } from '../support/scratch.ts';

const TASK = taskPath('01-api');
const aTeam = () => aScratch(mediatorFiles({ '01-api': { status: 'in_progress' } }));
const succeeds = (...words) => spawnSync(words[0], words.slice(1)).status === 0;
const hasAcls = succeeds('setfacl', '--version');
const setAcl = (scratch, ...args) => execFileSync('setfacl', args, { cwd: scratch.dir });
const aclOf = (scratch, path) => execFileSync('getfacl', ['-n', path], { cwd: scratch.dir, encoding: 'utf8' });

test.runIf(hasAcls).each([
  ['its own ACL', ['-m', 'user:64001:rw-,group::---,other::---', TASK]],
  ['no ACL, in a folder that has a default one', ['-d', '-m', 'user:64001:rwx', '.agent-team/tasks']],
])('a file with %s has the same access after a change and its undo', async (_, args) => {
  const scratch = aTeam();
  setAcl(scratch, ...args);
  const before = [aclOf(scratch, TASK), scratch.read(TASK)];

  await scratch.json('task', 'complete', '01');

  expect(scratch.read(TASK)).toBe(before[1].replace('in_progress', 'done'));
  expect(aclOf(scratch, TASK)).toBe(before[0]);
  await scratch.json('undo', '--yes');
  expect([aclOf(scratch, TASK), scratch.read(TASK)]).toEqual(before);
});

test.runIf(hasAcls)('a change to a file with an ACL is private while cut short, and is finished', async () => {
  const scratch = aTeam();
  setAcl(scratch, '-m', 'user:64001:rw-,group::---,other::---', TASK);
  const done = scratch.read(TASK).replace('in_progress', 'done');

  const { signal } = await startWithFault(scratch, ['task', 'complete', '01'], { how: 'kill', call: 'ftruncateSync' })
    .ended;

  expect(signal).toBe('SIGKILL');
  expect(statSync(scratch.path('.agent-team/.swarmtop-intent')).mode & 0o077).toBe(0);
  await scratch.run('doctor');
  expect(scratch.read(TASK)).toBe(done);
  expect(scratch.read('.agent-team/log.md')).toContain('done 01-api');
});

test.runIf(hasAcls)("a new file does not get the rights that its folder's ACL gives to one user", async () => {
  const scratch = aTeam();
  setAcl(scratch, '-m', 'user:64001:rwx,group::r-x', '.agent-team/tasks');
  const umask = process.umask(0o022);
  onTestFinished(() => void process.umask(umask));

  const { path } = await scratch.json('task', 'add', 'Next');

  expect(aclOf(scratch, path)).toContain('group::r--');
});

const AS_BOB = ['setpriv', '--reuid=64002', '--regid=64002', '--clear-groups'];

test.runIf(succeeds(...AS_BOB, process.execPath, '-e', '0'))("another user's file keeps its owner and group", () => {
  const scratch = aTeam();
  for (const name of ['bin', 'dist', 'package.json'])
    cpSync(join(ROOT, name), scratch.path(`../app/${name}`), { recursive: true });
  execFileSync('chmod', ['-R', 'a+rwX', scratch.base]);
  chownSync(scratch.path(TASK), 64_001, 64_000);
  chmodSync(scratch.path(TASK), 0o606);

  const command = [...AS_BOB.slice(1), 'node', '../app/bin/swarmtop.js', 'task', 'complete', '01'];
  execFileSync('setpriv', command, { cwd: scratch.dir, env: scratch.env });

  expect(scratch.read(TASK)).toContain('status: done');
  expect(statSync(scratch.path(TASK))).toMatchObject({ uid: 64_001, gid: 64_000, mode: 0o100606 });
});

test.each([
  ['the state folder', () => {}],
  [
    "the team's folder, where the state folder cannot link it",
    (scratch) => scratch.write('../home/.local/state/swarmtop/replaced', ''),
  ],
])(
  'a write through a descriptor from before a change is reported with its text, and kept in %s',
  async (_, prepare) => {
    const scratch = aTeam();
    prepare(scratch);
    const fd = openSync(scratch.path(TASK), 'a');
    await scratch.json('task', 'complete', '01');
    expect((await scratch.json('status')).problems).toEqual([]);

    writeSync(fd, 'The index is missing on orders.\n');
    closeSync(fd);

    const [problem] = (await scratch.json('status')).problems;
    expect(problem).toMatchObject({ path: scratch.path(TASK), message: expect.stringContaining('missing on orders.') });
    const kept = /from (.*), and then/.exec(problem.remedy)[1];
    expect(scratch.read(kept)).toContain('missing on orders.');
    rmSync(kept);
    expect((await scratch.json('status')).problems).toEqual([]);
  },
);

test('after ten minutes, only the old files that were written to are kept', async () => {
  const scratch = aTeam();
  const fd = openSync(scratch.path(TASK), 'a');
  await scratch.act('complete', '01');
  writeSync(fd, 'Late\n');
  closeSync(fd);
  const kept = () => readdirSync(scratch.path('../home/.local/state/swarmtop/replaced'), { recursive: true }).slice(1);
  expect(kept()).toHaveLength(2);

  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 11 * 60_000 });
  onTestFinished(() => void vi.useRealTimers());

  expect((await scratch.open()).snapshot.problems).toHaveLength(1);
  expect(kept()).toEqual([expect.stringContaining('01-api.md')]);
});
