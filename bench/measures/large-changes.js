// Changes of many tasks at once, and small changes in large files.
import { ANY_TITLE, idOf, taskAt, writeIndex, writePondTasks, writeSwarm } from '../projects.js';
import { figure } from '../report.js';
import { interleaved } from '../sampling.js';

const ABORT = ['abort', '--source', 'mediator', '--yes'];

/** A team whose tasks all have one status. It has an index, which every change must rewrite too. */
function teamOf(stage, status, count) {
  const tasks = Array.from({ length: count }, (_, index) => ({ ...taskAt(index), status }));
  const write = (folder) => {
    writeSwarm(folder, count, tasks);
    writeIndex(folder, tasks);
  };
  return stage.swarmtopIn(stage.project(`${status}-${count}`, write));
}

/** The undo puts the files back for the next round. */
const withUndo = (swarm, args, expected) => async () => ({
  ms: (await swarm.time(args, expected)).ms,
  undoMs: (await swarm.time(['undo', '--yes'], 'Undid')).ms,
});

const row = (measure, ours, against, theirs, reach) => ({ measure, unit: 'ms', ours, against, theirs, reach });

export async function* batch(stage, { repeats }) {
  const sizes = [1000, 100];
  const trials = sizes.flatMap((size) => {
    const ids = Array.from({ length: size }, (_, index) => idOf(index + 1));
    return [
      withUndo(teamOf(stage, 'failed', size), ['task', 'retry', ...ids], `Retried ${size} tasks`),
      withUndo(teamOf(stage, 'pending', size), ABORT, `skipped ${size} tasks`),
    ];
  });
  const [retry, abort, smallRetry, smallAbort] = await interleaved(Math.ceil(repeats / 2), trials);
  yield row('Retry 1,000 tasks as one batch', retry.ms, '`abort` of as many', abort.ms, 3);
  yield row('Retry 100 tasks as one batch', smallRetry.ms, '`abort` of as many', smallAbort.ms, 3);
  yield row('Retry 1,000 tasks, against a tenth as many', retry.ms, '100 tasks', smallRetry.ms, 10);
  yield row('Undo a batch of 1,000 tasks', retry.undoMs, '`abort` of as many', abort.ms, 3);
}

export async function* abort(stage, { repeats }) {
  const swarm = teamOf(stage, 'pending', 1000);
  const [ours, list] = await interleaved(Math.ceil(repeats / 2), [
    withUndo(swarm, ABORT, 'skipped 1000 tasks'),
    () => swarm.time(['task', 'list'], ANY_TITLE),
  ]);
  yield row('`abort`, 1,000 tasks', ours.ms, '`task list`', list.ms, 8);
  yield row('Undo an `abort`, 1,000 tasks', ours.undoMs, '`task list`', list.ms, 8);
}

export async function* pond(stage, { repeats }) {
  for (const size of [5000, 50_000]) {
    const swarm = stage.swarmtopIn(stage.project(`pond-${size}`, (folder) => writePondTasks(folder, size)));
    // The claimer acts for itself, so no notice is sent.
    const claim = (round) => ['task', 'claim', `pond-${size - round - 1}`, '--as', 'main', '--dir', '.'];
    const [ours, list] = await interleaved(Math.ceil(repeats / 2), [
      (round) => swarm.time(claim(round), 'Claimed'),
      () => swarm.time(['task', 'list', '--dir', '.'], ANY_TITLE),
    ]);
    yield row(`A claim in a Pond file of ${figure(size)} tasks`, ours.ms, '`task list`', list.ms, 3);
  }
}

/** One task in five has failed. Each depends on 20 of the 200 before it, so the work branches and joins throughout. */
export async function* dense(stage, { repeats }) {
  for (const size of [1000, 10_000]) {
    const trial = (links) => {
      const tasks = Array.from({ length: size }, (_, index) => ({
        ...taskAt(index),
        status: index % 5 === 0 ? 'failed' : 'pending',
        after: Array.from({ length: links }, (_link, at) => index - at * 10 - ((index * 7 + at) % 10)).filter(
          (number) => number > 0,
        ),
      }));
      const swarm = stage.swarmtopIn(
        stage.project(`links-${links}-${size}`, (folder) => writeSwarm(folder, size, tasks)),
      );
      return () => swarm.time(['status', '--line'], 'need you');
    };
    const [ours, plain] = await interleaved(repeats, [trial(20), trial(0)]);
    yield row(
      `\`status --line\`, ${figure(size)} tasks with 20 dependencies each`,
      ours.ms,
      'no dependencies',
      plain.ms,
      3,
    );
  }
}
