/** Each end of a link against the other's faults. The `ssh` here is a script; test/terminal uses the real one. */

import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { selectionOf } from '../../src/model/selection.ts';
import { DEFAULT_SETTINGS } from '../../src/model/settings.ts';
import { offer } from '../../src/swarm/act/offer.ts';
import { createContext } from '../../src/swarm/context.ts';
import { watchSwarm } from '../../src/swarm/read/watch-swarm.ts';
import { PROTOCOL } from '../../src/swarm/remote/protocol.ts';
import { Swarm } from '../../src/swarm/swarm.ts';
import { shopFiles } from '../support/mediator-files.ts';
import { aScratch, BIN, eventually } from '../support/scratch.ts';

const asLines = (values) =>
  values.map((value) => `${typeof value === 'string' ? value : JSON.stringify(value)}\n`).join('');
const READY = { type: 'ready', protocol: PROTOCOL, now: 0 };

/** A host that says these lines, and then listens. */
function aHostSaying(...lines) {
  const scratch = aScratch({ said: asLines(lines) });
  return scratch.write(
    join(scratch.bin, 'ssh'),
    `#!/bin/sh\ncat '${scratch.path('said')}'\nexec cat >/dev/null\n`,
    0o755,
  );
}

async function aReport(change = () => {}) {
  const snapshot = structuredClone((await aScratch(shopFiles()).open()).snapshot);
  change(snapshot);
  return { type: 'snapshot', snapshot, changes: [] };
}

async function connected(scratch) {
  const swarm = await Swarm.open(createContext(scratch.env, scratch.dir, DEFAULT_SETTINGS), {
    folders: [],
    hosts: ['box'],
  });
  onTestFinished(watchSwarm(swarm, () => {}));
  return swarm;
}

test.each([
  ['not JSON', () => 'Segmentation fault', 'a line that is not JSON'],
  ['a wrong field', () => aReport(({ tasks }) => Object.assign(tasks[1], { title: 7 })), 'snapshot.tasks.1.title'],
  ['deep nesting', () => `${'['.repeat(5000)}${']'.repeat(5000)}`, 'nested more than'],
  ['a newer protocol', () => ({ ...READY, protocol: PROTOCOL + 1 }), 'upgrade swarmtop on this machine'],
  ['an older protocol', () => ({ ...READY, protocol: PROTOCOL - 1 }), 'upgrade swarmtop on box'],
])('after %s, the last good view stays, stale, with the cause', async (_, fault, cause) => {
  const swarm = await connected(aHostSaying(READY, await aReport(), await fault()));

  await eventually(() => swarm.snapshot).toMatchObject({
    sources: [{ id: 'mediator@box', stale: { since: expect.any(String) } }],
    tasks: { length: 6 },
    problems: [{ path: 'box', message: expect.stringContaining(cause) }],
  });
});

test("a greeting is passed over, a host's text is harmless, and its records stay under its name", async () => {
  const report = await aReport(({ tasks, sources }) => {
    Object.assign(tasks[0], { title: '\x1b]2;owned\x07', ref: 'pond:elsewhere' });
    tasks[1].source = 'pond';
    sources[0].host = null;
  });
  const scratch = aHostSaying('Welcome to box', `Last login ${JSON.stringify(READY)}`, report);

  const { stdout } = await scratch.run('task', 'list', '--host', 'box');

  expect(stdout).toContain('owned');
  expect(stdout).not.toContain('\x1b');
  expect(stdout.match(/^\S+?:/gm)).toEqual(Array(5).fill('mediator@box:'));
});

test("a host's name can never be one of ssh's options", async () => {
  const result = await aHostSaying().run('status', '--host=-oProxyCommand=x');

  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining('--host takes') });
});

test('an order that arrives twice is carried out once, and an id is never a path', async () => {
  const scratch = aScratch(shopFiles());
  const hello = {
    type: 'hello',
    protocol: PROTOCOL,
    folders: [scratch.dir],
    usual: false,
    readOnly: false,
    live: false,
    fetch: [],
  };
  const actor = { name: 'user', isOwner: true, isCertain: true };
  const request = { action: 'add', source: null, target: null, inputs: { title: 'Once', agent: 'writer' }, actor };
  const input = asLines([hello, { type: 'perform', id: 'same', request, canAsk: false }]);

  const endings = await Promise.all([1, 2].map(() => scratch.start(['link'], { input }).ended));

  expect(endings.map(({ code }) => code)).toEqual([0, 0]);
  expect((await scratch.open()).snapshot.tasks.filter(({ title }) => title === 'Once')).toHaveLength(1);
  const outside = asLines([hello, { type: 'lookup', id: '../../outside' }]);
  expect(await scratch.start(['link'], { input: outside }).ended).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('id'),
  });
});

test("the status line counts the config's hosts as they were last heard, and asks none", async () => {
  const scratch = aHostSaying(READY, await aReport()).config({ hosts: ['box'] });
  const line = async () => (await scratch.run('status', '--line')).stdout;
  expect(await line()).toBe('nothing needs you here | 1 host not heard\n');

  const { child, ended } = scratch.start(['watch', '--json']);
  await eventually(line).toContain('! 1 remote');
  child.kill();
  await ended;
  scratch.write(join(scratch.bin, 'ssh'), '#!/bin/sh\nexit 255\n');

  expect(await line()).toMatch(/^nothing needs you here \| ! 1 remote/);
});

test('a wrong folder on a host that answers is not blamed on the link', async () => {
  const scratch = aScratch();
  scratch.write(join(scratch.bin, 'ssh'), `#!/bin/sh\nexec node '${BIN}' link\n`, 0o755);

  const { problems } = await scratch.json('status', '--host', `box:${scratch.path('nowhere')}`);

  expect(problems).toMatchObject([{ message: expect.stringMatching(/^its swarmtop answered.*is not a folder/) }]);
});

test('a kind, a state, a field and a message that a later version added all pass', async () => {
  const report = await aReport(({ sources, tasks, agents }) => {
    Object.assign(sources[0], { kind: 'orchard', colour: 'green' });
    tasks[1].status = 'ripening';
    agents[0].state = 'pruning';
  });
  const swarm = await connected(aHostSaying(READY, { type: 'weather', rain: true }, report));

  await eventually(() => swarm.snapshot.sources).toMatchObject([{ kind: 'orchard', stale: null }]);
  expect([swarm.snapshot.tasks[1].status, swarm.snapshot.agents[0].state]).toEqual(['unknown', 'idle']);
  expect(swarm.snapshot.problems).toEqual([]);
});

test('details of the wrong shape refuse the actions that read them, and no others', async () => {
  const report = await aReport(({ sources }) => Object.assign(sources[0].details, { profiles: [{ name: 7 }] }));
  const swarm = await connected(aHostSaying(READY, report));
  await eventually(() => swarm.snapshot.tasks).toHaveLength(6);
  const failed = selectionOf(swarm.view('mediator@box'), swarm.snapshot.tasks[1]);

  expect(offer(swarm, 'swap', failed).refusal).toBe(
    'The swarmtop on box describes mediator in a way that this one cannot read',
  );
  expect(offer(swarm, 'agent-add', failed).effect).toContain('Define a new agent');
});
