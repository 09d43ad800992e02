/** Requests in real tmux panes, from a small menu program. test/real-agents has the same with the real programs. */
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { watchSwarm } from '../../src/swarm/read/watch-swarm.ts';
import { mediatorFiles } from '../support/mediator-files.ts';
import { aScratch, eventually } from '../support/scratch.ts';
import { aTmux } from '../support/tmux.ts';

/** Asks about each of its arguments in turn, acts on a digit at once, and notes every key that it gets. */
const MENU_PROGRAM = String.raw`
const { appendFileSync } = require('node:fs');
const commands = process.argv.slice(2);
const draw = () => process.stdout.write('\x1b[2J\x1b[H' + (commands.length === 0 ? 'All done' :
  ['────────────', commands[0], 'Do you want to proceed?', '❯ 1. Yes', '  2. Yes, and always allow it', '  3. No'].join('\r\n')));
process.stdin.setRawMode(true).on('data', (keys) => {
  for (const key of String(keys)) {
    appendFileSync('keys', JSON.stringify([commands[0], key]));
    if (/[123\r]/.test(key)) commands.shift();
  }
  setTimeout(() => process.stdout.write('\x1b[2J\x1b[Hworking'), 0);
  setTimeout(draw, 300);
});
draw();`;

async function aMenu(commands, { files = {}, server = 'default' } = {}) {
  const scratch = aScratch({ ...files, 'menu.cjs': MENU_PROGRAM, keys: '' });
  const tmux = aTmux(scratch, { name: server });
  const pane = tmux.open(`exec node menu.cjs ${commands}`, { agent: 'backend' });
  await pane.shows('3. No');
  return { scratch, tmux, pane, keys: () => scratch.read('keys') };
}

test('a named pane on any of the servers is an agent with no team, within --dir only', async () => {
  const { scratch } = await aMenu('deploy', { server: 'work' });
  execFileSync('git', ['init', '-q', '-b', 'cart'], { cwd: scratch.dir, env: scratch.env });

  const { agents, inbox } = await scratch.json('status');

  expect(agents).toMatchObject([
    { ref: 'agents:backend', state: 'waiting', program: null, project: 'shop', branch: 'cart' },
  ]);
  expect(inbox).toMatchObject([{ kind: 'prompt', tier: 1, project: 'shop' }]);
  expect(inbox[0].request.choices.map(({ effect }) => effect)).toEqual(['allow', 'widen', 'deny']);
  expect(inbox[0].options[0]).not.toBe('allow');
  expect((await scratch.run('agent', 'explain', 'backend')).stdout).toMatch(/is asking.*Rule: \S.*pane %1/s);
  expect(await scratch.json('agent', 'list', '--dir', scratch.base)).toHaveLength(1);
  expect(await scratch.json('status', '--dir', scratch.home)).toMatchObject({ sources: [], agents: [] });
});

test.each([
  [['inbox', 'allow', 'backend'], '1'],
  [['inbox', 'deny', 'backend'], '3'],
  [['inbox', 'answer', 'backend', 'No'], '3'],
  [['agent', 'send', 'backend', 'no', '--yes'], '3'],
  [['agent', 'send', 'backend', 'yes', '--yes'], '1'],
  [['inbox', 'answer', 'backend', '2', '--yes'], '2'],
])('%j presses %s for the first request, and nothing for the second', async (command, key) => {
  const { scratch, pane, keys } = await aMenu('first second');

  expect(await scratch.json(...command)).toMatchObject({ told: true });

  await pane.shows('second');
  expect(keys()).toBe(JSON.stringify(['first', key]));
  expect(await scratch.json('log')).toHaveLength(1);
});

test.each([
  ['prose', ['agent', 'send', 'backend', 'stop that', '--yes'], {}, 3, /1\. Yes.*3\. No/s],
  ['a choice that it does not have', ['inbox', 'answer', 'backend', '4'], {}, 3, /1\. Yes.*3\. No/s],
  ['a wider rule that was not confirmed', ['inbox', 'answer', 'backend', '2'], {}, 2, /changes a rule/],
  ['--read-only', ['inbox', 'allow', 'backend', '--read-only'], {}, 3, /read-only/],
  ['a named agent', ['inbox', 'allow', 'backend'], { SWARMTOP_AS: 'coder' }, 3, /owner's decision/],
  [
    "an agent under the owner's name",
    ['inbox', 'allow', 'backend', '--as', 'user'],
    { SWARMTOP_AS: 'coder' },
    3,
    /SWARMTOP_AS/,
  ],
  ['a command that Claude Code runs', ['inbox', 'deny', 'backend'], { CLAUDECODE: '1' }, 3, /CLAUDECODE/],
  ['a send that Gemini CLI runs', ['agent', 'send', 'backend', '1', '--yes'], { GEMINI_CLI: '1' }, 3, /GEMINI_CLI/],
])('nothing is typed for %s', async (_, command, env, code, message) => {
  const { scratch, keys } = await aMenu('first');

  expect(await scratch.start(command, { env }).ended).toMatchObject({ code, stderr: expect.stringMatching(message) });
  expect(keys()).toBe('');
});

test('several commands at once answer a request once, although the next one asks the same', async () => {
  const { scratch, pane, keys } = await aMenu('same same');
  const [{ ref }] = await scratch.json('inbox', 'list');

  const endings = await Promise.all([1, 2, 3].map(() => scratch.run('inbox', 'allow', ref)));

  expect(endings.map(({ code }) => code).sort()).toEqual([0, 3, 3]);
  await pane.shows('3. No');
  expect(keys()).toBe(JSON.stringify(['same', '1']));
});

test("an agent's name means the request that was last listed, not the one that took its place", async () => {
  const { scratch, pane, keys } = await aMenu('harmless dangerous', { files: mediatorFiles({ a: {} }) });
  expect(await scratch.json('inbox', 'list')).toMatchObject([{ ref: 'mediator:backend@prompt' }]);
  pane.press('3');
  await pane.shows('dangerous');

  expect(await scratch.run('inbox', 'allow', 'backend')).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('changed'),
  });
  expect(keys()).not.toContain('dangerous');

  await scratch.json('inbox', 'list');
  await scratch.json('inbox', 'deny', 'backend');
  expect(keys()).toContain(JSON.stringify(['dangerous', '3']));
});

test('a request that was listed before its screen could be read leaves no name that allows one', async () => {
  const scratch = aScratch({ 'menu.cjs': MENU_PROGRAM, keys: '' });
  const pane = aTmux(scratch).open('read go; exec node menu.cjs unseen', { agent: 'backend' });
  // Claude Code records that it waits a moment before it draws the request.
  const record = { pid: Number(pane.format('#{pane_pid}')), cwd: scratch.dir, status: 'waiting' };
  scratch.write(join(scratch.home, `.claude/sessions/${record.pid}.json`), JSON.stringify(record));
  const [unread] = await scratch.json('inbox', 'list');
  expect(unread).toMatchObject({ kind: 'prompt', request: { choices: [] } });
  pane.press('Enter');
  await pane.shows('3. No');

  expect((await scratch.run('inbox', 'allow', unread.ref)).code).toBe(3);
  expect((await scratch.run('inbox', 'allow', 'backend')).code).toBe(3);
  await scratch.json('inbox', 'list');
  expect((await scratch.run('inbox', 'allow', unread.ref)).code).toBe(3);
  expect(scratch.read('keys')).toBe('');

  await scratch.json('inbox', 'deny', 'backend');
  expect(scratch.read('keys')).toBe(JSON.stringify(['unseen', '3']));
});

test.each([
  ['sleep 60', 'sleep', 3],
  ['node -e "setTimeout(() => {}, 60000)"', 'node', 3],
  ['tee heard', 'tee', 0],
  [`node -e "process.stdin.pipe(require('fs').createWriteStream('heard'))"`, 'node', 0],
])('a line for a shell that is running %s is sent only if that program reads it', async (program, name, code) => {
  const scratch = aScratch(mediatorFiles({ a: {} }));
  const pane = aTmux(scratch).open('exec sh', { agent: 'backend' });
  pane.type(program);
  pane.press('Enter');
  await eventually(() => pane.format('#{pane_current_command}')).toBe(name);
  const send = async () => (await scratch.run('agent', 'send', 'backend', 'touch ran', '--yes')).code;

  await eventually(send).toBe(code);

  if (code === 0) await eventually(() => scratch.read('heard')).toBe('touch ran\n');
  else expect(pane.screen()).not.toContain('touch ran');
});

test("a teammate's prompt is found on the server that Claude Code made for its team", async () => {
  const scratch = aScratch({ 'menu.cjs': MENU_PROGRAM });
  aTmux(scratch).open('cat');
  const pane = aTmux(scratch, { name: 'claude-swarm-77' }).open('exec node menu.cjs prune', { title: 'pruner' });
  const members = [{ agentId: 'pruner@orchard', name: 'pruner', cwd: scratch.dir, tmuxPaneId: pane.id }];
  scratch.write(join(scratch.home, '.claude/teams/orchard/config.json'), JSON.stringify({ name: 'orchard', members }));
  await pane.shows('3. No');

  expect(await scratch.json('inbox', 'list')).toMatchObject([{ kind: 'prompt', agent: 'pruner@orchard' }]);
});

test('a tmux call that fails leaves the last view, marked stale, and a dead server is no error', async () => {
  const { scratch, tmux } = await aMenu('deploy');
  const real = execFileSync('sh', ['-c', 'command -v tmux'], { encoding: 'utf8' }).trim();
  scratch.write(
    join(scratch.bin, 'tmux'),
    `#!/bin/sh\n[ -s '${scratch.path('fail')}' ] && exit 1\nexec ${real} "$@"\n`,
    0o755,
  );
  const swarm = await scratch.open();
  const { inbox } = swarm.snapshot;
  onTestFinished(watchSwarm(swarm, () => {}));

  scratch.write('fail', 'yes');
  await eventually(() => swarm.snapshot.sources[0].stale).not.toBeNull();
  expect(swarm.snapshot.inbox).toEqual(inbox);
  scratch.write('fail', '');
  await eventually(() => swarm.snapshot).toMatchObject({ sources: [{ stale: null }], inbox, problems: [] });

  process.kill(Number(tmux.run('display-message', '-p', '#{pid}')), 'SIGKILL');
  await eventually(() => swarm.snapshot).toMatchObject({ agents: [], inbox: [], problems: [] });
  expect(await scratch.json('status')).toMatchObject({ sources: [], problems: [] });
});

test("looking and answering leave the user's tmux as it was", async () => {
  const { scratch, tmux } = await aMenu('deploy');
  const state = () => [
    tmux.run('list-panes', '-a', '-F', '#{pane_id} #{pane_width}x#{pane_height} #{window_active} #{pane_in_mode}'),
    ...['list-clients', 'list-buffers', 'show-hooks'].map((command) => tmux.run(command)),
    ...['-s', '-g', '-gw'].map((scope) => tmux.run('show-options', scope)),
  ];
  const before = state();

  await scratch.json('inbox', 'allow', 'backend');

  expect(state()).toEqual(before);
});
