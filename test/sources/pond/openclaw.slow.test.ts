import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../../src/model/settings.ts';
import { checkGatewayHealth, listSessions, wakeAgent } from '../../../src/programs/openclaw.ts';
import { createContext } from '../../../src/swarm/context.ts';
import { anOpenClaw } from '../../support/openclaw-stand-in.ts';
import { aPond, pondEntries, pondFiles } from '../../support/pond-files.ts';
import { aScratch, eventually } from '../../support/scratch.ts';

const hostOf = (scratch) => createContext(scratch.env, scratch.dir, DEFAULT_SETTINGS);
const followUps = async (scratch) => (await scratch.open()).snapshot.inbox.filter(({ tier }) => tier === 3);

test('replies are read from among warnings', async () => {
  const scratch = aScratch();
  anOpenClaw(scratch, { noise: true, agents: ['main'], sessions: [{ agentId: 'main', updatedAt: 1796115600000 }] });
  const host = hostOf(scratch);
  expect(await checkGatewayHealth(host)).toEqual({
    ok: true,
    agents: [{ id: 'main', name: null, sessions: 1, lastActiveMs: 1796115600000 }],
  });
  expect(await listSessions(host)).toEqual({
    ok: true,
    sessions: [{ agent: 'main', updatedMs: 1796115600000, status: 'done' }],
  });
  expect(await wakeAgent(host, 'main', 'Hello')).toEqual({ ok: true });
  for (const agent of ['ghost', 'main:other'])
    expect(await wakeAgent(host, agent, 'Hi')).toMatchObject({ cause: 'unknown-agent' });
});

test.each([
  ['down', 'down', 'not reachable'],
  ['starting', 'starting', 'still starting'],
  ['invalid', 'failed', 'config invalid'],
  ['unauthorized', 'failed', 'credentials'],
  ['crash', 'failed', 'code 1'],
])('a gateway that is %s', async (gateway, cause, words) => {
  const scratch = aScratch();
  anOpenClaw(scratch, { gateway, stderr: 'near token: "sekrit"' });
  const result = await checkGatewayHealth(hostOf(scratch));
  expect(result).toEqual({ ok: false, cause, message: expect.stringContaining(words) });
  expect(result.message).not.toContain('sekrit');
});

test('a command that is missing, or hangs, is a result too', async () => {
  const scratch = aScratch();
  const host = hostOf(scratch);
  const settings = { openclaw: { command: join(scratch.bin, 'none') } };
  expect(await checkGatewayHealth({ ...host, settings })).toMatchObject({ cause: 'missing' });
  anOpenClaw(scratch, { gateway: 'hung' });
  const run = (command, args, options) => host.run(command, args, { ...options, timeoutMs: 200 });
  expect(await checkGatewayHealth({ ...host, run })).toMatchObject({ cause: 'timeout' });
});

test.each([
  ['claim', 'open', { agent: 'coder' }, 'user', ['coder', 'main']],
  ['claim', 'open', {}, 'coder', ['main']],
  ['complete', 'claimed', {}, 'coder', ['main']],
  ['fail', 'claimed', { reason: 'No' }, 'main', ['coder']],
  ['fail', 'open', { reason: 'No' }, 'main', []],
  ['swap', 'failed', { agent: 'coder' }, 'user', ['coder', 'main', 'tester']],
  ['retry', 'failed', {}, 'user', ['tester']],
  ['retry', 'failed', { note: 'Back' }, 'user', ['main', 'tester']],
  ['reopen', 'claimed', {}, 'coder', ['main']],
  ['skip', 'claimed', {}, 'user', ['coder', 'main']],
  ['add', null, { title: 'A' }, 'main', ['coder', 'tester']],
  ['add', null, { title: 'A', agent: 'tester' }, 'user', ['tester']],
  ['abort', null, {}, 'user', ['main']],
])('%s %s %j by %s is told to %j', async (action, target, inputs, as, told) => {
  const scratch = aPond();
  const openclaw = anOpenClaw(scratch);
  const delivery = await (await scratch.act(action, target, inputs, { as })).delivery;
  expect(
    openclaw
      .notices()
      .map(({ agent }) => agent)
      .sort(),
  ).toEqual(told);
  expect(delivery?.told).toBe(told.length > 0 ? true : undefined);
  expect(await followUps(scratch)).toEqual([]);
});

test('a notice carries the hint as text, and a holder that is gone gets none', async () => {
  const scratch = aPond({ agents: ['main', 'coder'] });
  const openclaw = anOpenClaw(scratch);
  await scratch.json('task', 'retry', 'failed', '--note', 'Use $(touch x)\n--port 1');
  expect(openclaw.notices()).toEqual([
    { agent: 'main', text: expect.stringContaining('Hint: Use $(touch x) --port 1') },
  ]);
  expect(scratch.has('x')).toBe(false);
});

test("a failed notice undoes nothing, and only the owner's leaves a follow-up", async () => {
  const scratch = aPond();
  anOpenClaw(scratch, { gateway: 'down' });
  const failure = { told: false, delivery: expect.stringContaining('not reachable') };
  expect(await scratch.json('--as', 'coder', 'task', 'complete', 'claimed')).toMatchObject(failure);
  expect(await scratch.json('task', 'retry', 'failed')).toMatchObject(failure);
  expect(pondEntries(scratch).map(({ status }) => status)).toEqual(['open', 'done', 'done', 'open']);
  expect(await followUps(scratch)).toMatchObject([
    { subject: 'failed', agent: 'tester', line: expect.stringContaining('task failed') },
  ]);
});

test('a notice that reaches only some says whom', async () => {
  const scratch = aPond();
  anOpenClaw(scratch, { agents: ['main'] });
  const { delivery } = await scratch.act('claim', 'open', { agent: 'coder' });
  expect(await delivery).toEqual({
    told: false,
    note: expect.stringMatching(/^main got a notice; no notice reached coder/),
  });
});

test('nothing is sent when notices are off, nor by a dry run or a reading', async () => {
  const scratch = aPond();
  const openclaw = anOpenClaw(scratch);
  await scratch.json('status');
  await scratch.json('task', 'retry', 'failed', '--dry-run');
  const { stdout } = await scratch.start(['task', 'retry', 'failed'], { env: { SWARMTOP_NO_NOTICES: '1' } }).ended;
  expect(stdout).toContain('switched off');
  scratch.config({ openclaw: { notices: false } });
  expect(await scratch.json('task', 'skip', 'claimed')).toMatchObject({ told: false });
  expect(openclaw.calls()).toEqual([]);
});

test("a notice goes to its own instance, without another's address or token", async () => {
  const scratch = aScratch({
    ...pondFiles({ under: '../home/.openclaw/' }),
    ...pondFiles({ under: '../home/.openclaw-work/' }),
  });
  const openclaw = anOpenClaw(scratch);
  const usual = { OPENCLAW_GATEWAY_PORT: '1', OPENCLAW_GATEWAY_TOKEN: 'of-default' };
  Object.assign(scratch.env, usual);
  for (const source of ['pond-work', 'pond-default']) await scratch.json('task', 'retry', `${source}:failed`);
  const paths = (root) => ({
    OPENCLAW_STATE_DIR: join(scratch.home, root),
    OPENCLAW_CONFIG_PATH: join(scratch.home, root, 'openclaw.json'),
  });
  expect(openclaw.calls().map(({ env }) => env)).toEqual([
    { ...paths('.openclaw-work'), OPENCLAW_PROFILE: 'work' },
    { ...paths('.openclaw'), ...usual },
  ]);
});

test('a root with no config sends nothing, as it could only reach another gateway', async () => {
  const scratch = aScratch({ 'team/default_tasks.json': '' });
  const openclaw = anOpenClaw(scratch);
  expect(await (await scratch.act('add', null, { title: 'A' })).delivery).toMatchObject({ told: false });
  expect(openclaw.calls()).toEqual([]);
});

test('presence comes in the background, adds no agent, and is never passed off as current', async () => {
  const scratch = aPond();
  const updatedAt = Date.now() - 5000;
  const openclaw = anOpenClaw(scratch, {
    sessions: ['main', 'stranger'].map((agentId) => ({ agentId, updatedAt, status: 'running' })),
  });
  const lastSeen = new Date(updatedAt).toISOString();
  const { seen } = scratch.start(['watch', '--json']);
  await eventually(() => seen.stdout).toContain(lastSeen);

  expect((await scratch.json('status')).agents).toMatchObject([{ state: 'active', lastSeen }, { lastSeen: null }, {}]);
  const later = await scratch.open({ now: () => Date.now() + 6 * 60_000 });
  expect(later.snapshot.agents[0]).toMatchObject({ state: 'idle', lastSeen });
  expect(openclaw.calls().map(({ args }) => args)).toEqual([['sessions', '--all-agents', '--json', '--limit', '5000']]);
});

test('presence that cannot be had is a warning', async () => {
  const scratch = aPond();
  anOpenClaw(scratch, { gateway: 'invalid' });
  const { seen } = scratch.start(['watch', '--json']);
  await eventually(() => seen.stdout).toContain('presence is not current');
});

test('a busy agent does not hide the sessions of the others', async () => {
  const scratch = aScratch();
  const busy = Array.from({ length: 150 }, (_, n) => ({ agentId: 'main', updatedAt: 1796115600001 + n }));
  const openclaw = anOpenClaw(scratch, { sessions: [...busy, { agentId: 'coder', updatedAt: 1796115600000 }] });
  expect((await listSessions(hostOf(scratch))).sessions.at(-1)).toMatchObject({ agent: 'coder' });
  openclaw.set({ unknownOption: '--limit' });
  expect((await listSessions(hostOf(scratch))).sessions).toHaveLength(100);
});

test("a moved config leaves OpenClaw's state where it was, and the dev profile has its own port", async () => {
  const scratch = aScratch({ ...pondFiles(), ...pondFiles({ under: '../home/.openclaw-dev/' }) });
  const openclaw = anOpenClaw(scratch);
  scratch.env.OPENCLAW_CONFIG_PATH = scratch.path('openclaw.json');
  const { sources } = await scratch.json('status');
  for (const path of [scratch.dir, join(scratch.home, '.openclaw-dev')]) {
    await scratch.json('task', 'retry', `${sources.find((source) => source.path === path).id}:failed`);
  }
  const [moved, dev] = openclaw.calls().map(({ env }) => env);
  expect(moved).toEqual({
    OPENCLAW_STATE_DIR: join(scratch.home, '.openclaw'),
    OPENCLAW_CONFIG_PATH: scratch.path('openclaw.json'),
  });
  expect(dev).toMatchObject({ OPENCLAW_PROFILE: 'dev', OPENCLAW_GATEWAY_PORT: '19001' });
});
