import { SwarmError } from '../../../model/errors.ts';
import { refuse } from '../../../model/plan.ts';
import { DIFF, diffOutcome } from '../../shared/diff-action.ts';
import { detailsOf, isPullTask } from '../view/details.ts';
import { loopHandler } from './define.ts';

const ONLY_PULLS = 'Only a pull request has a diff.';

/** The diff comes from the forge, so it needs no clone and writes nothing. */
export const diff = loopHandler(DIFF, {
  offer: (details, { task }) =>
    task && isPullTask(details, task) ? { effect: `Show the changes in #${task.id}.`, basis: [] } : refuse(ONLY_PULLS),
  async run(session, _inputs, { task, view }) {
    const details = detailsOf(view);
    if (!task || !details || !isPullTask(details, task)) throw new SwarmError('refused', ONLY_PULLS);
    const changes = await (await session.forge()).pullDiff(Number(task.id));
    const data = { certain: true, shown: `#${task.id}`, choices: [] };
    return { ...diffOutcome(`The changes in #${task.id}`, changes), data };
  },
});
