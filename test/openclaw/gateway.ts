import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { expect, vi } from 'vitest';
import { DEFAULT_SETTINGS } from '../../src/model/settings.ts';
import { shellQuote } from '../../src/model/text.ts';
import { checkGatewayHealth } from '../../src/programs/openclaw.ts';
import { createContext } from '../../src/swarm/context.ts';
import { Scratch } from '../support/scratch.ts';

const PATIENCE = { timeout: 300_000, interval: 1000 };

export const slowly = (read) => expect.poll(read, PATIENCE);

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** The real OpenClaw on a scratch PATH, with its usual instance configured and its gateway not yet started. */
export async function aRealOpenClaw(agents) {
  const { SWARMTOP_TEST_OPENCLAW: command, SWARMTOP_TEST_OPENCLAW_NODE: node } = process.env;
  if (!command || !node) throw new Error('Run these tests with `npm run test:openclaw`.');
  const scratch = new Scratch();
  const root = join(scratch.home, '.openclaw');
  const token = randomUUID();
  const config = {
    gateway: { mode: 'local', bind: 'loopback', port: await freePort(), auth: { mode: 'token', token } },
    update: { checkOnStart: false },
    discovery: { mdns: { mode: 'off' } },
    models: { catalogRefresh: { enabled: false } },
    logging: { file: join(scratch.base, 'openclaw.log') },
    agents: { entries: Object.fromEntries(agents.map((id) => [id, id === 'main' ? { default: true } : {}])) },
  };
  scratch.write(join(root, 'openclaw.json'), JSON.stringify(config));
  // Offline, so that a woken agent cannot fetch a plugin for the model that it has no key to.
  const variables = `PATH=${shellQuote(dirname(node))}:"$PATH" OPENCLAW_DISABLE_BONJOUR=1 npm_config_offline=true`;
  const program = join(scratch.bin, 'openclaw');
  scratch.write(program, `#!/bin/sh\nexport ${variables}\nexec ${shellQuote(command)} "$@"\n`, 0o755);
  const host = createContext(scratch.env, scratch.dir, DEFAULT_SETTINGS);
  let gateway = null;
  const isRunning = () => gateway?.exitCode === null && gateway.signalCode === null;

  async function start() {
    let output = '';
    gateway = spawn(program, ['gateway', 'run'], { env: scratch.env, cwd: scratch.home, detached: true });
    for (const stream of [gateway.stdout, gateway.stderr]) stream.on('data', (chunk) => (output += chunk));
    await vi.waitUntil(async () => !isRunning() || (await checkGatewayHealth(host)).ok, PATIENCE);
    expect(isRunning(), output).toBe(true);
  }

  async function stop() {
    if (!isRunning()) return;
    const timer = setTimeout(() => process.kill(-gateway.pid, 'SIGKILL'), 20_000);
    process.kill(-gateway.pid, 'SIGTERM');
    await once(gateway, 'exit');
    clearTimeout(timer);
  }

  return { scratch, root, config, token, host, start, stop };
}
