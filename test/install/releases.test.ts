/** The promises to users, checked against each release itself, which is built from this repository's history. */
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { everyCommand } from '../support/commands.ts';
import { aWholeSwarm } from '../support/every-system.ts';
import { shopFiles, taskPath } from '../support/mediator-files.ts';
import { aScratch, BIN, ROOT } from '../support/scratch.ts';

const RELEASES = ['ea19cec', '67e30aa'];
const API = taskPath('02-payment-api');

/** A shallow clone or an archive does not have the releases, and then these tests are reported as skipped. */
const hasHistory = RELEASES.every((commit) => spawnSync('git', ['cat-file', '-e', commit], { cwd: ROOT }).status === 0);

function build(commit, folder) {
  if (existsSync(join(folder, 'dist/main.js'))) return;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  execFileSync('tar', ['-x', '-C', folder], {
    input: execFileSync('git', ['archive', commit], { cwd: ROOT, maxBuffer: 2 ** 28 }),
  });
  execFileSync('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: folder });
  execFileSync(process.execPath, ['scripts/build.js'], { cwd: folder });
}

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

/** Every path to a value with the value's type, such as `tasks[].id string`. A source's `details` were never promised. */
function fieldsOf(value, path = '') {
  if (Array.isArray(value)) return value.flatMap((entry) => fieldsOf(entry, `${path}[]`));
  if (value === null || /\.(details|advice)$/.test(path)) return [path];
  if (typeof value !== 'object') return [path, `${path} ${typeof value}`];
  return Object.entries(value).flatMap(([key, inner]) => fieldsOf(inner, `${path}.${key}`));
}

describe.skipIf(!hasHistory).each(RELEASES)('the release %s', (commit) => {
  const folder = join(ROOT, '.cache', `release-${commit}`);
  const oldBin = join(folder, 'bin/swarmtop.js');
  const released = (scratch, ...args) => jsonWith(oldBin, scratch, ...args);

  beforeAll(() => build(commit, folder));

  test('every command and flag of it is still there, and none has a new required argument', () => {
    const manual = readFileSync(
      ['reference', 'commands'].map((name) => join(folder, `docs/${name}.md`)).find(existsSync),
      'utf8',
    );
    const usages = [
      ...manual
        .split('## All commands')[1]
        .split('\n## ')[0]
        .matchAll(/^\| `(.+?)` \|/gm),
    ].map(([, usage]) => usage);
    const commands = new Map(everyCommand().map(({ words, command }) => [words.join(' '), command]));
    const flagsOf = (command) => command?.options.map(({ long }) => long);
    expect(usages.length).toBeGreaterThan(60);

    for (const usage of usages) {
      // In `connect claude`, the second word is an argument.
      const name = /^([a-z-]+)(?: [a-z][a-z-]*(?= |$))?/.exec(usage).find((words) => commands.has(words));
      const positional =
        usage
          .slice(name.length)
          .replace(/\[.*?\]|--\S+ \S+/g, '')
          .match(/\S+/g) ?? [];
      expect(flagsOf(commands.get(name)), usage).toEqual(expect.arrayContaining(usage.match(/--[\w-]+/g) ?? []));
      expect(
        commands.get(name).registeredArguments.filter(({ required }) => required).length,
        usage,
      ).toBeLessThanOrEqual(positional.length);
    }
    const globalFlags = runWith(oldBin, aScratch(), '--help').stdout.match(/(?<=^ {2})--[\w-]+/gm);
    expect(flagsOf(commands.get(''))).toEqual(expect.arrayContaining(globalFlags));
  });

  test('every key of its config is still taken', () => {
    const keysOf = ({ properties = {} }) =>
      Object.entries(properties).flatMap(([key, inner]) => [key, ...keysOf(inner).map((name) => `${key}.${name}`)]);
    const [old, current] = [folder, ROOT].map((root) =>
      keysOf(JSON.parse(readFileSync(join(root, 'config.schema.json'), 'utf8'))),
    );

    expect(old.length).toBeGreaterThan(25);
    expect(current).toEqual(expect.arrayContaining(old));
  });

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
    const old = fieldsOf(released(aWholeSwarm(), ...words));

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
    expect([oldBin, BIN].map((bin) => runWith(bin, aWholeSwarm(), ...line.split(' ')).code)).toEqual([code, code]),
  );

  test('the journal, follow-ups and hidden items that it stored open, and its changes are undone', async () => {
    const scratch = aWholeSwarm();
    const before = await scratch.json('status');
    const { ref: question } = before.inbox.find(({ source }) => source === 'bbs');
    released(scratch, 'inbox', 'snooze', question);
    released(scratch, 'task', 'retry', '02-payment-api', '--note', 'The key is renewed');
    released(scratch, 'task', 'add', 'Write the changelog', '--agent', 'writer', '--source', 'mediator');
    released(scratch, 'bbs', 'add', '--from', 'user', '--to', 'dev', '--type', 'decision', '--summary', 'Ship it');
    released(scratch, 'task', 'skip', 'pond:open');
    released(scratch, 'chat', 'pass');
    const refsIn = (inbox) => inbox.map(({ ref }) => ref).sort();

    expect(await scratch.json('log')).toMatchObject(released(scratch, 'log'));
    expect(refsIn(await scratch.json('inbox', 'list'))).toEqual(refsIn(released(scratch, 'inbox', 'list')));
    expect(refsIn(await scratch.json('inbox', 'list'))).toContain('mediator:02-payment-api@tell');

    for (let change = 0; change < 6; change++) await scratch.json('undo', '--yes');
    const after = await scratch.json('status');
    const statusesIn = ({ tasks }) => tasks.map(({ ref, status, attempts }) => [ref, status, attempts]);
    expect(statusesIn(after)).toEqual(statusesIn(before));
    expect(after.messages.map(({ id }) => id)).toEqual(before.messages.map(({ id }) => id));
    expect(after.queues[0].order).toEqual(before.queues[0].order);
    expect(refsIn(after.inbox)).toEqual(refsIn(before.inbox));
  });

  test('an escalation that it wrote is decided by this version, and its next wait gets the decision', async () => {
    const scratch = aScratch(shopFiles());
    const wait = ['escalate', '03-cart-page', '--reason', 'timeout', '--as', 'frontend', '--wait', '--timeout'];
    expect(runWith(oldBin, scratch, ...wait, '0.2').code).toBe(4);

    await scratch.json('task', 'swap', '03-cart-page', '--agent', 'fullstack');

    expect(await scratch.json(...wait, '30')).toEqual({ user_decision: 'swap_agent', new_agent: 'fullstack' });
  });

  test('neither end links with the other, and this version says which to upgrade', () => {
    const [local, remote] = [aScratch(), aScratch(shopFiles())];
    const before = remote.read(API);
    const retryOverLink = (here, there) => {
      const ssh = `#!/bin/sh\ncd '${remote.dir}' && HOME='${remote.home}' exec node '${there}' link\n`;
      return runWith(here, local.write(join(local.bin, 'ssh'), ssh, 0o755), '--host', 'box', 'task', 'retry', '02');
    };

    expect(retryOverLink(BIN, oldBin)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('upgrade swarmtop on box'),
    });
    expect(retryOverLink(oldBin, BIN)).toMatchObject({ code: 1, stderr: expect.stringContaining('another version') });
    expect(remote.read(API)).toBe(before);
  });
});
