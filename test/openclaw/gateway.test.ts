/** One story in one file, as the gateway is slow to start: first with it down, then up. */
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { DEFAULT_SETTINGS } from '../../src/model/settings.ts';
import { checkGatewayHealth, listSessions, wakeAgent } from '../../src/programs/openclaw.ts';
import { createContext } from '../../src/swarm/context.ts';
import { anOpenClaw } from '../support/openclaw-stand-in.ts';
import { everyPondState, POND_TASKS, pondText } from '../support/pond-files.ts';
import { aScratch } from '../support/scratch.ts';
import { aRealOpenClaw, slowly } from './gateway.ts';

let real = null;

beforeAll(async () => {
  real = await aRealOpenClaw(['main', 'coder', 'tester', 'nova']);
  real.scratch.write(join(real.root, POND_TASKS), pondText(everyPondState()));
});

afterAll(async () => {
  await real?.stop();
  // The gateway's workers write their compile cache as they exit.
  await vi.waitFor(() => real?.scratch.remove(), { timeout: 60_000, interval: 1000 });
});

function standIn(state) {
  const scratch = aScratch();
  anOpenClaw(scratch, state);
  return createContext(scratch.env, scratch.dir, DEFAULT_SETTINGS);
}

const withSessions = async () => (await listSessions(real.host)).sessions?.map(({ agent }) => agent);

/** A chat whose members all fell silent long ago, with the turn at the first. */
function aSilentChat(folder, queue) {
  const last_write = Object.fromEntries(queue.map((name) => [name, '2026-01-01T09:00:00']));
  real.scratch.write(`${folder}/collective_queue.json`, JSON.stringify({ queue, current: 0, last_write }));
  real.scratch.write(`${folder}/COLLECTIVE_CHAT.md`, '# Chat\n');
  return (...args) => real.scratch.json('--dir', folder, ...args);
}

describe('with the gateway down', () => {
  test('the stand-in answers as the real command does', async () => {
    const answer = await checkGatewayHealth(real.host, { timeoutMs: 2000 });
    expect(answer).toMatchObject({ cause: 'down' });
    expect(await checkGatewayHealth(standIn({ gateway: 'down' }))).toEqual(answer);
  });

  test('a decision stands, and leaves a follow-up', async () => {
    const result = await real.scratch.json('task', 'reopen', 'done');
    expect(result).toMatchObject({ told: false, delivery: expect.stringContaining('not reachable') });
    const { tasks, inbox } = await real.scratch.json('status');
    expect(tasks[2].status).toBe('open');
    expect(inbox.at(-1)).toMatchObject({ tier: 3, subject: 'done', agent: 'coder' });
  });

  test('a heal is noted in the journal, and the owner hears that the agent stays down', async () => {
    const chat = aSilentChat('down', ['nova', 'main']);
    expect((await chat('chat', 'heal', 'nova')).healed).toMatchObject([{ agent: 'nova', state: 'down' }]);
    expect(real.scratch.read('down/nova-journal.md')).toContain('not reachable');
    expect(JSON.stringify(await chat('inbox', 'list'))).toContain('not reachable');
  });
});

describe('with the gateway up', () => {
  beforeAll(() => real.start());

  test('the stand-in answers as the real command does', async () => {
    const fake = standIn({ agents: Object.keys(real.config.agents.entries) });
    const ids = async (host) => (await checkGatewayHealth(host)).agents.map(({ id }) => id);
    expect(await ids(real.host)).toEqual(await ids(fake));
    expect(await wakeAgent(real.host, 'ghost', 'Hello')).toEqual(await wakeAgent(fake, 'ghost', 'Hello'));
  });

  test('a retry with a hint wakes the agent that held the task, and the leader', async () => {
    expect(await withSessions()).not.toContain('tester');
    const result = await real.scratch.json('task', 'retry', 'failed', '--note', '集群好了');
    expect(result).toMatchObject({ told: true, recipients: ['tester', 'main'] });
    await slowly(withSessions).toContain('tester');
    expect(await withSessions()).not.toContain('coder');
  });

  test("presence shows the woken agent's session", async () => {
    const { child, seen, ended } = real.scratch.start(['watch', '--json', '--source', 'pond']);
    const agents = () => JSON.parse(seen.stdout.split('\n').at(-2) ?? '{}').agents;
    await slowly(agents).toMatchObject([
      {},
      { id: 'coder', lastSeen: null },
      { id: 'tester', lastSeen: expect.any(String) },
      {},
    ]);
    child.kill();
    await ended;
    expect(seen.stdout).not.toContain(real.token);
  });

  test('a heal wakes a silent agent, and then finds it up', async () => {
    const chat = aSilentChat('up', ['nova', 'stranger']);
    const heal = async (name) => (await chat('chat', 'heal', name)).healed[0].state;
    expect(await heal('nova')).toBe('woken');
    expect(real.scratch.read('up/nova-journal.md')).toContain('nova is down');
    const nova = async () => (await checkGatewayHealth(real.host)).agents?.find(({ id }) => id === 'nova');
    await slowly(nova).toMatchObject({ sessions: 1, lastActiveMs: expect.any(Number) });
    expect(await heal('nova')).toBe('up');
    expect(await heal('stranger')).toBe('down');
  });

  test("another instance's notice uses that instance's config, and shows no token", async () => {
    const other = join(real.scratch.base, 'other');
    const gateway = { ...real.config.gateway, auth: { mode: 'token', token: 'not-the-right-token' } };
    real.scratch.write(join(other, 'openclaw.json'), JSON.stringify({ ...real.config, gateway }));
    real.scratch.write(join(other, POND_TASKS), pondText(everyPondState()));
    const result = await real.scratch.json('--dir', other, 'task', 'retry', 'failed');
    expect(result).toMatchObject({ told: false, delivery: expect.stringContaining('refused the credentials') });
    expect(JSON.stringify(result)).not.toContain('not-the-right-token');
  });
});
