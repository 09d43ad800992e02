import { FAIL } from '../../shared/task-actions.ts';
import { ACTING_TEAM, loopCommand, loopHandler, moveItem } from './define.ts';

export const fail = loopHandler(FAIL, {
  move: 'fail',
  offer: (_details, { task }) => ({ effect: `Label #${task.id} blocked, with your reason as a comment.` }),
  run: (session, { reason }) =>
    moveItem(session, 'fail', (plans, loop, item) => plans.fail(loop, item, session.actingTeam(), reason)),
});

export const unblock = loopHandler(
  {
    ...loopCommand('unblock', 'Take the blocked label off, so that the team goes on where it stopped', '12 --team a'),
    target: 'task',
    inputs: { team: ACTING_TEAM },
  },
  {
    move: 'unblock',
    offer: (_details, { task }) => ({ effect: `Take the blocked label off #${task.id}; whoever had it goes on.` }),
    run: (session) =>
      moveItem(session, 'unblock', (plans, loop, item) => plans.unblock(loop, item, session.actingTeam())),
  },
);
