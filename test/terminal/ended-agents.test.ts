/** Agents that end: which endings are crashes, and what a swarmtop that starts afterwards knows of them. */
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { jsonLines, claudeLines as lines } from '../support/claude-transcript.ts';
import { mediatorFiles } from '../support/mediator-files.ts';
import { aScratch, eventually } from '../support/scratch.ts';
import { aStandIn } from '../support/stand-in-agent.ts';
import { aTmux } from '../support/tmux.ts';

const BUSY = { status: 'busy' };
const snapshotOf = async (scratch) => (await scratch.open()).snapshot;
const endings = ({ agents }) =>
  Object.fromEntries(agents.filter(({ state }) => state === 'gone').map(({ id, activity }) => [id, activity]));
const crashes = ({ inbox }) => inbox.filter(({ kind }) => kind === 'crashed');

function ageEndings(scratch, hours) {
  const folder = join(scratch.home, '.local/state/swarmtop/agents/ended');
  for (const path of readdirSync(folder).map((name) => join(folder, name)))
    scratch.write(path, JSON.stringify({ ...JSON.parse(scratch.read(path)), at: Date.now() - hours * 3_600_000 }));
}

test('a later swarmtop tells a crash from a clean exit, a stop and an end between turns', async () => {
  const scratch = aScratch();
  const tmux = aTmux(scratch);
  const [killed, asking, quit, stopped, idle] = await Promise.all([
    aStandIn(tmux, 'claude-working', { agent: 'killed', session: BUSY }),
    aStandIn(tmux, 'codex-command', { agent: 'asking' }),
    aStandIn(tmux, 'claude-working', { agent: 'quit', session: BUSY }),
    aStandIn(tmux, 'codex-working', { agent: 'stopped' }),
    aStandIn(tmux, 'gemini-new', { agent: 'idle' }),
  ]);
  const { observer } = await scratch.open();
  observer.records.markStopped(observer.find('agents:stopped').key);

  await Promise.all([quit.kill('SIGTERM'), ...[killed, asking, stopped, idle].map(({ kill }) => kill('SIGKILL'))]);

  const later = await scratch.json('status');
  expect(endings(later)).toEqual({
    killed: 'ended in mid-turn',
    asking: 'ended in mid-turn',
    quit: 'exited',
    stopped: 'stopped',
    idle: 'exited',
  });
  expect(later.inbox.map(({ ref }) => ref).sort()).toEqual(['agents:asking@crashed', 'agents:killed@crashed']);
  expect((await scratch.open()).observer.find('agents:killed')).toMatchObject({
    program: 'claude',
    folder: scratch.dir,
    session: { id: `session-${killed.pid}` },
    ended: { tmux: { socket: tmux.socket, session: 'main', tag: 'killed' } },
  });
  expect(await scratch.run('agent', 'send', 'killed', 'hello', '--yes')).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('has ended'),
  });
  expect(await scratch.json('status', '--dir', scratch.home)).toMatchObject({ agents: [], inbox: [] });

  const folder = join(scratch.home, '.local/state/swarmtop/agents');
  ageEndings(scratch, 1);
  expect(Object.keys(endings(await snapshotOf(scratch))).sort()).toEqual(['asking', 'killed', 'stopped']);
  await aStandIn(tmux, 'codex-new', { agent: 'asking' });
  expect(crashes(await snapshotOf(scratch))).toMatchObject([{ agent: 'killed' }]);
  ageEndings(scratch, 73);
  expect(Object.keys(endings(await snapshotOf(scratch)))).toEqual([]);
  expect([readdirSync(join(folder, 'known')).length, readdirSync(join(folder, 'ended'))]).toEqual([1, []]);
});

test.each(['kill-server', 'SIGKILL'])('each agent of a tmux server that ends by %s is an item', async (how) => {
  const scratch = aScratch();
  const tmux = aTmux(scratch);
  const agents = await Promise.all([
    aStandIn(tmux, 'claude-working', { agent: 'busy', session: BUSY }),
    aStandIn(tmux, 'codex-new', { agent: 'idle' }),
  ]);
  await scratch.open();

  if (how === 'SIGKILL') process.kill(Number(tmux.run('display-message', '-p', '#{pid}')), how);
  else tmux.kill();
  await Promise.all(agents.map(({ ended }) => ended()));

  expect(await snapshotOf(scratch)).toMatchObject({
    problems: [],
    inbox: [
      { kind: 'crashed', tier: 1, agent: 'busy', why: expect.stringContaining(tmux.socket) },
      { kind: 'crashed', tier: 2, agent: 'idle' },
    ],
  });
});

test('a server that ends because its only agent has exited is no crash', async () => {
  const scratch = aScratch();
  const tmux = aTmux(scratch);
  const agent = await aStandIn(tmux, 'codex-new', { agent: 'only', command: (line) => `exec ${line}` });
  tmux.run('kill-pane', '-t', '%0');
  await scratch.open();

  await agent.kill('SIGTERM');
  await eventually(() => spawnSync('tmux', ['-S', tmux.socket, 'has-session'], { env: tmux.env }).status).toBe(1);

  expect(await snapshotOf(scratch)).toMatchObject({ agents: [{ activity: 'exited' }], inbox: [] });
});

test("a team's agent that dies between turns has crashed if it holds a task", async () => {
  const scratch = aScratch(mediatorFiles({ api: { status: 'in_progress', owner: 'backend' } }));
  const agent = await aStandIn(aTmux(scratch), 'codex-new', { agent: 'backend' });
  const swarm = await scratch.open();

  await agent.kill('SIGKILL');
  await swarm.lookAtAgents();

  for (const snapshot of [swarm.snapshot, await snapshotOf(scratch)]) {
    expect(crashes(snapshot)).toMatchObject([{ ref: 'mediator:backend@crashed', tier: 1, stops: ['api'] }]);
    expect(snapshot.agents.filter(({ id }) => id === 'backend')).toMatchObject([{ state: 'gone' }]);
  }
});

test("a crash stays its own team's, in whichever project swarmtop is run and however much later", async () => {
  const files = mediatorFiles({ api: { status: 'in_progress', owner: 'backend' } });
  const scratch = aScratch(files);
  const blog = join(scratch.base, 'blog');
  for (const [path, text] of Object.entries(files)) scratch.write(join(blog, path), text);
  const tmux = aTmux(scratch);
  const agent = await aStandIn(tmux, 'codex-new', { agent: 'backend' });
  await aStandIn(tmux, 'codex-new', { agent: 'backend', cwd: blog });
  const fromBlog = async () => JSON.parse((await scratch.start(['status', '--json'], { cwd: blog }).ended).stdout);
  await scratch.open();
  await agent.kill('SIGKILL');
  await scratch.open();

  ageEndings(scratch, 1);

  expect(crashes(await fromBlog())).toMatchObject([{ project: 'shop', agent: 'backend', stops: ['api'] }]);
});

test('an unread answer outlasts its agent, whether that exits or crashes in its next turn', async () => {
  const scratch = aScratch();
  const tmux = aTmux(scratch);
  const [closed, killed] = await Promise.all([
    aStandIn(tmux, 'claude-new', { agent: 'closed', session: { status: 'idle' } }),
    aStandIn(tmux, 'claude-working', { agent: 'killed', session: BUSY }),
  ]);
  const answered = [lines.prompt('Count'), { ...lines.answer('There are 7.'), timestamp: new Date() }, lines.end];
  const folder = join(scratch.home, '.claude/projects', scratch.dir.replace(/\W/g, '-'));
  const queued = [lines.prompt('Count again', 'queued'), lines.bash('a', 'ls')];
  scratch.write(join(folder, `session-${closed.pid}.jsonl`), jsonLines(...answered));
  scratch.write(join(folder, `session-${killed.pid}.jsonl`), jsonLines(...answered, ...queued));
  const items = async () =>
    Object.fromEntries((await snapshotOf(scratch)).inbox.map(({ agent, kind, body }) => [agent, [kind, body]]));
  const unread = ['finished', 'There are 7.'];
  await closed.show('claude-new', { status: 'idle', statusUpdatedAt: Date.parse(answered[1].timestamp) });
  expect(await items()).toEqual({ closed: unread, killed: unread });
  for (const words of [['status'], ['agent', 'list']])
    expect((await scratch.run(...words)).stdout).toMatch(/killed +active .*Count: Run ls$/m);

  await Promise.all([closed.kill('SIGHUP'), killed.kill('SIGKILL')]);
  await items();
  ageEndings(scratch, 20);

  expect(await items()).toEqual({ closed: unread, killed: ['crashed', 'There are 7.'] });
  await scratch.json('inbox', 'dismiss', 'closed@finished');
  const { inbox } = await scratch.json('status');
  expect(inbox.map(({ agent }) => agent)).toEqual(['killed']);
});
