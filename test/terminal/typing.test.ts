/** What is typed into real tmux panes, and when nothing is. test/real-agents has the same with the real programs. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createRunner } from '../../src/programs/run.ts';
import { TmuxPane } from '../../src/programs/tmux/tmux-pane.ts';
import { TmuxServer } from '../../src/programs/tmux/tmux-server.ts';
import { startWithFault, suspendAt } from '../support/faults.ts';
import { aMenu, MENU_PROGRAM } from '../support/menu-program.ts';
import { aScratch, eventually } from '../support/scratch.ts';
import { aTmux, TMUXES, useTmux } from '../support/tmux.ts';

const refused = (reason, code = 3) => ({ code, stderr: expect.stringMatching(reason) });
const accessTo = (scratch, tmux, pane) => new TmuxPane(new TmuxServer(tmux.socket, createRunner(scratch.env)), pane.id);

/** An agent that keeps each line it is given. */
async function aListener(tmux, agent) {
  const pane = tmux.open(`exec tee ${agent}.heard`, { agent });
  await eventually(() => pane.format('#{pane_current_command}')).toBe('tee');
  return pane;
}

describe.each(TMUXES)('on %s tmux', (on) => {
  test('every byte arrives as it is, in that pane alone, and leaves tmux as it was', async () => {
    const scratch = useTmux(aScratch(), on);
    const tmux = aTmux(scratch);
    const pane = tmux.open('stty raw -echo; echo ready; exec cat > heard');
    tmux.run('split-window', '-d', '-t', pane.id, '-c', scratch.dir, 'exec tee neighbour.heard');
    tmux.run('set-option', '-w', '-t', pane.id, 'synchronize-panes', 'on');
    await pane.shows('ready');
    tmux.run('copy-mode', '-t', pane.id);
    const state = () => [
      tmux.run('list-panes', '-a', '-F', '#{pane_id} #{pane_width}x#{pane_height} #{window_active} #{pane_in_mode}'),
      ...['list-clients', 'list-buffers', 'show-hooks'].map((command) => tmux.run(command)),
      ...['-s', '-g', '-gw'].map((scope) => tmux.run('show-options', scope)),
    ];
    const before = state();
    const bytes = `\x1b[200~C-c #{pane_id} 你好 ;\n\tindented \\ ${'long '.repeat(20_000)}\x1b[201~\x7f\x1b[B\r`;

    await accessTo(scratch, tmux, pane).type(bytes);

    await eventually(() => scratch.read('heard') === bytes).toBe(true);
    expect([scratch.read('neighbour.heard'), state()]).toEqual(['', before]);

    tmux.run('select-pane', '-d', '-t', pane.id);
    await expect(accessTo(scratch, tmux, pane).type('x')).rejects.toThrow('input is switched off');
    expect(tmux.run('list-buffers')).toBe('');
  });

  test('a request is allowed, denied or answered with one key, and the next one gets none', async () => {
    const { scratch, pane, ref, keys } = await aMenu('first second third fourth', { on });

    for (const [next, verb, ...words] of [
      ['second', 'allow'],
      ['third', 'deny'],
      ['fourth', 'answer', '2', '--yes'],
    ]) {
      expect(await scratch.json('inbox', verb, await ref(), ...words)).toMatchObject({ told: true });
      await pane.shows(next);
    }

    expect(keys()).toBe('["first","1"]["second","3"]["third","2"]');
    expect(await scratch.json('log')).toHaveLength(3);
  });

  test('no key follows one that the owner has just pressed in the pane, and one that follows ours is reported', async () => {
    const { scratch, tmux, pane, ref, keys } = await aMenu('first second third', { on });
    const client = await tmux.attach();
    tmux.run('select-window', '-t', pane.id);
    const access = accessTo(scratch, tmux, pane);
    const first = await ref();

    // The command has had its last look, and is about to press its key. The pane has not shown the owner's yet.
    const atKey = { call: 'renameSync', path: 'agents/requests/' };
    const resume = await suspendAt(scratch, ['inbox', 'allow', first], atKey);
    scratch.write('stall', '');
    client.press('1');
    await eventually(keys).toBe('["first","1"]');
    const typing = setInterval(() => client.press('x'), 300);
    const beaten = await resume().finally(() => clearInterval(typing));
    expect(beaten).toMatchObject(refused('someone has just typed in its pane'));
    expect(keys()).not.toContain('["second","1"]');

    await eventually(() => access.isInUse()).toBe(false);
    rmSync(scratch.path('stall'));
    await pane.shows('second');
    scratch.write('stall', '');
    const { ended } = scratch.start(['inbox', 'allow', await ref()]);
    await eventually(keys).toContain('["second","1"]');
    client.press('1');
    await eventually(keys).toContain('["third","1"]');
    rmSync(scratch.path('stall'));
    expect(await ended).toMatchObject({ code: 1, stdout: expect.stringContaining('may have been answered unseen') });
  });
});

test('a program that has stalled gets no second key until its pane has changed', async () => {
  const { scratch, pane, ref, keys } = await aMenu('first second');
  scratch.write('stall', '');

  const { code, stdout } = await scratch.run('inbox', 'allow', await ref(), '--json');
  expect([code, JSON.parse(stdout).told]).toEqual([1, false]);
  for (const verb of ['allow', 'deny'])
    expect(await scratch.run('inbox', verb, await ref())).toMatchObject(refused('has had a key already'));
  expect(keys()).toBe('["first","1"]');

  rmSync(scratch.path('stall'));
  await pane.shows('second');
  await scratch.json('inbox', 'deny', await ref());
  expect(keys()).toBe('["first","1"]["second","3"]');
});

test('several commands at once answer a request once, although the next one asks the same', async () => {
  const { scratch, pane, ref, keys } = await aMenu('same same');
  const same = await ref();

  const endings = await Promise.all([1, 2, 3].map(() => scratch.run('inbox', 'allow', same)));

  expect(endings.map(({ code }) => code).sort()).toEqual([0, 3, 3]);
  await pane.shows('3. No');
  expect(keys()).toBe('["same","1"]');
});

test('nothing is typed at a request but one of its choices, by its owner', async () => {
  const { scratch, ref, keys } = await aMenu('first');
  const request = await ref();

  for (const [command, env, expected] of [
    [['agent', 'send', 'backend', 'yes', '--yes'], {}, refused(`swarmtop inbox answer ${request}`)],
    [['agent', 'send', 'backend', '2', '--yes'], {}, refused('inbox answer')],
    [['agent', 'send', 'backend', '--command', '/clear', '--yes'], {}, refused('inbox answer')],
    [['inbox', 'answer', request, '4'], {}, refused(/1\. Yes.*3\. No/s)],
    [['inbox', 'answer', request, '2'], {}, refused('changes a rule', 2)],
    [['inbox', 'allow', request, '--read-only'], {}, refused('read-only')],
    [['inbox', 'allow', request, '--as', 'user'], { SWARMTOP_AS: 'coder' }, refused('SWARMTOP_AS')],
    [['inbox', 'deny', request], { CLAUDECODE: '1' }, refused('CLAUDECODE')],
  ]) {
    expect(await scratch.start(command, { env }).ended, command.join(' ')).toMatchObject(expected);
  }
  expect(keys()).toBe('');
});

test('a request that was listed before its screen could be read leaves no name that allows one', async () => {
  const scratch = aScratch({ 'menu.cjs': MENU_PROGRAM, keys: '' });
  scratch.config({ tmux: { programs: [{ name: 'menu', choose: 'digit' }] } });
  const pane = aTmux(scratch).open('read go; exec node menu.cjs unseen', { agent: 'backend' });
  // Claude Code records that it waits a moment before it draws the request.
  const record = { pid: Number(pane.format('#{pane_pid}')), cwd: scratch.dir, status: 'waiting' };
  scratch.write(join(scratch.home, `.claude/sessions/${record.pid}.json`), JSON.stringify(record));
  const [unread] = await scratch.json('inbox', 'list');
  expect(unread).toMatchObject({ kind: 'prompt', request: { choices: [] } });
  pane.press('Enter');
  await pane.shows('3. No');

  expect((await scratch.run('inbox', 'allow', unread.ref)).code).toBe(3);
  expect(scratch.read('keys')).toBe('');
});

test.each([
  ['whose pane is linked', null],
  ['that the config only names', { name: 'menu' }],
  ['with an asking pattern', { name: 'menu', asking: ['Do you want to proceed'] }],
])('the menu of a program %s is an item whose answer is a jump', async (_, program) => {
  const { scratch, keys } = await aMenu('deploy', { program });

  const [{ ref, options }] = await scratch.json('inbox', 'list');

  expect(options).toEqual(['jump']);
  for (const command of [
    ['inbox', 'allow', ref],
    ['inbox', 'answer', ref, 'no'],
    ['agent', 'send', 'backend', 'no'],
  ]) {
    expect(await scratch.run(...command, '--yes')).toMatchObject(refused(/does not know this program's keys.*Jump/));
  }
  expect(keys()).toBe('');
});

test('an unknown program takes a line only while it waits for one in line mode', async () => {
  const scratch = aScratch();
  const tmux = aTmux(scratch);
  const programs = {
    shell: ['', 'sh', /would take the line as a command/],
    sleeper: ['sleep 600', 'sleep', /not reading its input/],
    keys: [
      `node -e "process.stdin.setRawMode(true).pipe(process.stdout); console.log('raw' + 1)"`,
      'node',
      /any letter/,
    ],
    lines: [`node -e "process.stdin.pipe(require('fs').createWriteStream('heard'))"`, 'node'],
  };

  for (const [agent, [program, command, reason]] of Object.entries(programs)) {
    const pane = tmux.open('exec sh', { agent });
    pane.type(`${program}\n`);
    await eventually(() => pane.format('#{pane_current_command}')).toBe(command);
    if (agent === 'keys') await pane.shows('raw1');
    const send = () => scratch.run('agent', 'send', agent, 'touch ran', '--yes');

    await eventually(send).toMatchObject(reason ? refused(reason) : { code: 0 });

    if (reason) expect(pane.screen()).not.toContain('touch ran');
  }
  await eventually(() => scratch.read('heard')).toBe('touch ran\n');
});

test('a yes or no is answered where it is read as a line, and is a jump where one key acts', async () => {
  const scratch = aScratch();
  const tmux = aTmux(scratch);
  tmux.run('set-option', '-g', 'remain-on-exit', 'on');
  for (const [agent, flag] of [
    ['line', ''],
    ['key', '-n1'],
  ]) {
    await tmux.open(`bash -c 'read ${flag} -p "Overwrite it? [y/N] " a; echo $a > ${agent}'`, { agent }).shows('[y/N]');
  }
  const refs = Object.fromEntries((await scratch.json('inbox', 'list')).map(({ agent, ref }) => [agent, ref]));

  expect(await scratch.run('inbox', 'deny', refs.key)).toMatchObject(refused('Jump to its pane'));
  await scratch.json('inbox', 'deny', refs.line);

  await eventually(() => scratch.read('line')).toBe('n\n');
  expect(scratch.has('key')).toBe(false);
});

test('send takes several agents and standard input, and leaves out and names one that is at a request', async () => {
  const { scratch, tmux, keys } = await aMenu('deploy');
  for (const agent of ['one', 'two']) await aListener(tmux, agent);
  const send = (words, input) => scratch.start(['agent', 'send', ...words], { input }).ended;

  expect(await send(['one', 'hello'])).toMatchObject(refused(/Type "hello".*running tee.*--yes/s, 2));
  expect(await send(['one', 'fix', 'the', 'bug', '--yes'])).toMatchObject(refused('in quotes', 2));
  expect(await send(['one', '-', '--yes'], 'x'.repeat(4001))).toMatchObject(refused('at most 4000 bytes', 2));
  expect(await send(['one', '-', '--yes'], 'x'.repeat(102_401))).toMatchObject({
    stderr: expect.stringMatching('100 KB'),
  });
  expect((await send(['one', 'hello', '--dry-run'])).code).toBe(0);
  const batch = await send(['one', 'backend', 'two', 'agents:two', 'yes', '--yes', '--json']);
  const piped = await send(['one', '-', '--yes'], 'C-c\n你好\x03\n');

  expect(JSON.parse(batch.stdout)).toMatchObject({
    ids: ['one', 'two'],
    leftOut: [{ ref: expect.stringContaining('backend'), reason: expect.stringContaining('inbox answer') }],
  });
  expect(piped).toMatchObject({ code: 0, stderr: expect.stringContaining('Its lines are joined') });
  await eventually(() => ['one', 'two'].map((agent) => scratch.read(`${agent}.heard`))).toEqual([
    'yes\nC-c 你好^C\n',
    'yes\n',
  ]);
  expect(keys()).toBe('');
});

test.each([
  ['ENOSPC', 'the disk is full'],
  ['EROFS', 'the file system is read-only'],
])('with %s in the state folder an answer is refused, and doctor says why', async (how, cause) => {
  const { scratch, ref, keys } = await aMenu('same same');
  const fault = { how, call: 'writeFileSync', path: 'swarmtop/agents/\\.' };

  for (const verb of ['allow', 'deny']) {
    const { ended } = startWithFault(scratch, ['inbox', verb, await ref()], fault);
    expect(await ended).toMatchObject(refused(`cannot be written: ${cause}.*swarmtop doctor`));
  }
  const doctor = await startWithFault(scratch, ['doctor'], fault).ended;

  expect(keys()).toBe('');
  expect([doctor.code, doctor.stdout]).toEqual([1, expect.stringContaining(cause)]);
});
