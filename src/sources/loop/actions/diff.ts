import { DIFF, diffOutcome } from '../../shared/diff-action.ts';
import { refused } from '../refusals.ts';
import { isPullTask } from '../view/details.ts';
import { loopHandler } from './define.ts';

const ONLY_PULLS = 'Only a pull request has a diff.';

/** The diff comes from the forge, so it needs no clone and writes nothing. */
export const diff = loopHandler(DIFF, {
  offer: (_details, { task }) =>
    task && isPullTask(task) ? { effect: `Show the changes in #${task.id}.` } : { refusal: ONLY_PULLS },
  async run(session, _inputs, { task }) {
    if (!task || !isPullTask(task)) throw refused(ONLY_PULLS);
    const changes = await (await session.forge()).pullDiff(Number(task.id));
    const data = { certain: true, shown: `#${task.id}`, choices: [] };
    return { ...diffOutcome(`The changes in #${task.id}`, changes), data };
  },
});
