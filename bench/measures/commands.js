import { ANY_TITLE, writeChain } from '../projects.js';
import { figure } from '../report.js';
import { interleaved } from '../sampling.js';

export async function* list(stage, { sizes, repeats }) {
  for (const size of sizes) {
    const [swarm, backlog] = [stage.swarm(size), stage.backlog(size)];
    const [ours, theirs] = await interleaved(repeats, [
      () => swarm.time(['task', 'list'], ANY_TITLE),
      () => backlog.time(['task', 'list', '--plain'], ANY_TITLE),
    ]);
    yield {
      measure: `\`task list\`, ${figure(size)} tasks`,
      unit: 'ms',
      ours: ours.ms,
      against: 'Backlog.md',
      theirs: theirs.ms,
      reach: size < 10_000 ? 0.25 : 0.15,
    };
  }
}

export async function* status(stage, { repeats }) {
  const swarm = stage.swarm(20);
  const node = stage.program([process.execPath], swarm.folder);
  const [ours, theirs] = await interleaved(repeats * 5, [
    () => swarm.time(['status', '--line'], 'need you'),
    () => node.time(['-e', '0']),
  ]);
  yield {
    measure: '`status --line`, 20 tasks',
    unit: 'ms',
    ours: ours.ms,
    against: '`node -e 0`',
    theirs: theirs.ms,
    reach: 2.5,
  };
}

/** Ten times the chain in no more than ten times the time. */
export async function* chain(stage, { repeats }) {
  const trial = (length) => {
    const swarm = stage.swarmtopIn(stage.project(`chain-${length}`, (folder) => writeChain(folder, length)));
    return () => swarm.time(['inbox', 'list'], /blocks 1\b/);
  };
  const [long, short] = await interleaved(repeats, [trial(10_000), trial(1000)]);
  yield {
    measure: '`inbox list`, a chain of 10,000 failed tasks',
    unit: 'ms',
    ours: long.ms,
    against: 'a chain of 1,000',
    theirs: short.ms,
    reach: 10,
  };
}
