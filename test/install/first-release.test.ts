/** The two promises to users, checked against the first release itself, which is built from this repository's history. */
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test as anyTest, beforeAll, expect } from 'vitest';
import { everyCommand } from '../support/commands.ts';
import { aWholeSwarm } from '../support/every-system.ts';
import { shopFiles, taskPath } from '../support/mediator-files.ts';
import { aScratch, BIN, eventually, ROOT } from '../support/scratch.ts';

const FIRST_RELEASE = 'ea19cec';
const FOLDER = join(ROOT, '.cache', `release-${FIRST_RELEASE}`);
const FIRST_BIN = join(FOLDER, 'bin/swarmtop.js');
const API = taskPath('02-payment-api');

/** A shallow clone or an archive does not have the release, and then these tests are reported as skipped. */
const hasHistory = spawnSync('git', ['cat-file', '-e', FIRST_RELEASE], { cwd: ROOT }).status === 0;
const test = anyTest.skipIf(!hasHistory);

beforeAll(() => {
  if (!hasHistory || existsSync(join(FOLDER, 'dist/main.js'))) return;
  rmSync(FOLDER, { recursive: true, force: true });
  mkdirSync(FOLDER, { recursive: true });
  execFileSync('tar', ['-x', '-C', FOLDER], {
    input: execFileSync('git', ['archive', FIRST_RELEASE], { cwd: ROOT, maxBuffer: 2 ** 28 }),
  });
  execFileSync('npm', ['ci', '--prefix', FOLDER, '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: FOLDER });
  execFileSync(process.execPath, ['scripts/build.js'], { cwd: FOLDER });
});

function runWith(bin, scratch, ...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [bin, ...args], {
    cwd: scratch.dir,
    env: scratch.env,
    encoding: 'utf8',
  });
  return { code: status, stdout, stderr };
}

function jsonWith(bin, scratch, ...args) {
  const { code, stdout, stderr } = runWith(bin, scratch, '--json', ...args);
  expect(code, `${args.join(' ')}\n${stdout}${stderr}`).toBe(0);
  return JSON.parse(stdout);
}

const first = (scratch, ...args) => jsonWith(FIRST_BIN, scratch, ...args);

test('every command and flag of the first release is still there, and none has a new required argument', () => {
  const manual = readFileSync(join(FOLDER, 'docs/commands.md'), 'utf8');
  const usages = [...manual.split('## All commands')[1].matchAll(/^\| `(.+?)` \|/gm)].map(([, usage]) => usage);
  const commands = new Map(everyCommand().map(({ words, command }) => [words.join(' '), command]));
  const flagsOf = (command) => command?.options.map(({ long }) => long);
  expect(usages.length).toBeGreaterThan(60);

  for (const usage of usages) {
    const [name] = /^[a-z-]+(?: [a-z][a-z-]*(?= |$))?/.exec(usage);
    const positional =
      usage
        .slice(name.length)
        .replace(/\[.*?\]|--\S+ \S+/g, '')
        .match(/\S+/g) ?? [];
    expect(flagsOf(commands.get(name)), usage).toEqual(expect.arrayContaining(usage.match(/--[\w-]+/g) ?? []));
    expect(commands.get(name).registeredArguments.filter(({ required }) => required).length, usage).toBeLessThanOrEqual(
      positional.length,
    );
  }
  const globalFlags = runWith(FIRST_BIN, aScratch(), '--help').stdout.match(/(?<=^ {2})--[\w-]+/gm);
  expect(flagsOf(commands.get(''))).toEqual(expect.arrayContaining(globalFlags));
});

test('every key of its config is still taken', () => {
  const keysOf = ({ properties = {} }) =>
    Object.entries(properties).flatMap(([key, inner]) => [key, ...keysOf(inner).map((name) => `${key}.${name}`)]);
  const [old, current] = [FOLDER, ROOT].map((folder) =>
    keysOf(JSON.parse(readFileSync(join(folder, 'config.schema.json'), 'utf8'))),
  );

  expect(old.length).toBeGreaterThan(25);
  expect(current).toEqual(expect.arrayContaining(old));
});

/** Every path to a value with the value's type, such as `tasks[].id string`. A source's `details` were never promised. */
function fieldsOf(value, path = '') {
  if (Array.isArray(value)) return value.flatMap((entry) => fieldsOf(entry, `${path}[]`));
  if (value === null || /\.(details|advice)$/.test(path)) return [path];
  if (typeof value !== 'object') return [path, `${path} ${typeof value}`];
  return Object.entries(value).flatMap(([key, inner]) => fieldsOf(inner, `${path}.${key}`));
}

test.each([
  'status',
  'task list',
  'task show 02-payment-api',
  'agent list',
  'inbox list',
  'inbox show 02-payment-api',
  'bbs list',
  'chat show',
  'doctor',
  'mode',
  'task retry 02-payment-api --note again --dry-run',
  'task swap 02-payment-api --agent fullstack',
  'task add Changelog --agent writer --source mediator',
  'bbs add --from dev --to test --type handoff --summary Ready --as dev',
  'chat say Hello --as nova',
  'abort --source mediator --yes',
])('the JSON of "%s" keeps every field', async (line) => {
  const words = line.split(' ');
  const old = fieldsOf(first(aWholeSwarm(), ...words));

  expect(old.length).toBeGreaterThan(1);
  expect(fieldsOf(await aWholeSwarm().json(...words))).toEqual(expect.arrayContaining([...new Set(old)]));
});

test.each([
  ['task show nothing', 2],
  ['task retry 01-schema', 3],
  ['task skip 02-payment-api --as backend', 3],
  ['abort --source mediator', 2],
  ['escalate 03-cart-page --reason timeout --wait --timeout 0.2 --as frontend', 4],
])('"%s" exits with %i in both', (line, code) =>
  expect([FIRST_BIN, BIN].map((bin) => runWith(bin, aWholeSwarm(), ...line.split(' ')).code)).toEqual([code, code]),
);

test('the journal, follow-ups and hidden items that it stored open, and its changes are undone', async () => {
  const scratch = aWholeSwarm();
  const before = await scratch.json('status');
  const { ref: question } = before.inbox.find(({ source }) => source === 'bbs');
  first(scratch, 'inbox', 'snooze', question);
  first(scratch, 'task', 'retry', '02-payment-api', '--note', 'The key is renewed');
  first(scratch, 'task', 'add', 'Write the changelog', '--agent', 'writer', '--source', 'mediator');
  first(scratch, 'bbs', 'add', '--from', 'user', '--to', 'dev', '--type', 'decision', '--summary', 'Ship it');
  const refsIn = (inbox) => inbox.map(({ ref }) => ref).sort();

  expect(await scratch.json('log')).toMatchObject(first(scratch, 'log'));
  expect(refsIn(await scratch.json('inbox', 'list'))).toEqual(refsIn(first(scratch, 'inbox', 'list')));
  expect(refsIn(await scratch.json('inbox', 'list'))).toContain('mediator:02-payment-api@tell');

  for (let change = 0; change < 4; change++) await scratch.json('undo', '--yes');
  const after = await scratch.json('status');
  const statusesIn = ({ tasks }) => tasks.map(({ ref, status, attempts }) => [ref, status, attempts]);
  expect(statusesIn(after)).toEqual(statusesIn(before));
  expect(after.messages.map(({ id }) => id)).toEqual(before.messages.map(({ id }) => id));
  expect(refsIn(after.inbox)).toEqual(refsIn(before.inbox));
});

test('an escalation that it wrote is decided by this version, and its next wait gets the decision', async () => {
  const scratch = aScratch(shopFiles());
  const wait = ['escalate', '03-cart-page', '--reason', 'timeout', '--as', 'frontend', '--wait', '--timeout'];
  expect(runWith(FIRST_BIN, scratch, ...wait, '0.2').code).toBe(4);

  await scratch.json('task', 'swap', '03-cart-page', '--agent', 'fullstack');

  expect(await scratch.json(...wait, '30')).toEqual({ user_decision: 'swap_agent', new_agent: 'fullstack' });
});

test.each([
  ['this version', 'the first release', BIN, FIRST_BIN],
  ['the first release', 'this version', FIRST_BIN, BIN],
])('%s reads, acts and undoes over a link to %s', async (_, __, here, there) => {
  const [local, remote] = [aScratch(), aScratch(shopFiles())];
  local.write(
    join(local.bin, 'ssh'),
    `#!/bin/sh\ncd '${remote.dir}' && HOME='${remote.home}' exec node '${there}' link\n`,
    0o755,
  );
  const overLink = (...args) => jsonWith(here, local, '--host', 'box', ...args);
  // A question is in a kind of source that the first release does not know.
  remote.start(['ask', 'Which database?']);
  await eventually(() => remote.json('inbox', 'list', '--source', 'ask')).toHaveLength(1);

  expect(overLink('status')).toMatchObject({ sources: [{ id: 'mediator@box' }], tasks: { length: 6 }, problems: [] });
  overLink('task', 'retry', '02-payment-api', '--note', 'The key is renewed');
  expect(remote.read(API)).toContain('status: pending');
  overLink('undo', '--yes');
  expect(remote.read(API)).toContain('status: failed');
});
