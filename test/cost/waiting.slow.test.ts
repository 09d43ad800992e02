import { expect, test } from 'vitest';
import { perform } from '../../src/swarm/act/perform.ts';
import { mediatorFiles, taskFile, taskPath } from '../support/mediator-files.ts';
import { aScratch, eventually } from '../support/scratch.ts';

const ASKED = '0000-asked';
const othersOf = (count) => Array.from({ length: count }, (_, at) => `${1000 + at}-other`);
const aTeam = (others) =>
  aScratch(mediatorFiles({ [ASKED]: { status: 'in_progress' }, ...Object.fromEntries(others.map((id) => [id, {}])) }));

test('once it has asked, a waiter reads no other task, not even to take its answer', async () => {
  const others = othersOf(50);
  const scratch = aTeam(others);
  const swarm = await scratch.open();
  const { counts } = swarm.sources[0].reader;
  let whenAsked = null;
  const channel = { signal: new AbortController().signal, output() {}, progress: () => (whenAsked ??= { ...counts }) };
  const actor = { name: 'scheduler', isOwner: false, isCertain: true };
  const inputs = { reason: 'timeout', wait: true };
  const waiting = perform(swarm, { action: 'escalate', source: null, target: ASKED, inputs, actor }, channel);
  await eventually(() => whenAsked).not.toBeNull();

  for (const id of others) scratch.write(taskPath(id), taskFile(id, { status: 'done' }));
  await scratch.json('task', 'skip', ASKED);

  expect((await waiting).json).toEqual({ user_decision: 'skip' });
  expect(counts).toEqual(whenAsked);
});

/** Collecting first leaves only what the process still holds. */
const REPORT_HEAP = `process.on('SIGUSR2', () => { gc(); console.error('heap', process.memoryUsage().heapUsed, 'bytes'); })`;

async function heapWhileWaiting(scratch, args) {
  const node = ['--expose-gc', '--import', `data:text/javascript,${REPORT_HEAP}`];
  // Bytecode from the cache is on the heap too, and only some runs would have it.
  const { child, seen } = scratch.start([...args, '--wait'], { node, env: { NODE_DISABLE_COMPILE_CACHE: '1' } });
  await eventually(() => seen.stderr).toContain('Waiting for');
  child.kill('SIGUSR2');
  await eventually(() => seen.stderr).toContain('bytes');
  return Number(/heap (\d+)/.exec(seen.stderr)[1]);
}

test.each([
  ['escalate', ASKED, '--as', 'scheduler', '--reason', 'timeout'],
  ['bbs', 'add', '--from', 'dev', '--to', 'user', '--type', 'question', '--summary', 'Ready?'],
])('a waiting %s command keeps nothing of the other tasks in memory', async (...args) => {
  const heaps = [];
  for (const others of [[], othersOf(3000)]) {
    const scratch = aTeam(others);
    await scratch.act('bbs-init');
    heaps.push(await heapWhileWaiting(scratch, args));
  }
  // Holding the tasks takes over 2.5 MB.
  expect(heaps[1] - heaps[0]).toBeLessThan(1.5 * 2 ** 20);
});
