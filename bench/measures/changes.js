import { setTimeout as sleep } from 'node:timers/promises';
import { bytesRead } from '../processes.js';
import { VISIBLE_TASK, writeBacklogTask, writeTeamTask } from '../projects.js';
import { figure } from '../report.js';
import { interleaved } from '../sampling.js';

/** A trial: `write` puts the given words in a file, and the screen must show them. */
export const timeChange =
  (terminal, write, name = 'task') =>
  async (round) => {
    const words = `Edit ${round} of ${name}`;
    const before = bytesRead(terminal.pid);
    const writtenAt = performance.now();
    write(words);
    const ms = (await terminal.shows(words)) - writtenAt;
    await sleep(600);
    return { ms, read: bytesRead(terminal.pid) - before };
  };

export async function* change(stage, { sizes, repeats }) {
  const reads = [];
  for (const size of sizes) {
    const sides = [
      { program: stage.swarm(size), write: writeTeamTask },
      { program: stage.backlog(size), write: writeBacklogTask },
    ];
    for (const side of sides) side.terminal = await side.program.open();
    const trials = sides.map(({ program, write, terminal }) =>
      timeChange(terminal, (title) => write(program.folder, { ...VISIBLE_TASK, title })),
    );
    const [ours, theirs] = await interleaved(repeats * 2, trials);
    for (const { program, write, terminal } of sides) {
      await terminal.close();
      write(program.folder, VISIBLE_TASK);
    }
    reads.push(ours.read);
    yield {
      measure: `File change to screen, ${figure(size)} tasks`,
      unit: 'ms',
      ours: ours.ms,
      against: 'Backlog.md',
      theirs: theirs.ms,
      reach: 0.2,
    };
  }
  if (sizes.length < 2) return;
  yield {
    measure: `Read for one change, ${figure(sizes.at(-1))} tasks`,
    unit: 'bytes',
    ours: reads.at(-1),
    against: `${figure(sizes[0])} tasks`,
    theirs: reads[0],
    reach: 1.5,
  };
}
