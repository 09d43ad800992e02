import type { Outcome } from '../../../model/action.ts';
import { SwarmError } from '../../../model/errors.ts';
import { isRefusal, refuse, throwIfRefused } from '../../../model/plan.ts';
import { oneOf, optional, text } from '../../inputs.ts';
import type { LoopSession } from '../commands/session.ts';
import type { TeamKey } from '../config.ts';
import type { Item } from '../forge/forge.ts';
import { isOpen, type Loop } from '../rules/board.ts';
import { contextOf, type Draft, draftLines, formatStatus } from '../rules/comments.ts';
import { checkOwnWork } from '../rules/moves.ts';
import { verdictOf } from '../rules/review-verdict.ts';
import { comment, type ForgePlan, label, unlabel } from '../rules/writes.ts';
import { claimIssue } from './claim-and-finish.ts';
import { ACTING_TEAM, loopCommand, loopHandler } from './define.ts';
import { postReview } from './review.ts';

const STATUSES = [
  'claimed',
  'review-approved',
  'tested-green',
  'blocked',
  'needs-owner',
  'mandate-recorded',
  'deployed',
];

export const loopComment = loopHandler(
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
      if (draft.status === 'claimed') return claimIssue(session, team, draft.text);
      if (draft.status === 'review-approved') return reviewInWords(session, draft.text);
      const { loop, item } = await session.readTarget();
      return session.apply({ ...throwIfRefused(teamComment(loop, item, team, draft)), subject: item.number });
    },
  },
);

/** Every review has this status, so the verdict must be in the text. */
function reviewInWords(session: LoopSession, text: string): Promise<Outcome> {
  const verdict = verdictOf({ status: 'review-approved', team: '', context: '', lines: text.split('\n') });
  if (verdict !== 'unreadable') return postReview(session, { findings: text, changes: verdict === 'changes' });
  throw new SwarmError(
    'refused',
    'That text has no verdict that can be read. Use "loop review PR --findings TEXT", with --changes to ask for changes.',
  );
}

export function teamComment(loop: Loop, item: Item, team: TeamKey, draft: Draft): ForgePlan {
  const { config } = loop;
  const { status } = draft;
  const lines = draftLines(draft);
  if (isRefusal(lines)) return lines;
  const waits = status === 'blocked' || status === 'needs-owner';
  if (waits && !isOpen(item)) return refuse(`#${item.number} is closed.`);
  const isAnothers = status === 'blocked' && checkOwnWork(loop, item, team);
  if (isAnothers) return isAnothers;
  const body = formatStatus({ status, team: config.teams[team], context: contextOf(item), lines });
  // A question does not undo a review: once it is answered, the pull request is the owner's again.
  const handedBack = item.isPull && status === 'needs-owner' ? [] : unlabel(item, 'ready-for-owner');
  // The comment first, so that the owner never sees the label without its question.
  const labels = waits ? [...label(item, status), ...handedBack] : [];
  return {
    summary: `Posted ${status} on #${item.number} for ${config.teams[team]}`,
    writes: [comment(item, body), ...labels],
  };
}
