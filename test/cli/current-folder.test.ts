import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { shopFiles } from '../support/mediator-files.ts';
import { aScratch, BIN } from '../support/scratch.ts';

function runInDeletedFolder(scratch, ...args) {
  const script = 'mkdir gone && cd gone && rmdir ../gone && exec "$@"';
  const options = { cwd: scratch.base, env: scratch.env, encoding: 'utf8' };
  return spawnSync('sh', ['-c', script, 'sh', process.execPath, BIN, ...args], options);
}

test('in a deleted folder, a command that needs it names the cause', () => {
  const { status, stderr } = runInDeletedFolder(aScratch(), 'status');
  expect([status, stderr]).toEqual([1, expect.stringContaining('The current folder has been deleted')]);
});

test('in a deleted folder, a command with a full --dir works', () => {
  const scratch = aScratch(shopFiles());
  const { stdout } = runInDeletedFolder(scratch, 'status', '--json', '--dir', scratch.dir);
  expect(JSON.parse(stdout).tasks).toHaveLength(6);
});
