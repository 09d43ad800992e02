import { SKIP } from '../../shared/task-actions.ts';
import { loopHandler, moveItem } from './define.ts';

export const skip = loopHandler(SKIP, {
  move: 'skip',
  offer: (_details, { task }) => ({ effect: `Move #${task.id} to the backlog.` }),
  run: (session, { note }) => moveItem(session, 'skip', (plans, loop, item) => plans.skip(loop, item, note)),
});
