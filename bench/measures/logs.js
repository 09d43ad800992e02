import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHAT_LOG, chatEntry, failureEntry, growLogs, TEAM_LOG, writeSwarm } from '../projects.js';
import { interleaved } from '../sampling.js';
import { timeChange } from './changes.js';

const LARGE = 100 * 2 ** 20;

export async function* logs(stage, { repeats }) {
  const swarms = [LARGE, 0].map((bytes) => {
    const write = (folder) => {
      writeSwarm(folder, 20);
      growLogs(folder, bytes);
    };
    return stage.swarmtopIn(stage.project(`logs-${bytes}`, write));
  });
  const against = 'a few lines';
  const [large, small] = await interleaved(
    repeats * 2,
    swarms.map(({ timeFirstFrame }) => timeFirstFrame),
  );
  yield {
    measure: 'First frame, 100 MB chat and 100 MB log',
    unit: 'ms',
    ours: large.ms,
    against,
    theirs: small.ms,
    reach: 1.1,
  };

  const terminals = [await swarms[0].open(), await swarms[1].open()];
  for (const [name, path, entry] of [
    ['chat', CHAT_LOG, chatEntry],
    ['log', TEAM_LOG, failureEntry],
  ]) {
    const append =
      ({ folder }) =>
      (words) =>
        appendFileSync(join(folder, path), entry(words));
    const [ours, theirs] = await interleaved(
      repeats,
      swarms.map((swarm, at) => timeChange(terminals[at], append(swarm), name)),
    );
    yield {
      measure: `Append to screen, 100 MB ${name}`,
      unit: 'ms',
      ours: ours.ms,
      against,
      theirs: theirs.ms,
      reach: 1.5,
    };
    yield {
      measure: `Read for an append, 100 MB ${name}`,
      unit: 'bytes',
      ours: ours.read,
      against,
      theirs: theirs.read,
      reach: 1.5,
    };
  }
  await Promise.all(terminals.map((terminal) => terminal.close()));
}
