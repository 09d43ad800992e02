import { COMPLETE } from '../../shared/task-actions.ts';
import { loopHandler, moveItem } from './define.ts';

export const complete = loopHandler(COMPLETE, {
  move: 'complete',
  offer: (_details, { task }) => ({ effect: `Close #${task.id} and drop its state labels.` }),
  run: (session) =>
    moveItem(session, 'complete', (plans, loop, item) => plans.complete(loop, item, session.actingTeam())),
});
