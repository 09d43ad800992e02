import { oneOf, optional, text } from '../../inputs.ts';
import { throwIfRefused } from '../refusals.ts';
import { ACTING_TEAM, loopCommand, loopHandler } from './define.ts';

const STATUSES = [
  'claimed',
  'review-approved',
  'tested-green',
  'blocked',
  'needs-owner',
  'mandate-recorded',
  'deployed',
];

export const comment = loopHandler(
  {
    ...loopCommand(
      'comment',
      "Post a team's status comment, and set the label that goes with it",
      '12 --team a --status blocked "The sandbox key is missing"',
    ),
    target: 'task',
    inputs: {
      text: text('what happened; for needs-owner, what was observed', { positional: true }),
      status: oneOf(STATUSES, 'the status in the header'),
      team: ACTING_TEAM,
      options: optional(text('for needs-owner: the choices')),
      recommendation: optional(text('for needs-owner: the choice that the team favours, and why')),
      deadline: optional(text('for needs-owner: when the answer is needed')),
    },
    who: 'agent',
  },
  {
    async run(session, draft) {
      const team = session.requireTeam();
      // A claim and a review decide something, so they go through the checks of those commands.
      if (draft.status === 'claimed') return (await import('../commands/claim.ts')).claim(session, team, draft.text);
      if (draft.status === 'review-approved')
        return (await import('../commands/review.ts')).review(session, { findings: draft.text });
      const { teamComment } = await import('../rules/task-plans.ts');
      const { loop, item } = await session.readTarget();
      return session.apply({ ...throwIfRefused(teamComment(loop, item, team, draft)), subject: item.number });
    },
  },
);
