import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { selectionOf } from '../../src/model/selection.ts';
import { createRunner } from '../../src/programs/run.ts';
import { captureScreens } from '../../src/programs/tmux/tmux-list.ts';
import { TmuxServer } from '../../src/programs/tmux/tmux-server.ts';
import { aimAt } from '../../src/swarm/act/basis.ts';
import { offer } from '../../src/swarm/act/offer.ts';
import { perform } from '../../src/swarm/act/perform.ts';
import { actionNamed } from '../../src/swarm/actions.ts';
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

test('more screens can be read than fit in one call', async () => {
  const scratch = aScratch();
  const tmux = aTmux(scratch);
  const last = tmux.open('echo the last; exec cat');
  await last.shows('the last');
  const server = new TmuxServer(tmux.socket, createRunner(scratch.env));

  expect((await captureScreens(server, [...Array(400).fill('%0'), last.id])).get(last.id)).toContain('the last');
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
  const aim = aimAt(actionNamed('send'), selectionOf(swarm.view('mediator'), item), inputs);
  await perform(swarm, { action: 'send', ...aim, actor, confirmed: 'flag' }, channel);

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
    { tier: 1, title: 'backend: Run the tests? [y/N]', options: ['jump', 'answer', 'allow', 'deny'] },
  ]);
  expect((await scratch.run('status', '--line')).stdout).toContain('1 needs you: prompt backend: Run the tests?');
  const offered = () => aimAt(actionNamed('allow'), selectionOf(swarm.view('mediator'), swarm.snapshot.inbox[0]), {});
  const answer = (aim) => perform(swarm, { action: 'allow', ...aim, actor, confirmed: 'flag' }, channel);

  const forTests = offered();
  pane.press('n', 'Enter');
  await pane.shows('Drop the table?');
  await expect(answer(forTests)).rejects.toThrow(/changed while you were deciding|has been answered|no inbox item/i);
  await eventually(() => swarm.snapshot.inbox).toMatchObject([{ title: 'backend: Drop the table? [y/N]' }]);
  await answer(offered());
  await eventually(() => swarm.snapshot.inbox).toEqual([]);
});

test("a prompt holds up its agent's work, and goes once output follows it", async () => {
  const scratch = aScratch(mediatorFiles({ a: { status: 'in_progress', owner: 'backend' }, b: { after: 'a' } }));
  const menu = String.raw`printf '────────\nrm -r build\nDo you want to proceed?\n❯ 1. Yes\n  2. No\n'`;
  const pane = aTmux(scratch).open(`${menu}; read a; seq 5; exec cat`, { agent: 'backend' });
  await pane.shows('2. No');

  expect(await scratch.json('inbox', 'list')).toMatchObject([{ kind: 'prompt', blocks: ['a', 'b'] }]);
  pane.press('1', 'Enter');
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
