/** The names, flags, exit codes and fields that scripts and agents rely on. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LOG as CHAT_LOG } from '../support/chat-files.ts';
import { argumentsOf, commandOf } from '../support/commands.ts';
import { inTerminal } from '../support/dashboard.ts';
import { aWholeSwarm } from '../support/every-system.ts';
import { shopFiles, taskPath } from '../support/mediator-files.ts';
import { aPond } from '../support/pond-files.ts';
import { aScratch, BIN, ROOT } from '../support/scratch.ts';

const run = (scratch, line) => scratch.run(...argumentsOf(`swarmtop ${line}`));

const PROMISED = {
  demo: '--keep d',
  status: '--line',
  watch: '--json',
  doctor: '',
  log: '',
  undo: '',
  skill: '--install d',
  'task list': '--status open --agent a',
  'task show': 'r',
  'task add': 't --agent a --after r s',
  'task claim': 'r --agent a',
  'task complete': 'r',
  'task fail': 'r --reason t',
  'task reopen': 'r',
  'task retry': 'r --note t',
  'task swap': 'r --agent a',
  'task skip': 'r --note t',
  'inbox list': '',
  'inbox show': 'r',
  'inbox snooze': 'r',
  'inbox dismiss': 'r',
  escalate: 'r --reason timeout --error t --wait --timeout 5',
  mode: '',
  'mode commander': '',
  'mode observer': '',
  takeover: 'r',
  abort: '',
  'bbs init': '',
  'bbs list': '--to dev',
  'bbs done': 'i',
  'bbs clear': '',
  'bbs archive': '--summary t --keep-details',
  'bbs add':
    '--from a --to b --type t --summary t --files f --verify v --need n --risk r --decision d --detail d --reply-to i --date d --wait',
  'bbs reply': 'i --summary t',
  'chat init': 'a b',
  'chat show': '',
  'chat say': 't',
  'chat pass': '',
  'chat unlock': 'a',
  'chat heal': '',
  'chat restore': '',
  'loop setup': '',
  'loop next': '',
  'loop claim': '1 --team a --plan t',
  'loop comment': '1 --status blocked t',
  'loop review': '1',
  'loop promote': '1',
  'loop decide': '1 t',
  'loop grant': '',
  'loop gate': '--force',
  'loop train': '1 2 --name n',
  'loop merge': 't',
  'loop deploy': '',
  'loop freeze': '',
  'loop unfreeze': '',
  'loop pause': '',
  'loop restart': '1 2',
  'loop scorecard': '',
};

test('every promised command takes its flags, and the common ones', () => {
  const common = '--dir a --dir b --as n --json --yes --dry-run --read-only --host h --source s';
  for (const [words, rest] of Object.entries(PROMISED)) {
    expect(commandOf(`swarmtop ${words} ${rest} ${common}`)).toBe(words);
  }
});

test('the snapshot has every documented field, and the lists are its arrays', async () => {
  const scratch = aWholeSwarm().write(taskPath('07-cut'), '---\nid: 07-cut\n');
  const snapshot = await scratch.json('status');
  const section = readFileSync(join(ROOT, 'docs/scripting.md'), 'utf8').match(/## The snapshot[^#]*/)[0];
  const documented = [...section.matchAll(/^\| `(\w+)` +\| (`.*`) +\|$/gm)];

  expect(['version', ...documented.map(([, key]) => key)]).toEqual(Object.keys(snapshot));
  for (const [, key, fields] of documented) {
    expect(snapshot[key].length, key).toBeGreaterThan(0);
    for (const item of snapshot[key]) expect(Object.keys(item)).toEqual(expect.arrayContaining(fields.match(/\w+/g)));
  }
  expect(snapshot.inbox[0]).toMatchObject({
    ref: 'mediator:02-payment-api',
    blocks: ['04-checkout-page', '05-e2e-tests'],
    options: ['swap', 'retry', 'skip', 'takeover'],
    since: expect.stringMatching(/^\d{4}-.*Z$/),
  });
  expect(await scratch.json('task', 'list')).toEqual(snapshot.tasks);
  expect(await scratch.json('inbox', 'list')).toEqual(snapshot.inbox);
  expect(await scratch.json('bbs', 'list')).toEqual(snapshot.messages);
});

test.each([
  ['task retry 07-cut', 1, 'failed', '07-cut.md:'],
  ['task retry 99', 2, 'usage', 'no task "99"'],
  ['task retry 0', 2, 'usage', 'fits several'],
  ['task swap 02', 2, 'usage', '--agent is needed'],
  ['task swap 02 --agent nobody', 2, 'usage', 'nobody'],
  ['task list --bogus', 2, 'usage', '--bogus'],
  ['status --dir nowhere', 2, 'usage', 'nowhere is not a folder'],
  ['status --source nothing', 2, 'usage', 'no source "nothing"'],
  ['task add Title', 2, 'usage', '--source'],
  ['abort --source mediator', 2, 'usage', '--yes'],
  ['bbs clear', 2, 'usage', '--yes'],
  ['chat say Hello', 2, 'usage', '--as'],
  ['task claim 03 --agent writer', 3, 'refused', 'frontend'],
  ['task retry 02 --read-only', 3, 'refused', '--read-only'],
])('`%s` exits %i with a JSON error, and writes nothing', async (line, exit, code, cause) => {
  const scratch = aWholeSwarm().write(taskPath('07-cut'), '---\nid: 07-cut\n');
  const before = scratch.tree();

  const result = await run(scratch, `${line} --json`);

  expect(JSON.parse(result.stdout)).toEqual({ error: { code, message: expect.stringContaining(cause) } });
  expect(result.code).toBe(exit);
  expect(scratch.tree()).toEqual(before);
});

test('a wait that times out exits 4', async () => {
  const result = await run(aScratch(shopFiles()), 'escalate 03 --reason timeout --wait --timeout 0.1 --json');

  expect([result.code, JSON.parse(result.stdout).error.code]).toEqual([4, 'timeout']);
});

test.each([
  ['task swap 02 --agent fullstack', '+owner: fullstack'],
  ['task add Changelog --source mediator', '+title: Changelog'],
  ['abort --source mediator', '+mode: commander'],
  ['task complete claimed', '"status": "done"'],
  ['bbs reply m-20261201-02 --summary Yes', '+  summary: Yes'],
  ['bbs clear', '-- id: m-20261201-01'],
  ['chat say Hello --as nova', '+Hello'],
  ['escalate 03 --reason timeout --wait', '+status: failed'],
])('a dry run of `%s` shows the diff, and leaves no trace', async (line, changed) => {
  const scratch = aWholeSwarm();
  const before = { ...scratch.tree(), pond: scratch.read('../home/.openclaw/team/default_tasks.json') };

  const result = await scratch.json(...argumentsOf(`swarmtop ${line} --dry-run --read-only`));

  expect(result).toMatchObject({ dryRun: true, diff: expect.stringContaining(changed) });
  expect({ ...scratch.tree(), pond: scratch.read('../home/.openclaw/team/default_tasks.json') }).toEqual(before);
  expect(scratch.has('../home/.local')).toBe(false);
});

test("an agent is refused the owner's actions, and Pond's leader may retry and swap", async () => {
  const scratch = aWholeSwarm();
  const before = scratch.tree();
  const owners = [
    ['retry', '02'],
    ['swap', '02', { agent: 'fullstack' }],
    ['skip', '02'],
    ['takeover', '02'],
    ['abort', null],
    ['commander', null],
    ['snooze', '02'],
    ['dismiss', '02'],
  ];

  for (const [action, target, inputs] of owners) {
    await expect(scratch.act(action, target, inputs, { as: 'main', source: 'mediator' }), action).rejects.toMatchObject(
      {
        code: 'refused',
        message: expect.stringContaining('acting as main'),
      },
    );
  }
  expect(scratch.tree()).toEqual(before);
  const pond = aPond();
  await expect(pond.act('retry', 'failed', {}, { as: 'coder' })).rejects.toThrow("owner's or main's");
  await expect(pond.act('skip', 'failed', {}, { as: 'main' })).rejects.toThrow("owner's decision");
  await pond.act('swap', 'claimed', { agent: 'tester' }, { as: 'main' });
  await pond.act('retry', 'failed', {}, { as: 'main' });
});

test('SWARMTOP_AS names the actor unless --as does', async () => {
  const scratch = aScratch(shopFiles());
  const retry = (...flags) =>
    scratch.start(['task', 'retry', '02', ...flags], { env: { SWARMTOP_AS: 'backend' } }).ended;

  expect((await retry()).code).toBe(3);
  expect((await retry('--as', 'owner')).code).toBe(0);
});

test('at a terminal, only a yes confirms', async () => {
  const scratch = aScratch(shopFiles());
  const answer = async (key) => {
    const screen = inTerminal(scratch, process.execPath, [BIN, 'abort']);
    await screen.shows('skip 3 pending tasks', '[y/N]');
    await screen.press(...key, 'Enter');
    return (await screen.ended).exitCode;
  };

  expect(await answer('')).toBe(3);
  expect(scratch.read(taskPath('06-docs'))).toContain('status: pending');
  expect(await answer('y')).toBe(0);
  expect(scratch.read(taskPath('06-docs'))).toContain('status: skipped');
});

test('text that starts with a dash is text', async () => {
  const scratch = aWholeSwarm();

  await scratch.json('task', 'fail', '03', '--reason', '-Verbose');
  await scratch.json('chat', 'say', '- rebuilt the index', '--as', 'nova');

  expect((await scratch.json('task', 'show', '03')).reason).toContain('-Verbose');
  expect(scratch.read(CHAT_LOG)).toContain('\n- rebuilt the index\n');
  expect((await scratch.run('task', 'retry', '02', '--note', '--dry-run')).code).toBe(2);
});

test("an item's report gives commands that can be run as they stand", async () => {
  const scratch = aWholeSwarm();
  const report = async (ref) => (await scratch.run('inbox', 'show', ref)).stdout;

  expect(await report('m-20261201-02')).toContain('swarmtop bbs reply bbs:m-20261201-02 --summary SUMMARY');
  const [recommended] = (await report('02')).match(/swarmtop .*?(?= \()/);

  expect((await scratch.json(...argumentsOf(recommended))).summary).toMatch(/02-payment-api.*fullstack/);
});

test('with no terminal the dashboard is the status, and --source narrows it', async () => {
  const scratch = aWholeSwarm();

  expect((await scratch.run('.')).stdout).toMatch(/^2 need you, 1 active, 1\/6 done\n/);
  expect((await scratch.run('status', '--line')).stdout).toBe(
    '! 3 need you: failed Build the payment API (new) | 2/10 done\n',
  );
  expect((await scratch.run('status', '--line', '--source', 'pond')).stdout).toContain('1 needs you');
  expect(await scratch.json('status', '--source', 'bbs')).toMatchObject({ sources: [{ id: 'bbs' }], tasks: [] });
  expect(await aScratch().run('status', '--line')).toMatchObject({ code: 0, stdout: '\n' });
});

test('doctor gives each problem its place and remedy, and exits 1 only for an error', async () => {
  const scratch = aWholeSwarm();
  const warned = await scratch.json('doctor');
  expect(warned).toMatchObject({ ok: true, problems: expect.arrayContaining([expect.anything()]) });

  scratch.write(taskPath('07-cut'), '---\nid: 07-cut\n');

  expect(await scratch.run('doctor')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^error: .*07-cut\.md:\d+: .+\n {2}\S/),
  });
  expect(await scratch.json('doctor', '--source', 'bbs')).toMatchObject({ ok: true, problems: [] });
});
