import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { residentMb } from '../processes.js';
import { writeSwarm } from '../projects.js';
import { figure } from '../report.js';
import { median } from '../sampling.js';
import { DOWN, LEFT, UP } from '../terminal.js';
import { openOnTasks } from './keys.js';

const WRITES_PER_SECOND = 200;
const LAP = 80;

const slowTenth = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length * 0.9)];

export async function* soak(stage, { sizes, soak: seconds }) {
  for (const count of sizes) yield* soakOf(stage, count, seconds);
}

async function* soakOf(stage, count, seconds) {
  const swarm = stage.swarmtopIn(stage.project(`soak-${count}`, (folder) => writeSwarm(folder, count)));
  const terminal = await openOnTasks(swarm);
  // The writes reorder the table. The board's first column, of open tasks, keeps its rows.
  terminal.press('b');
  await terminal.quiet(300);
  terminal.press(LEFT);
  await terminal.quiet(300);

  // The screen is never silent here, so a key is done when the list's position has moved.
  let presses = 0;
  let position = 1;
  const pressFor = async (ms) => {
    const samples = [];
    for (const end = performance.now() + ms; performance.now() < end; ) {
      const step = Math.floor(presses++ / LAP) % 2 ? -1 : 1;
      position += step;
      const pressedAt = terminal.press(step > 0 ? DOWN : UP);
      const shownAt = await terminal.shows(new RegExp(` ${position}/\\d+ ─╯`));
      samples.push({ ms: shownAt - pressedAt, mb: residentMb(terminal.pid) });
      // Uneven, so that the keys do not fall in step with the readings.
      await sleep(100 + ((presses * 37) % 100));
    }
    return samples;
  };

  const quiet = await pressFor(Math.min(seconds, 30) * 1000);
  const workerData = { folder: swarm.folder, count, seconds, rate: WRITES_PER_SECOND };
  const writer = once(new Worker(new URL('../storm.js', import.meta.url), { workerData }), 'message');
  // The keys stop just before the writes do, so that we are looking when the last one comes.
  const loud = await pressFor((seconds - 1) * 1000);
  const [shownAt, [writtenAt]] = await Promise.all([terminal.shows('The last write'), writer]);
  const last = performance.timeOrigin + shownAt - writtenAt;
  await terminal.close();

  const times = (samples) => samples.map(({ ms }) => ms);
  const fifth = (index) =>
    median(loud.slice((loud.length * index) / 5, (loud.length * (index + 1)) / 5).map(({ mb }) => mb));
  const storm = `${WRITES_PER_SECOND} writes a second, ${figure(count)} tasks`;
  yield {
    measure: `Key during ${storm}`,
    unit: 'ms',
    ours: median(times(loud)),
    against: 'quiet',
    theirs: median(times(quiet)),
    reach: 2,
  };
  yield {
    measure: `90th-percentile key during ${storm}`,
    unit: 'ms',
    ours: slowTenth(times(loud)),
    against: 'quiet',
    theirs: slowTenth(times(quiet)),
    reach: 2,
  };
  yield {
    measure: `Last write to screen after ${storm}`,
    unit: 'ms',
    ours: last,
    against: 'a second',
    theirs: 1000,
    reach: 1,
  };
  yield {
    measure: `Memory in the last fifth of ${storm}`,
    unit: 'MB',
    ours: fifth(4),
    against: 'its second fifth',
    theirs: fifth(1),
    reach: 1.1,
  };
}
