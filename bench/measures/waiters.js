import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { exactCpuMs, residentMb } from '../processes.js';
import { idOf, writeSwarm } from '../projects.js';

const WAITERS = 30;
const WRITES_A_SECOND = 100;

/** What one waiter uses from the moment that it says it waits. That takes in V8's late collections, whenever they come. */
async function useOf({ pid }, seconds) {
  const before = exactCpuMs(pid);
  await sleep(seconds * 1000);
  const after = exactCpuMs(pid);
  return after === 0 ? null : { percent: (after - before) / seconds / 10, mb: residentMb(pid) };
}

/** The storm leaves alone the tasks that are waited on, which come after the first `count`. */
async function waitAmong(stage, count, seconds) {
  const swarm = stage.swarmtopIn(
    stage.project(`waiters-${count}`, (folder) => writeSwarm(folder, count + WAITERS * 2)),
  );
  const workerData = { folder: swarm.folder, count, seconds: Number.POSITIVE_INFINITY, rate: WRITES_A_SECOND };
  const storm = new Worker(new URL('../storm.js', import.meta.url), { workerData });
  const running = Array.from({ length: WAITERS * 2 }, (_, at) => count + at + 1).filter(
    (number) => (number - 1) % 10 >= 5,
  );
  const [terminals, measuring] = [[], []];
  for (const number of running) {
    const terminal = swarm.start(['escalate', idOf(number), '--as', 'scheduler', '--reason', 'timeout', '--wait']);
    await terminal.shows('Waiting for');
    terminals.push(terminal);
    measuring.push(useOf(terminal, seconds));
  }
  const uses = await Promise.all(measuring);
  await storm.terminate();
  if (uses.includes(null)) throw new Error('A waiter ended although nothing was decided.');
  await Promise.all(terminals.map((terminal) => terminal.close()));
  const total = (part) => uses.reduce((sum, use) => sum + use[part], 0);
  return { percent: total('percent'), mbEach: total('mb') / WAITERS };
}

export async function* waiters(stage, { idle }) {
  const [large, small] = await Promise.all([10_000, 100].map((count) => waitAmong(stage, count, idle)));
  const time = { unit: '% of a core', ours: large.percent };
  const among100 = { against: 'among 100', reach: 1.5 };
  yield { measure: '30 waiting agents among 10,000 busy tasks', ...time, ...among100, theirs: small.percent };
  yield { measure: '30 waiting agents, against their budget', ...time, against: 'the budget', theirs: 2, reach: 1 };
  const memory = { unit: 'MB', ours: large.mbEach, theirs: small.mbEach };
  yield { measure: 'Memory of a waiting agent among 10,000 tasks', ...memory, ...among100 };
}
