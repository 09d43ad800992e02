import { isRefusal } from '../../../model/plan.ts';
import { FAIL } from '../../shared/task-actions.ts';
import { hasLabel } from '../rules/board.ts';
import { checkRoom } from '../rules/claims.ts';
import { contextOf, draftLines, ENTERED_BY_OWNER, formatStatus, OWNER_AS_TEAM } from '../rules/comments.ts';
import { checkOwnWork } from '../rules/moves.ts';
import { teamOf } from '../rules/states.ts';
import { comment, label, unlabel } from '../rules/writes.ts';
import { ACTING_TEAM, loopCommand, moveHandler } from './define.ts';

export const fail = moveHandler(FAIL, {
  move: 'fail',
  offer: (_details, { task }) => ({ effect: `Label #${task.id} blocked, with your reason as a comment.` }),
  plan({ loop, item }, { reason }, session) {
    const team = session.actingTeam();
    const lines = draftLines({ status: 'blocked', text: reason.replace(/\s+/g, ' ') });
    if (isRefusal(lines)) return lines;
    const speaker = team ?? teamOf(loop, item);
    const body = formatStatus({
      status: 'blocked',
      team: speaker ? loop.config.teams[speaker] : OWNER_AS_TEAM,
      context: contextOf(item),
      lines: speaker && !team ? [...lines, ENTERED_BY_OWNER] : lines,
    });
    const writes = [comment(item, body), ...label(item, 'blocked'), ...unlabel(item, 'needs-owner', 'ready-for-owner')];
    return checkOwnWork(loop, item, team) ?? { summary: `Marked #${item.number} blocked`, writes };
  },
});

export const unblock = moveHandler(
  {
    ...loopCommand('unblock', 'Take the blocked label off, so that the team goes on where it stopped', '12 --team a'),
    target: 'task',
    inputs: { team: ACTING_TEAM },
  },
  {
    move: 'unblock',
    offer: (_details, { task }) => ({ effect: `Take the blocked label off #${task.id}; whoever had it goes on.` }),
    plan({ loop, item }, _inputs, session) {
      const team = session.actingTeam();
      const noRoom = team && hasLabel(item, 'in-progress') ? checkRoom(loop, team) : null;
      return (
        checkOwnWork(loop, item, team) ??
        noRoom ?? { summary: `Unblocked #${item.number}`, writes: unlabel(item, 'blocked') }
      );
    },
  },
);
