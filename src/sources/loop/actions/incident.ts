import { SwarmError } from '../../../model/errors.ts';
import { text } from '../../inputs.ts';
import { formatStatus } from '../rules/comments.ts';
import { lastRelease, MARKED_FAILED, releaseContext } from '../rules/releases.ts';
import { comment } from '../rules/writes.ts';
import { ACTING_TEAM, loopCommand, loopHandler } from './define.ts';

export const incident = loopHandler(
  {
    ...loopCommand(
      'incident',
      'Mark the latest deploy as failed, for the scorecard',
      '"Rolled back: checkout returned 500" --team a',
    ),
    label: 'mark deploy failed',
    target: 'source',
    inputs: { text: text('what went wrong', { positional: true }), team: ACTING_TEAM },
  },
  {
    offer: () => ({ effect: 'Mark the latest deploy as failed, on the coordination issue.', basis: [] }),
    async run(session, inputs) {
      const team = session.nameOf(session.actingTeam());
      const loop = await session.readBoard();
      const last = lastRelease(loop.board.comments, loop.config.branch);
      if (!last) throw new SwarmError('refused', 'No deploy has been reported.');
      const context = releaseContext(loop.config.branch, last.commit);
      if (last.result === 'failed') throw new SwarmError('refused', `${context} is already marked as failed.`);
      const lines = [`Cause: ${inputs.text}`, `Report: ${last.report.url}`];
      const body = formatStatus({ status: 'blocked', team, context: `${MARKED_FAILED}: ${context}`, lines });
      return session.apply({
        summary: `Marked ${context} as failed`,
        writes: [comment(session.coordination(loop), body)],
      });
    },
  },
);
