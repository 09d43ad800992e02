import { COMPLETE } from '../../shared/task-actions.ts';
import { checkOwnWork } from '../rules/moves.ts';
import { stateLabels } from '../rules/states.ts';
import { unlabel } from '../rules/writes.ts';
import { moveHandler } from './define.ts';

export const complete = moveHandler(COMPLETE, {
  move: 'complete',
  offer: (_details, { task }) => ({ effect: `Close #${task.id} and drop its state labels.` }),
  plan({ loop, item }, _inputs, session) {
    const team = session.actingTeam();
    const writes = [{ op: 'close', number: item.number } as const, ...unlabel(item, ...stateLabels(loop.config))];
    return checkOwnWork(loop, item, team) ?? { summary: `Closed #${item.number}`, writes };
  },
});
