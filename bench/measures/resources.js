import { setTimeout as sleep } from 'node:timers/promises';
import { residentMb } from '../processes.js';
import { figure } from '../report.js';
import { interleaved } from '../sampling.js';

const SETTLE_MS = 3000;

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

/** Ages move once a minute, and are a small part of a frame. */
export async function* idle(stage, { sizes, idle: seconds }) {
  const terminal = await stage.swarm(sizes.at(-1)).open();
  const { bytes, text } = terminal;
  await sleep(seconds * 1000);
  if (withoutAges(text) !== withoutAges(terminal.text)) throw new Error('More than ages changed on an idle screen.');
  const ours = ((terminal.bytes - bytes) * 60) / seconds;
  await terminal.close();
  yield {
    measure: 'Output in an idle minute, all of it ages',
    unit: 'bytes',
    ours,
    against: 'the first frame',
    theirs: bytes,
    reach: 0.1,
  };
}
