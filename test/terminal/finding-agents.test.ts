/** Finding agents in real tmux servers and processes, with stand-ins that draw the real programs' screens. */
import { execFileSync, spawn } from 'node:child_process';
import { linkSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { paneProcesses } from '../../src/programs/pane-processes.ts';
import { createRunner } from '../../src/programs/run.ts';
import { knownPrograms, programOfProcess } from '../../src/sources/agents/programs/index.ts';
import { aRepository } from '../support/git-repository.ts';
import { aScratch, eventually } from '../support/scratch.ts';
import { aStandIn } from '../support/stand-in-agent.ts';
import { aTmux } from '../support/tmux.ts';

/** An open swarmtop. Each call looks again, and gives the snapshot. */
async function looking(scratch) {
  const swarm = await scratch.open();
  return async () => {
    await swarm.lookAtAgents();
    return swarm.snapshot;
  };
}
const byId = ({ agents }) => Object.fromEntries(agents.map((agent) => [agent.id, agent]));

/** Notes the socket of each tmux command that swarmtop runs. */
function socketsAsked(scratch) {
  const real = execFileSync('sh', ['-c', 'command -v tmux'], { encoding: 'utf8' }).trim();
  const script = `#!/bin/sh\n[ "$2" = -S ] && echo "$3" >> '${scratch.path('asked')}'\nexec ${real} "$@"\n`;
  scratch.write(join(scratch.bin, 'tmux'), script, 0o755);
  return () => new Set(scratch.read('asked').trim().split('\n'));
}

test('no command is spent on a server that is stopped or dead, and a stopped one is a problem until it runs', async () => {
  const scratch = aScratch();
  const [tmux, stopped, dead] = ['default', 'stopped', 'dead'].map((name) => aTmux(scratch, { name }));
  await aStandIn(tmux, 'codex-command', { agent: 'here' });
  await aStandIn(stopped, 'codex-new', { agent: 'there' });
  const pidOf = (server) => Number(server.run('display-message', '-p', '#{pid}'));
  const [stoppedPid, deadPid] = [pidOf(stopped), pidOf(dead)];
  process.kill(deadPid, 'SIGKILL');
  await eventually(() => scratch.has(`/proc/${deadPid}/fd/0`)).toBe(false);
  for (let count = 0; count < 300; count++) linkSync(dead.socket, `${dead.socket}-${count}`);
  process.kill(stoppedPid, 'SIGSTOP');
  onTestFinished(() => process.kill(stoppedPid, 'SIGCONT'));
  const asked = socketsAsked(scratch);

  const look = await looking(scratch);

  expect(await look()).toMatchObject({
    inbox: [{ agent: 'here', kind: 'prompt' }],
    problems: [{ path: stopped.socket, message: expect.stringContaining('does not answer') }],
  });
  expect((await scratch.run('status', '--line')).stdout).toContain('some agents cannot be seen');
  expect(asked()).toEqual(new Set([tmux.socket]));
  process.kill(stoppedPid, 'SIGCONT');
  await eventually(look).toMatchObject({ agents: { length: 2 }, problems: [] });
});

test('a server that runs while tmux is not on the PATH is a problem', async () => {
  const scratch = aScratch();
  const { socket } = aTmux(scratch);

  const { stdout } = await scratch.start(['status', '--json'], { env: { PATH: scratch.bin } }).ended;

  expect(JSON.parse(stdout).problems).toMatchObject([
    { path: socket, message: expect.stringContaining('not on the PATH') },
  ]);
});

test('panes are still read after the clock is set back', async () => {
  const scratch = aScratch();
  const agent = await aStandIn(aTmux(scratch), 'claude-new');
  const real = Date.now;
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => real() + 3_600_000);
  const look = await looking(scratch).finally(() => clock.mockRestore());
  // To tmux, whose clock was never ahead, the next output must be in a later second.
  const printedAt = Number(agent.pane.format('#{window_activity}'));
  await eventually(() => Date.now() / 1000).toBeGreaterThan(printedAt + 1);

  await agent.show('claude-command');

  await eventually(look).toMatchObject({ inbox: [{ kind: 'prompt' }] });
});

test.each(['linux', 'darwin'])(
  "on %s, the walk finds an agent behind a terminal wrapper, with a space in Node's path",
  async (platform) => {
    const scratch = aScratch();
    const node = join(scratch.base, 'Application Support', 'node');
    mkdirSync(join(node, '..'));
    symlinkSync(process.execPath, node);
    const command = (line) => `script -qc "'${node}' ${scratch.bin}/${line}" /dev/null`;
    const agent = await aStandIn(aTmux(scratch), 'gemini-new', { command });
    const root = Number(agent.pane.format('#{pane_pid}'));

    const found = (await paneProcesses([root], createRunner(scratch.env), platform)).get(root);

    const programs = knownPrograms({ tmux: {} });
    expect(found[0]).toMatchObject({ pid: root, isForeground: false });
    expect(found.filter(({ argv }) => programOfProcess(argv, programs))).toMatchObject([
      { pid: agent.pid, isForeground: true },
    ]);
  },
);

test('an agent is found behind a launcher or a relay, in the folder that it was told, and once', async () => {
  const scratch = aRepository();
  const tree = join(scratch.base, 'handles');
  scratch.git('worktree', 'add', '-b', 'handles', tree);
  const tmux = aTmux(scratch);
  const withWords = (words) => (line) => line.replace(' ', ` ${words} `);
  const renamed = (line) => `cp ${scratch.bin}/${line.replace(' ', ` ${scratch.bin}/other-$$; other-$$ `)}`;
  // A session in the background, and the daemon's spare worker, are processes outside every pane.
  for (const [sessionId, spare] of [
    ['825ba58f-a4ca', false],
    ['d42583b5-cfb1', true],
  ]) {
    const child = spawn('sleep', ['600']);
    onTestFinished(() => child.kill());
    const record = {
      pid: child.pid,
      sessionId,
      spare,
      kind: 'bg',
      cwd: scratch.dir,
      status: spare ? 'idle' : 'waiting',
    };
    scratch.write(join(scratch.home, `.claude/sessions/${child.pid}.json`), JSON.stringify(record));
  }
  const [relayed] = await Promise.all([
    aStandIn(tmux, 'codex-command', { command: renamed }),
    aStandIn(tmux, 'claude-command', { agent: 'renamed', command: renamed, session: { status: 'waiting' } }),
    aStandIn(tmux, 'codex-command', { agent: 'detached', command: (line) => `setsid -w ${line}` }),
    aStandIn(tmux, 'codex-new', { agent: 'told', command: withWords('--cd ../handles') }),
    aStandIn(tmux, 'claude-start-mcp', { agent: 'starting' }),
    aStandIn(tmux, 'claude-new', { agent: 'shell', session: { status: 'shell', promptedAt: 1 } }),
    aStandIn(tmux, 'gemini-reply', { agent: 'one-shot', command: withWords('-p hello') }),
    aStandIn(tmux, 'claude-command', { agent: 'attached', command: withWords('attach 825ba58f') }),
    aStandIn(tmux, 'claude-new', { command: withWords('agents') }),
  ]);
  const link = (program) => scratch.run('agent', 'link', 'relayed', '--pane', relayed.pane.id, '--program', program);
  expect(await link('kodex')).toMatchObject({ code: 2, stderr: expect.stringContaining('one of claude, codex') });
  expect((await link('codex')).code).toBe(0);

  const snapshot = await scratch.json('status');

  const asks = (program, activity) => ({ program, nativeState: 'asking', activity });
  expect(byId(snapshot)).toMatchObject({
    relayed: asks('codex', 'Run touch two.txt'),
    renamed: asks('claude', 'Run touch one.txt'),
    detached: asks('codex', 'Run touch two.txt'),
    attached: asks('claude', 'Run touch one.txt'),
    starting: { nativeState: 'asking' },
    told: { folder: tree, branch: 'handles' },
    shell: { nativeState: 'idle' },
    'one-shot': { nativeState: 'working' },
  });
  expect(snapshot.agents).toHaveLength(8);
  expect(snapshot.inbox.filter(({ agent }) => ['shell', 'starting'].includes(agent)).map(({ kind }) => kind)).toEqual([
    'prompt',
    'finished',
  ]);
});

test("Codex's retries at a rate limit are an item once they are many, or the wait is long", async () => {
  const scratch = aScratch();
  const agent = await aStandIn(aTmux(scratch), 'codex-working');
  // A limit lasts until the retries end, so each look is a new swarmtop's.
  const waits = async (attempt, wait) => {
    await agent.show('codex-retrying-limit', null, (screen) => screen.replace('7/50', attempt).replace('in 1s', wait));
    return (await scratch.open()).snapshot.inbox;
  };
  const limited = [{ kind: 'limited', title: expect.stringContaining('Rate limit reached for gpt-6') }];
  expect(await waits('1/5', 'in 120ms')).toEqual([]);
  expect(await waits('1/5', 'in 90.5s')).toMatchObject(limited);
  expect(await waits('7/50', 'in 1s')).toMatchObject(limited);
});

test('a rate limit is an item once the wait is long, although the program calls itself busy', async () => {
  const scratch = aScratch();
  const busy = { status: 'busy' };
  const agent = await aStandIn(aTmux(scratch), 'claude-retrying-limit', { session: busy });
  const look = await looking(scratch);
  const waits = async (wait) => {
    await agent.show('claude-retrying-limit', busy, (screen) => screen.replace(/(?<=retrying in )\d+s/, wait));
    return look();
  };
  expect(await look()).toMatchObject({ agents: [{ nativeState: 'working' }], inbox: [] });

  const { inbox } = await waits('9m 58s');

  expect(inbox).toMatchObject([{ kind: 'limited', title: expect.stringContaining('429 The mill is jammed') }]);
  expect((await waits('3s')).inbox).toEqual(inbox);
  await agent.show('claude-working', busy);
  expect((await look()).inbox).toEqual([]);
});

test('a finished turn is seen only in the pane that has the keyboard, at a focused terminal with a recent key', async () => {
  const scratch = aScratch();
  const tmux = aTmux(scratch, { rows: 60 });
  tmux.run('set-option', '-g', 'focus-events', 'on');
  const [here, beside] = await Promise.all(['here', 'beside'].map((agent) => aStandIn(tmux, 'codex-reply', { agent })));
  tmux.run('join-pane', '-d', '-s', beside.pane.id, '-t', here.pane.id);
  await Promise.all([here, beside].map(({ show }) => show('codex-reply')));
  tmux.run('select-window', '-t', here.pane.id);
  const client = await tmux.attach({ rows: 60 });
  const unread = async () => (await scratch.open()).snapshot.inbox.map(({ agent }) => agent).sort();
  const flags = () => tmux.run('list-clients', '-F', '#{client_flags}');

  client.press('-H', '1b', '5b', '4f');
  await eventually(flags).not.toContain('focused');
  expect(await unread()).toEqual(['beside', 'here']);

  client.press('-H', '1b', '5b', '49');
  await eventually(flags).toContain('focused');
  const real = Date.now;
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => real() + 60_000);
  expect(await unread().finally(() => clock.mockRestore())).toEqual(['beside', 'here']);

  await eventually(() => client.press('x') || unread()).toEqual(['beside']);
});
