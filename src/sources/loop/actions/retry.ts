import { RETRY } from '../../shared/task-actions.ts';
import { hasLabel } from '../rules/board.ts';
import { asOwner } from '../rules/comments.ts';
import { makeReady } from '../rules/moves.ts';
import { comment, unlabel } from '../rules/writes.ts';
import { isPullTask } from '../view/details.ts';
import { moveHandler } from './define.ts';

export const retry = moveHandler(RETRY, {
  move: 'retry',
  offer: (details, { task }) => ({
    effect: `Make #${task.id} ${isPullTask(details, task) ? 'open for review' : 'ready'} again, with an "Owner:" comment.`,
  }),
  plan({ loop, item }, { note }) {
    const claimed = hasLabel(item, 'team:any') ? unlabel(item, 'team:a', 'team:b') : [];
    return {
      summary: `#${item.number} is ${item.isPull ? 'open for review' : 'ready'} again`,
      writes: [comment(item, asOwner(`try again.${note ? ` ${note}` : ''}`)), ...claimed, ...makeReady(loop, item)],
    };
  },
});
