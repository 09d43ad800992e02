import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { chatFiles } from '../support/chat-files.ts';
import { shopFiles } from '../support/mediator-files.ts';
import { aScratch, BIN, ROOT } from '../support/scratch.ts';

const GROUP = 64_000;
const [ANN, BOB] = [64_001, 64_002];

/** Runs a command with the strictest umask, after `prefix`. */
function runStrictly(scratch, command, { prefix = [], bin = BIN, home = scratch.home } = {}) {
  const words = [...prefix, process.execPath, bin, ...command.split(' ')];
  const options = { cwd: scratch.dir, env: { ...scratch.env, HOME: home }, encoding: 'utf8' };
  const { status, stderr } = spawnSync('sh', ['-c', 'umask 077; exec "$@"', 'sh', ...words], options);
  expect(status, `${command}: ${stderr}`).toBe(0);
}

test.each([
  ['775', '664'],
  ['750', '640'],
])('in a folder of mode %s, new folders are the same and new files %s, whatever the umask', (folder, file) => {
  const scratch = aScratch();
  chmodSync(scratch.dir, folder);

  runStrictly(scratch, 'bbs init');

  const modes = readdirSync(scratch.dir, { recursive: true }).map((path) =>
    (statSync(scratch.path(path)).mode & 0o777).toString(8),
  );
  expect(modes).toEqual([folder, folder, file]);
});

test('in a sticky folder, such as /tmp, the umask decides', () => {
  const scratch = aScratch();
  chmodSync(scratch.dir, 0o1777);
  runStrictly(scratch, 'bbs init');
  expect(statSync(scratch.path('docs')).mode & 0o777).toBe(0o700);
});

const asUser = (uid) => ['setpriv', `--reuid=${uid}`, `--regid=${uid}`, `--groups=${GROUP}`];
const [program, ...flags] = asUser(ANN);
const canSwitchUser = spawnSync(program, [...flags, process.execPath, '-e', '0']).status === 0;

test.runIf(canSwitchUser)('two users of one group can each change what the other created', () => {
  const scratch = aScratch({ ...shopFiles(), ...chatFiles() });
  for (const name of ['bin', 'dist', 'package.json'])
    cpSync(join(ROOT, name), scratch.path(`../app/${name}`), { recursive: true });
  const share = `chmod -R a+rX .. && chmod 777 ../home && chgrp -R ${GROUP} . && chmod -R g+w,o= .`;
  expect(spawnSync('sh', ['-c', share], { cwd: scratch.dir }).status).toBe(0);

  for (const [uid, command] of [
    [ANN, 'escalate 03 --as frontend --reason timeout'],
    [BOB, 'task retry 03'],
    [BOB, 'escalate 02 --as backend --reason timeout'],
    [ANN, 'task add Polish'],
    [BOB, 'task skip 07'],
    [ANN, 'bbs init'],
    [BOB, 'bbs add --from dev --to test --type bug --summary Broken'],
    [ANN, 'chat say One --as iris'],
    [BOB, 'chat say Two --as iris'],
  ]) {
    const bin = scratch.path('../app/bin/swarmtop.js');
    runStrictly(scratch, command, { prefix: asUser(uid), bin, home: join(scratch.home, String(uid)) });
  }

  const stats = readdirSync(scratch.dir, { recursive: true }).map((path) => statSync(scratch.path(path)));
  expect(new Set(stats.map(({ gid, mode }) => `${gid} ${(mode & 0o067).toString(8)}`))).toEqual(
    new Set([`${GROUP} 60`]),
  );
});
