import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { inTerminal } from '../support/dashboard.ts';
import { aScratch, ROOT } from '../support/scratch.ts';

/** A git repository of the files as they stand, with nothing installed or built. */
function aClone(scratch) {
  const clone = join(scratch.base, 'clone');
  const files = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: ROOT });
  for (const file of files
    .toString()
    .split('\0')
    .filter((name) => name && existsSync(join(ROOT, name)))) {
    mkdirSync(dirname(join(clone, file)), { recursive: true });
    cpSync(join(ROOT, file), join(clone, file));
  }
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@localhost', ...args], {
      cwd: clone,
      env: scratch.env,
    });
  git('init', '--quiet');
  git('add', '.');
  git('commit', '--quiet', '--message', 'All');
  return clone;
}

// npm keeps the registry that the tests were started with: `npm run` passes its settings in the environment.
const npmEnv = (scratch) => ({
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^npm_(config_(local_)?prefix|package|lifecycle|command)/.test(name),
    ),
  ),
  HOME: scratch.home,
  npm_config_cache: join(ROOT, '.cache/npm'),
});
const npm = (scratch, cwd, ...args) =>
  execFileSync('npm', [...args, '--no-audit', '--no-fund', '--prefer-offline', '--loglevel=error'], {
    cwd,
    env: npmEnv(scratch),
    encoding: 'utf8',
  });

async function runsTheDemo(scratch, command, args = ['demo'], env = {}) {
  const screen = inTerminal(scratch, command, args, { env });
  let hasEnded = false;
  screen.ended.then(() => (hasEnded = true));
  await expect.poll(() => hasEnded || screen.text().includes('1 Inbox'), { timeout: 600_000 }).toBe(true);
  await screen.shows('Build the payment API', 'Do refunds');
  await screen.press('q');
  expect(await screen.ended).toMatchObject({ exitCode: 0 });
}

test("the README's command goes from a fresh clone to the demo, and what npm pack then makes runs it too", async () => {
  const scratch = aScratch();
  const clone = aClone(scratch);
  await runsTheDemo(
    scratch,
    '/bin/sh',
    ['-c', `cd "$0" && npm ci --prefer-offline --no-audit && npm run demo`, clone],
    npmEnv(scratch),
  );

  const tarball = join(clone, npm(scratch, clone, 'pack').trim().split('\n').at(-1));
  const prefix = join(scratch.base, 'global');
  const flags = ['--global', '--ignore-scripts', '--prefix', prefix, '--loglevel=warn'];
  const installed = spawnSync('npm', ['install', ...flags, tarball], {
    cwd: scratch.dir,
    env: npmEnv(scratch),
    encoding: 'utf8',
  });
  expect(installed).toMatchObject({ status: 0, stderr: '' });

  await runsTheDemo(scratch, join(prefix, 'bin/swarmtop'));
});

test.each([
  ['into a project', [], 'node_modules/.bin/swarmtop'],
  ['globally', ['--global'], 'bin/swarmtop'],
])('installed from a git URL %s, the demo runs', async (_, flags, bin) => {
  const scratch = aScratch();
  const prefix = join(scratch.base, 'installed');
  mkdirSync(prefix);
  npm(scratch, prefix, 'install', ...flags, '--prefix', prefix, `git+file://${aClone(scratch)}`);

  await runsTheDemo(scratch, join(prefix, bin));
});
