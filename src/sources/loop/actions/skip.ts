import { SKIP } from '../../shared/task-actions.ts';
import { asOwner } from '../rules/comments.ts';
import { WAITING_STATES } from '../rules/moves.ts';
import { comment, label, unlabel } from '../rules/writes.ts';
import { moveHandler } from './define.ts';

export const skip = moveHandler(SKIP, {
  move: 'skip',
  offer: (_details, { task }) => ({ effect: `Move #${task.id} to the backlog.` }),
  plan({ loop: { config }, item }, { note }) {
    return {
      summary: `Moved #${item.number} to the backlog`,
      writes: [
        ...(note ? [comment(item, asOwner(`moved to the backlog. ${note}`))] : []),
        ...label(item, config.labels.backlog),
        ...unlabel(item, config.labels.ready, ...WAITING_STATES, 'in-progress'),
      ],
    };
  },
});
