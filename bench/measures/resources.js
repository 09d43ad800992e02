import { setTimeout as sleep } from 'node:timers/promises';
import { cpuMs, residentMb } from '../processes.js';
import { figure } from '../report.js';
import { interleaved } from '../sampling.js';

const SETTLE_MS = 3000;
/** Both runtimes collect their start-up's garbage some seconds after it. */
const BEFORE_IDLE_MS = 40_000;

export async function* memory(stage, { sizes, repeats }) {
  const trial = (program) => async () => {
    const terminal = await program.open();
    await sleep(SETTLE_MS);
    const mb = residentMb(terminal.pid);
    await terminal.close();
    return { mb };
  };
  for (const size of sizes) {
    const [ours, theirs] = await interleaved(
      Math.ceil(repeats / 3),
      [stage.swarm(size), stage.backlog(size)].map(trial),
    );
    yield {
      measure: `Memory, ${figure(size)} tasks`,
      unit: 'MB',
      ours: ours.mb,
      against: 'Backlog.md',
      theirs: theirs.mb,
      reach: 0.8,
    };
  }
}

const withoutAges = (text) => text.replace(/\b(?:(?:just )?now|\d+[mhd](?: ago)?)\b/g, '').replace(/ +/g, ' ');

/** All at once, over the same seconds. */
export async function* idle(stage, { sizes, idle: seconds }) {
  const terminals = [];
  for (const size of sizes) terminals.push(await stage.swarm(size).open(), await stage.backlog(size).open());
  await sleep(Math.min(BEFORE_IDLE_MS, seconds * 1000));
  const look = () => terminals.map(({ pid, bytes, text }) => ({ cpu: cpuMs(pid), bytes, text }));
  const before = look();
  await sleep(seconds * 1000);
  const after = look();
  await Promise.all(terminals.map((terminal) => terminal.close()));
  const used = (index, what) => after[index][what] - before[index][what];
  for (const [index, size] of sizes.entries()) {
    const [ours, theirs] = [2 * index, 2 * index + 1].map((at) => used(at, 'cpu') / seconds / 10);
    yield {
      measure: `Idle, ${figure(size)} tasks`,
      unit: '% of a core',
      ours,
      against: 'Backlog.md',
      theirs,
      reach: 1,
    };
  }
  const ours = sizes.map((_, index) => 2 * index);
  if (ours.some((at) => withoutAges(before[at].text) !== withoutAges(after[at].text)))
    throw new Error('More than ages changed on an idle screen.');
  // Ages move once a minute, and are a small part of a frame.
  yield {
    measure: 'Output in an idle minute, all of it ages',
    unit: 'bytes',
    ours: (Math.max(...ours.map((at) => used(at, 'bytes'))) * 60) / seconds,
    against: 'the first frame',
    theirs: before[0].bytes,
    reach: 0.1,
  };
}
