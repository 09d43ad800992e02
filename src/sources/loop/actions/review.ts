import { flag, optional, text } from '../../inputs.ts';
import { ACTING_TEAM, loopCommand, loopHandler, withEvidence } from './define.ts';

export const review = loopHandler(
  {
    ...loopCommand('review', "Record a review of a pull request's current head", '41 --team b --findings "None"'),
    target: 'task',
    inputs: {
      team: ACTING_TEAM,
      findings: optional(text('what the reviewer found', { ask: true })),
      changes: flag('ask for changes in place of approving'),
      head: optional(text('the commit that was reviewed; refused if the pull request has moved on')),
    },
  },
  {
    move: 'review',
    offer: (details, { task: { id } }) => ({
      effect: withEvidence(`Approve the current head of #${id} and label it ready-for-owner.`, details, [Number(id)]),
      preset: { head: details.evidence?.[id]?.head },
    }),
    run: async (session, inputs) => (await import('../commands/review.ts')).review(session, inputs),
  },
);
