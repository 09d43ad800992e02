import { RETRY } from '../../shared/task-actions.ts';
import { isPullTask } from '../view/details.ts';
import { loopHandler, moveItem } from './define.ts';

export const retry = loopHandler(RETRY, {
  move: 'retry',
  offer: (_details, { task }) => ({
    effect: `Make #${task.id} ${isPullTask(task) ? 'open for review' : 'ready'} again, with an "Owner:" comment.`,
  }),
  run: (session, { note }) => moveItem(session, 'retry', (plans, loop, item) => plans.retry(loop, item, note)),
});
