import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { exactCpuMs } from '../processes.js';
import { idOf, writeSwarm } from '../projects.js';

const WAITERS = 30;
/** Node collects its start-up's garbage some seconds after it. */
const SETTLE_SECONDS = 35;
const SECONDS = 12;
const WRITES_A_SECOND = 100;

/** The storm leaves alone the tasks that are waited on, which come after the first `count`. */
async function startWaiters(stage, count) {
  const swarm = stage.swarmtopIn(
    stage.project(`waiters-${count}`, (folder) => writeSwarm(folder, count + WAITERS * 2)),
  );
  const running = Array.from({ length: WAITERS * 2 }, (_, at) => count + at + 1).filter(
    (number) => (number - 1) % 10 >= 5,
  );
  const terminals = [];
  for (const number of running) {
    const terminal = swarm.start(['escalate', idOf(number), '--as', 'scheduler', '--reason', 'timeout', '--wait']);
    await terminal.shows('Waiting for');
    terminals.push(terminal);
  }
  return { count, folder: swarm.folder, terminals };
}

export async function* waiters(stage) {
  const groups = await Promise.all([10_000, 100].map((count) => startWaiters(stage, count)));
  const storms = groups.map(({ folder, count }) => {
    const workerData = { folder, count, seconds: SETTLE_SECONDS + SECONDS, rate: WRITES_A_SECOND };
    return once(new Worker(new URL('../storm.js', import.meta.url), { workerData }), 'message');
  });
  const used = () => groups.map(({ terminals }) => terminals.reduce((sum, { pid }) => sum + exactCpuMs(pid), 0));
  await sleep(SETTLE_SECONDS * 1000);
  const before = used();
  await sleep(SECONDS * 1000);
  const [large, small] = used().map((ms, at) => (ms - before[at]) / SECONDS / 10);
  await Promise.all(storms);
  const terminals = groups.flatMap((group) => group.terminals);
  if (terminals.some(({ pid }) => exactCpuMs(pid) === 0))
    throw new Error('A waiter ended although nothing was decided.');
  await Promise.all(terminals.map((terminal) => terminal.close()));
  const unit = '% of a core';
  yield {
    measure: '30 waiting agents among 10,000 busy tasks',
    unit,
    ours: large,
    against: 'among 100',
    theirs: small,
    reach: 1.5,
  };
  yield {
    measure: '30 waiting agents, against their budget',
    unit,
    ours: large,
    against: 'the budget',
    theirs: 2,
    reach: 1,
  };
}
