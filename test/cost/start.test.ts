import { spawnSync } from 'node:child_process';
import {
  chmodSync,
  chownSync,
  cpSync,
  readdirSync,
  readFileSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { ONE_COLUMN } from '../../scripts/bundle-plugins.js';
import { inTerminal, openDashboard } from '../support/dashboard.ts';
import { shopFiles } from '../support/mediator-files.ts';
import { aScratch, BIN, ROOT } from '../support/scratch.ts';

/** The real launcher, in front of a bundle that prints one word. */
function anInstall() {
  const scratch = aScratch();
  cpSync(join(ROOT, 'bin'), scratch.path('bin'), { recursive: true });
  const folder = join(scratch.home, '.cache/swarmtop/bytecode');
  const cache = join(folder, `status-${process.version}`);
  const build = (word) => scratch.write('dist/main.js', `(async function(){console.log("${word}")})`);
  const run = (args = [], env = {}) => {
    const { stdout, stderr } = spawnSync(process.execPath, [scratch.path('bin/swarmtop.js'), 'status', ...args], {
      env: { ...scratch.env, ...env },
      encoding: 'utf8',
    });
    return (stdout + stderr).trim();
  };
  /** Makes the cached bytecode print another word, which shows whether it is what runs. */
  const tamper = () => writeFileSync(cache, readFileSync(cache, 'latin1').replace('honest', 'forged'), 'latin1');
  build('honest');
  return { scratch, folder, cache, build, run, tamper };
}

function aTamperedInstall() {
  const install = anInstall();
  expect(install.run()).toBe('honest');
  install.tamper();
  return install;
}

test('the second run uses the bytecode of the first, which only its owner can read', () => {
  const { run, cache, folder } = aTamperedInstall();
  expect(run()).toBe('forged');
  expect([cache, folder].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
});

test('a new bundle of the same length and the same date is not answered from the old bytecode', () => {
  const { scratch, build, run } = anInstall();
  const backdate = () => utimesSync(scratch.path('dist/main.js'), 1, 1);
  backdate();
  expect(run()).toBe('honest');
  build('better');
  backdate();
  expect([run(), run()]).toEqual(['better', 'better']);
});

test.each([
  ['others may write the file', ({ cache }) => chmodSync(cache, 0o666)],
  ['others may write its folder', ({ folder }) => chmodSync(folder, 0o777)],
  ['it is cut short', ({ cache }) => truncateSync(cache, statSync(cache).size - 8)],
  ['it is empty', ({ cache }) => truncateSync(cache, 0)],
  ...(process.geteuid() === 0 ? [["it is another user's", ({ cache }) => chownSync(cache, 1, 1)]] : []),
])('bytecode is passed over when %s', (_, spoil) => {
  const install = aTamperedInstall();
  spoil(install);
  expect(install.run()).toBe('honest');
});

test.each([
  ['--read-only', ['--read-only'], {}],
  ['--dry-run', ['--dry-run'], {}],
  ['NODE_DISABLE_COMPILE_CACHE', [], { NODE_DISABLE_COMPILE_CACHE: '1' }],
  ['a cache folder that cannot be made', [], { XDG_CACHE_HOME: '/dev/null/cache' }],
])('nothing is cached with %s', (_, args, env) => {
  const { scratch, run } = anInstall();
  expect(run(args, env)).toBe('honest');
  expect(readdirSync(scratch.home)).toEqual([]);
});

/** Arguments for Node that make it list its own modules that were loaded. */
function listingModules(scratch) {
  const [preload, list] = ['preload.cjs', 'modules.txt'].map((name) => join(scratch.base, name));
  writeFileSync(
    preload,
    `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(list)}, process.moduleLoadList.join('\\n')));`,
  );
  return {
    node: ['--require', preload],
    loaded: () => readFileSync(list, 'utf8').replaceAll('NativeModule ', '').split('\n'),
  };
}

test('the status line loads nothing for processes, terminals or the network', async () => {
  const scratch = aScratch(shopFiles());
  const { node, loaded } = listingModules(scratch);
  const screen = inTerminal(scratch, process.execPath, [...node, BIN, 'status', '--line']);
  await screen.ended;
  await screen.shows('1 needs you');
  expect(loaded()).toContain('fs');
  expect(loaded().filter((name) => ['child_process', 'crypto', 'http', 'stream', 'tty'].includes(name))).toEqual([]);
});

test('a dashboard of files loads no HTTP client', async () => {
  const scratch = aScratch(shopFiles());
  const { node, loaded } = listingModules(scratch);
  const screen = await openDashboard(scratch, { node });
  await screen.shows('购物车');
  await screen.press('q');
  await screen.ended;
  expect(loaded()).toContain('tty');
  expect(loaded().filter((name) => /undici|^https?$/.test(name))).toEqual([]);
});

test('the characters that the bundle measures without string-width are one column to string-width too', () => {
  const all = Array.from({ length: 0x10000 }, (_, code) => String.fromCharCode(code)).filter((char) =>
    ONE_COLUMN.test(char),
  );
  expect(all).toContain('─');
  expect(all.filter((char) => stringWidth(char) !== 1)).toEqual([]);
  expect(stringWidth(all.join(''))).toBe(all.length);
});
