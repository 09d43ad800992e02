import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { DEFAULT_SETTINGS } from '../../../src/model/settings.ts';
import { LiveClaudeSessions } from '../../../src/sources/agents/channels/live-claude-sessions.ts';
import { openChannels } from '../../../src/sources/agents/programs/index.ts';
import { RunningAgents } from '../../../src/sources/agents/source.ts';
import { createContext } from '../../../src/swarm/context.ts';
import { aScratch } from '../../support/scratch.ts';

const contextOf = (scratch, env = {}) => createContext({ ...scratch.env, ...env }, scratch.dir, DEFAULT_SETTINGS);
const look = async (scratch, env = {}) =>
  (await Promise.all(openChannels(contextOf(scratch, env)).map((channel) => channel.look()))).flat();

function aProcess() {
  const child = spawn('sleep', ['600']);
  onTestFinished(() => void child.kill());
  return { child, pid: child.pid, procStart: readFileSync(`/proc/${child.pid}/stat`, 'utf8').split(' ')[21] };
}

function writeRecord(scratch, { pid, procStart }, fields = {}, home = join(scratch.home, '.claude')) {
  const record = { pid, procStart, sessionId: 'one', cwd: scratch.dir, status: 'busy', statusUpdatedAt: Date.now() };
  scratch.write(join(home, 'sessions', `${pid}.json`), JSON.stringify({ ...record, ...fields }));
}

test('a look asks for the other sources only once something runs', async () => {
  const scratch = aScratch();
  const source = new RunningAgents(scratch.path('agents'), 'agents', contextOf(scratch));
  const swarm = { views: vi.fn(() => []), sourcesAround: () => [], changed() {} };

  await source.look(swarm);
  expect(swarm.views).not.toHaveBeenCalled();

  writeRecord(scratch, aProcess());
  await source.look(swarm);
  expect(swarm.views).toHaveBeenCalledOnce();
});

test('a record is believed only while the process that wrote it runs', async () => {
  const scratch = aScratch();
  const agent = aProcess();
  writeRecord(scratch, agent, { name: 'shop-6b', nameSource: 'derived' });
  expect(await look(scratch)).toMatchObject([{ program: 'claude', pid: agent.pid, state: 'working', name: null }]);

  writeRecord(scratch, { ...agent, procStart: '1' });
  expect(await look(scratch)).toEqual([]);

  writeRecord(scratch, agent);
  agent.child.kill('SIGKILL');
  await once(agent.child, 'exit');
  expect(await look(scratch)).toEqual([]);
});

test('without /proc, a process that is younger than its record is not the one that wrote it', async () => {
  const scratch = aScratch();
  const [writer, successor] = [aProcess(), aProcess()];
  writeRecord(scratch, { pid: writer.pid, procStart: undefined });
  writeRecord(scratch, { pid: successor.pid, procStart: undefined }, { statusUpdatedAt: Date.now() - 600_000 });
  const sessions = await new LiveClaudeSessions(contextOf(scratch), 'darwin').read();
  expect(sessions.map(({ process }) => process.pid)).toEqual([writer.pid]);
});

test('records are found in CLAUDE_CONFIG_DIR', async () => {
  const scratch = aScratch();
  writeRecord(scratch, aProcess(), {}, scratch.path('moved'));
  expect(await look(scratch, { CLAUDE_CONFIG_DIR: scratch.path('moved') })).toHaveLength(1);
});

test('records that are not understood are passed over, and hide no other', async () => {
  const scratch = aScratch();
  const sessions = join(scratch.home, '.claude/sessions');
  const good = aProcess();
  writeRecord(scratch, good);
  writeRecord(scratch, aProcess(), { status: 'dreaming' });
  writeRecord(scratch, aProcess(), { cwd: null });
  scratch.write(join(sessions, '7.json'), '{"pid": 7, "sta').write(join(sessions, '8.json'), '[]');
  execFileSync('mkfifo', [join(sessions, '9.json')]);
  // This would be a good record, if a key file were ever read.
  const keyed = aProcess();
  const content = JSON.stringify({ pid: keyed.pid, cwd: scratch.dir, status: 'idle' });
  scratch.write(join(sessions, `${keyed.pid}.abc.key`), content);

  expect((await look(scratch)).map(({ pid }) => pid)).toEqual([good.pid]);
});

test.each([
  ['never answers', () => {}],
  ['speaks another protocol', (socket) => socket.end('hello\n')],
])("a socket in the place of Codex's daemon that %s is no error", async (_, serve) => {
  const scratch = aScratch();
  const path = join(scratch.home, '.codex/app-server-control/app-server-control.sock');
  mkdirSync(dirname(path), { recursive: true });
  const server = createServer((socket) => serve(socket.on('error', () => {}))).listen(path);
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const connected = once(server, 'connection');
  expect(await look(scratch)).toEqual([]);
  await connected;
});
