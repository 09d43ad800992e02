import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { selectionOf } from '../../src/model/selection.ts';
import { createRunner } from '../../src/programs/run.ts';
import { captureScreens } from '../../src/programs/tmux-list.ts';
import { TmuxServer } from '../../src/programs/tmux-server.ts';
import { offer } from '../../src/swarm/act/offer.ts';
import { perform } from '../../src/swarm/act/perform.ts';
import { watchSwarm } from '../../src/swarm/read/watch-swarm.ts';
import { mediatorFiles, shopFiles } from '../support/mediator-files.ts';
import { aScratch, eventually } from '../support/scratch.ts';
import { aTmux } from '../support/tmux.ts';

const panesOf = (agents) => Object.fromEntries(agents.filter(({ pane }) => pane).map(({ id, pane }) => [id, pane]));
const actor = { name: 'user', isOwner: true, isCertain: true };
const channel = { signal: new AbortController().signal, output() {}, progress() {} };

/** An agent that keeps each line it is given. */
async function aListener(tmux, agent) {
  const pane = tmux.open(`exec tee ${agent}.heard`, { agent });
  await eventually(() => pane.format('#{pane_current_command}')).toBe('tee');
  return pane;
}

test("agents are matched by option and title, and never to swarmtop's own pane", async () => {
  const scratch = aScratch(shopFiles());
  const tmux = aTmux(scratch);
  const backend = tmux.open('cat', { agent: 'backend' });
  const writer = tmux.open('cat', { title: '✳ Writer' });
  const own = tmux.open('cat', { agent: 'tester' });

  const { stdout } = await scratch.start(['agent', 'list', '--json'], { env: own.env }).ended;
  expect(panesOf(JSON.parse(stdout))).toEqual({ backend: backend.id, writer: writer.id });

  scratch.config({ tmux: { enabled: false } });
  expect(panesOf(await scratch.json('agent', 'list'))).toEqual({});
});

test("tail gives the pane's last lines, beyond its screen", async () => {
  const scratch = aScratch(shopFiles());
  const pane = aTmux(scratch).open('seq 100; echo 完成; exec cat', { agent: 'backend' });
  await pane.shows('完成');

  expect((await scratch.run('agent', 'tail', 'backend', '--lines', '3')).stdout).toBe('99\n100\n完成\n');
  expect((await scratch.json('agent', 'tail', 'backend', '--read-only')).text.split('\n')).toHaveLength(40);
  expect((await scratch.run('agent', 'tail', 'writer')).stderr).toContain('tmux set -p @swarmtop-agent writer');
});

test('send types exactly one literal line, into that pane alone', async () => {
  const scratch = aScratch(shopFiles());
  const tmux = aTmux(scratch);
  const pane = await aListener(tmux, 'backend');
  tmux.run('split-window', '-d', '-t', pane.id, '-c', scratch.dir, 'exec tee neighbour.heard');
  tmux.run('set-option', '-w', '-t', pane.id, 'synchronize-panes', 'on');
  tmux.run('copy-mode', '-t', pane.id);

  const unconfirmed = await scratch.run('agent', 'send', 'backend', 'hello');
  expect(unconfirmed).toMatchObject({ code: 2, stderr: expect.stringMatching(/Type "hello".*running tee.*--yes/s) });
  expect((await scratch.run('agent', 'send', 'backend', 'hello', '--yes', '--as', 'writer')).code).toBe(3);
  await scratch.json('agent', 'send', 'backend', 'hello', '--dry-run');
  for (const text of ['C-c', '-l #{pane_id} 你好 ;', 'one\ntwo\x03']) {
    await scratch.json('agent', 'send', '--yes', 'backend', '--', text);
  }

  await eventually(() => scratch.read('backend.heard')).toBe('C-c\n-l #{pane_id} 你好 ;\none two^C\n');
  expect(scratch.read('neighbour.heard')).toBe('');
  expect(tmux.run('list-buffers')).toBe('');
});

test.each(['on', 'off'])('a program that ends on one key has its answer, with remain-on-exit %s', async (remain) => {
  const scratch = aScratch(shopFiles());
  const tmux = aTmux(scratch);
  tmux.run('set-option', '-g', 'remain-on-exit', remain);
  const script = `bash -c 'read -n1 -p "Overwrite it? [y/N] " a; echo $a > heard'`;
  await tmux.open(script, { agent: 'backend' }).shows('Overwrite it?');

  await scratch.json('agent', 'send', 'backend', 'n', '--yes');

  await eventually(() => scratch.read('heard')).toBe('n\n');
  expect(tmux.run('list-buffers')).toBe('');
  expect(await scratch.json('log')).toMatchObject([{ action: 'send' }]);
});

test('a pane whose input is off is not said to have heard', async () => {
  const scratch = aScratch(shopFiles());
  const tmux = aTmux(scratch);
  tmux.run('select-pane', '-d', '-t', (await aListener(tmux, 'backend')).id);

  const sent = await scratch.run('agent', 'send', 'backend', 'hello', '--yes');

  expect(sent).toMatchObject({ code: 3, stderr: expect.stringContaining('input is switched off') });
  expect(tmux.run('list-buffers')).toBe('');
  expect(await scratch.json('log')).toEqual([]);
});

test('more screens can be read than fit in one call', async () => {
  const scratch = aScratch();
  const tmux = aTmux(scratch);
  const last = tmux.open('echo the last; exec cat');
  await last.shows('the last');
  const server = new TmuxServer(tmux.socket, createRunner(scratch.env));

  expect((await captureScreens(server, [...Array(400).fill('%0'), last.id])).get(last.id)).toContain('the last');
});

test('a line is never typed into a bare shell', async () => {
  const scratch = aScratch(shopFiles());
  aTmux(scratch).open('exec sh', { agent: 'backend' });

  const sent = await scratch.run('agent', 'send', 'backend', 'touch ran', '--yes');

  expect(sent).toMatchObject({ code: 3, stderr: expect.stringContaining('would take the line as a command') });
});

test("sending a follow-up's line is its first option, and settles it", async () => {
  const scratch = aScratch(shopFiles());
  const tmux = aTmux(scratch);
  await scratch.act('retry', '02');
  const [untold] = (await scratch.open()).snapshot.inbox;
  expect(untold.options).toEqual(['dismiss']);
  await aListener(tmux, 'mediator:scheduler');

  const swarm = await scratch.open();
  const [item] = swarm.snapshot.inbox;
  expect(item.options).toEqual(['send', 'dismiss']);
  const { preset } = offer(swarm, 'send', selectionOf(swarm.view('mediator'), item));
  const inputs = { ...preset, text: `Please: ${preset.text}` };
  await perform(swarm, { action: 'send', source: null, target: item.agent, inputs, actor, confirmed: 'flag' }, channel);

  await eventually(() => scratch.read('mediator:scheduler.heard')).toBe(`Please: ${item.line}\n`);
  expect(swarm.snapshot.inbox).toEqual([]);
  const [retry] = await scratch.json('log');
  expect((await scratch.run('undo', '--yes')).stderr).toContain(`swarmtop undo ${retry.id}`);
});

test('a pane at a prompt is a decision, live and in the status line, and an answer fits only its question', async () => {
  const scratch = aScratch(mediatorFiles({ a: {} }));
  const script = `read go; for q in 'Run the tests' 'Drop the table'; do printf "$q? [y/N] "; read a; done; exec cat`;
  const pane = aTmux(scratch).open(script, { agent: 'backend' });
  const swarm = await scratch.open();
  onTestFinished(watchSwarm(swarm, () => {}));
  expect(swarm.snapshot.inbox).toEqual([]);

  pane.press('Enter');
  await eventually(() => swarm.snapshot.inbox).toMatchObject([
    { ref: 'mediator:backend@prompt', tier: 1, title: 'backend: Run the tests? [y/N]', options: ['jump', 'send'] },
  ]);
  expect((await scratch.run('status', '--line')).stdout).toContain('1 needs you: prompt backend: Run the tests?');
  const offered = () => offer(swarm, 'send', selectionOf(swarm.view('mediator'), swarm.snapshot.inbox[0])).preset;
  const answer = (preset) => {
    const inputs = { ...preset, text: 'y' };
    return perform(
      swarm,
      { action: 'send', source: null, target: 'backend', inputs, actor, confirmed: 'flag' },
      channel,
    );
  };

  const forTests = offered();
  pane.press('n', 'Enter');
  await pane.shows('Drop the table?');
  await expect(answer(forTests)).rejects.toThrow('changed while you were deciding');
  await answer(offered());
  await eventually(() => swarm.snapshot.inbox).toEqual([]);
});

test("a prompt holds up its agent's work, is quoted when it is answered, and goes once output follows it", async () => {
  const scratch = aScratch(mediatorFiles({ a: { status: 'in_progress', owner: 'backend' }, b: { after: 'a' } }));
  const menu = String.raw`printf '────────\nrm -r build\nDo you want to proceed?\n❯ 1. Yes\n  2. No\n'`;
  const pane = aTmux(scratch).open(`${menu}; read a; seq 5; exec cat`, { agent: 'backend' });
  await pane.shows('2. No');

  expect(await scratch.json('inbox', 'list')).toMatchObject([{ kind: 'prompt', blocks: ['a', 'b'] }]);
  const { stderr } = await scratch.run('agent', 'send', 'backend', '1');
  expect(stderr).toMatch(/backend: Do you want to proceed\?\n> rm -r build\n.*> 2\. No\nType "1"/s);
  await scratch.json('agent', 'send', 'backend', '1', '--yes');
  await pane.shows('5');
  expect(await scratch.json('inbox', 'list')).toEqual([]);
});

test("jump moves the owner's client to the pane, in another session too", async () => {
  const scratch = aScratch(shopFiles());
  const tmux = aTmux(scratch);
  tmux.run('new-session', '-d', '-s', 'agents', 'echo backend at work; exec cat');
  tmux.run('set-option', '-p', '-t', 'agents:', '@swarmtop-agent', 'mediator:backend');
  const client = await tmux.attach();
  const own = tmux.open('cat');

  expect((await scratch.run('agent', 'jump', 'backend')).stderr).toContain('not inside tmux');
  const jump = await scratch.start(['agent', 'jump', 'backend', '--json', '--read-only'], { env: own.env }).ended;

  expect(JSON.parse(jump.stdout)).toMatchObject({ jumped: true });
  await client.shows('backend at work');
});

test("in tmux's real status bar an agent's title stays text", async () => {
  const scratch = aScratch();
  for (const [path, text] of Object.entries(
    mediatorFiles({ a: { title: '"#(touch x)#[bg=red]#{pid}%Y"', status: 'failed' } }),
  )) {
    scratch.write(path, text);
  }
  const tmux = aTmux(scratch);
  tmux.run('set-option', '-g', 'status-right-length', '100');
  tmux.run('set-option', '-g', 'status-right', `#(cd ${scratch.dir} && swarmtop status --line)`);
  const client = await tmux.attach({ columns: 140 });

  await client.shows('! 1 needs you: failed ＃(touch x)＃[bg=red]＃{pid}％Y (new) | 0/1 done');
  expect(scratch.has(join(scratch.dir, 'x'))).toBe(false);
});

test('at 80x24 the prompt to send shows what is being answered', async () => {
  const scratch = aScratch(mediatorFiles({ a: {} }));
  const tmux = aTmux(scratch);
  const menu = String.raw`printf '────────\nBash command\nrm -r build\nClean up\nDo you want to proceed?\n❯ 1. Yes\n  2. Always\n  3. No\n'`;
  await tmux.open(`${menu}; exec cat`, { agent: 'backend' }).shows('3. No');
  const dashboard = tmux.open('exec swarmtop');
  await dashboard.shows('1 needs you');

  dashboard.press('S');

  await dashboard.shows(/> rm -r build.*> Do you want to proceed\?.*> 3\. No.*Type this line/s);
});
