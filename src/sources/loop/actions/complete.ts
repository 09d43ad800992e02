import { refuse } from '../../../model/plan.ts';
import { COMPLETE } from '../../shared/task-actions.ts';
import { formatNumbers } from '../rules/board.ts';
import { checkOwnWork } from '../rules/moves.ts';
import { closedWithStateLabels, stateLabels } from '../rules/states.ts';
import { unlabel } from '../rules/writes.ts';
import { loopCommand, loopHandler, moveHandler } from './define.ts';

export const complete = moveHandler(COMPLETE, {
  move: 'complete',
  offer: (_details, { task }) => ({ effect: `Close #${task.id} and drop its state labels.` }),
  plan({ loop, item }, _inputs, session) {
    const team = session.actingTeam();
    const writes = [{ op: 'close', number: item.number } as const, ...unlabel(item, ...stateLabels(loop.config))];
    return checkOwnWork(loop, item, team) ?? { summary: `Closed #${item.number}`, writes };
  },
});

const NOTHING_TO_TIDY = refuse('No closed item has a state label.');

export const tidy = loopHandler(
  {
    ...loopCommand('tidy', "Take the state labels off what was merged or closed on the forge's page", ''),
    target: 'source',
    inputs: {},
  },
  {
    offer: ({ untidy }) =>
      untidy.length > 0
        ? { effect: `Take the state labels off ${formatNumbers(untidy)}.`, basis: untidy }
        : NOTHING_TO_TIDY,
    async run(session) {
      const loop = await session.readBoard();
      const items = closedWithStateLabels(loop);
      const writes = items.flatMap((item) => unlabel(item, ...stateLabels(loop.config)));
      return session.apply(
        items.length > 0 ? { summary: `Took the state labels off ${formatNumbers(items)}`, writes } : NOTHING_TO_TIDY,
      );
    },
  },
);
