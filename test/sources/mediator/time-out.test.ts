/** The time-out of a run, with agents whose last look is out of date. */
import { expect, test } from 'vitest';
import { aRepository } from '../../support/git-repository.ts';
import { mediatorFiles } from '../../support/mediator-files.ts';
import { eventually } from '../../support/scratch.ts';
import { installStandInWorker } from '../../support/team-run.ts';

const ANSWERED = { state: 'idle', answer: 'RESULT: done', reason: null };

/** Runs a task until it has ended or used an attempt. Its agent seems to work until it is looked at, and is then in `state`. */
async function taskAfterLook(state) {
  const team = aRepository({ ...mediatorFiles({ api: {} }), '.gitignore': '.agent-team\n' });
  installStandInWorker(team);
  let progress: object | undefined;
  const agents = {
    async start({ name }) {
      progress = { state: 'working', answer: null, reason: null };
      return name;
    },
    progressOf: () => progress,
    async look() {
      progress = state === 'idle' ? ANSWERED : { state, answer: null, reason: null };
      // One that waits gives its answer later.
      if (state !== 'working') setTimeout(() => (progress &&= ANSWERED), 200);
    },
    async remove() {
      progress = undefined;
    },
  };
  const stop = new AbortController();
  const ended = team.act('run', null, { timeout: 0.001 }, { agents, signal: stop.signal });
  const task = async () => (await team.open()).snapshot.tasks[0];
  await eventually(task).toSatisfy(({ status, attempts }) => status === 'done' || attempts > 0);
  stop.abort();
  await ended;
  return task();
}

test.each(['idle', 'limited', 'asking'])('an agent that turns out to be %s keeps its attempt', async (state) => {
  expect(await taskAfterLook(state)).toMatchObject({ status: 'done', attempts: 0 });
});

test('an agent that still works is timed out', async () => {
  expect((await taskAfterLook('working')).attempts).toBeGreaterThan(0);
});
