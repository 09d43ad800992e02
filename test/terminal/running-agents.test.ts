/** Requests in real tmux panes, from a small menu program. test/real-agents has the same with the real programs. */
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { watchSwarm } from '../../src/swarm/read/watch-swarm.ts';
import { aMenu, MENU_PROGRAM } from '../support/menu-program.ts';
import { aScratch, eventually, ROOT } from '../support/scratch.ts';
import { aTmux } from '../support/tmux.ts';

test('a named pane on any of the servers is an agent with no team, within --dir only', async () => {
  const { scratch } = await aMenu('deploy', { server: 'work' });
  execFileSync('git', ['init', '-q', '-b', 'cart'], { cwd: scratch.dir, env: scratch.env });

  const { agents, inbox } = await scratch.json('status');

  expect(agents).toMatchObject([
    { ref: 'agents:backend', state: 'waiting', program: 'menu', project: 'shop', branch: 'cart' },
  ]);
  expect(inbox).toMatchObject([{ kind: 'prompt', tier: 1, project: 'shop' }]);
  expect(inbox[0].request.choices.map(({ effect }) => effect)).toEqual(['allow', 'widen', 'deny']);
  expect(inbox[0].options[0]).not.toBe('allow');
  expect((await scratch.run('agent', 'explain', 'backend')).stdout).toMatch(/is asking.*Rule: \S.*pane %1/s);
  expect(await scratch.json('agent', 'list', '--dir', scratch.base)).toHaveLength(1);
  expect(await scratch.json('status', '--dir', scratch.home)).toMatchObject({ sources: [], agents: [] });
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

test('a look that ends in an error is a problem, and leaves the last view marked stale', async () => {
  const { scratch } = await aMenu('deploy');
  const swarm = await scratch.open();
  const { inbox } = swarm.snapshot;
  const { run } = swarm.context;
  onTestFinished(watchSwarm(swarm, () => {}));

  swarm.context.run = () => Promise.reject(new Error('spawn ENOMEM'));
  await eventually(() => swarm.snapshot.problems).toMatchObject([
    { message: 'the running agents could not be read: spawn ENOMEM' },
  ]);
  expect(swarm.snapshot).toMatchObject({ sources: [{ stale: { since: null } }], inbox });
  swarm.context.run = run;
  await eventually(() => swarm.snapshot).toMatchObject({ sources: [{ stale: null }], inbox, problems: [] });
});

test('running out of file descriptors is an error, and not the end of every tmux server', async () => {
  const { scratch } = await aMenu('deploy');
  const script = `
    import { openSync } from 'node:fs';
    import { importSource } from '${ROOT}/scripts/import-source.js';
    const { findSockets } = await importSource("export * from './src/programs/tmux/tmux-server.ts'");
    console.log(findSockets(process.env).length);
    try { for (;;) openSync('/dev/null', 'r'); } catch {}
    try { findSockets(process.env); } catch (error) { console.log(error.code); }`;
  const args = ['-c', 'ulimit -n 256; exec "$@"', 'sh', process.execPath, '--input-type=module', '--eval', script];
  expect(execFileSync('sh', args, { env: scratch.env, encoding: 'utf8' })).toBe('1\nEMFILE\n');
});
