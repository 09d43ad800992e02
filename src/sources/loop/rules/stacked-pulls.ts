/** Whether a pull request may merge when it holds the commits of another one, which is not in the train. */
import type { TeamKey } from '../config.ts';
import { judgeRelease } from './authority/verdict.ts';
import { isOwnerLogin, type Loop, type PullDetails } from './board.ts';
import { currentReviews, ownerChangeRequest, reviewsOf } from './reviews.ts';

/** `commits` are those that `carrier` would bring. `team` is `null` for the owner, who is shown its files. */
export function whyStackedPullIsRefused(
  loop: Loop,
  team: TeamKey | null,
  carrier: PullDetails,
  commits: readonly string[],
  other: Pick<PullDetails, 'number' | 'head' | 'state'>,
): string | null {
  const heads = [other.head, ...reviewsOf(loop, other.number).map(({ commit }) => commit)];
  if (other.state === 'merged' || !commits.some((commit) => heads.some((head) => commit.startsWith(head)))) return null;
  const reviews = currentReviews(carrier.head, reviewsOf(loop, carrier.number));
  if (reviews.some(({ author, approves }) => approves && isOwnerLogin(loop, author))) return null;
  const holds = `#${carrier.number} holds commits of #${other.number}`;
  const remedy = `The owner can approve this head of #${carrier.number}.`;
  if (ownerChangeRequest(loop, other.number)) return `${holds}, to which the owner asked for changes. ${remedy}`;
  const isAllowed =
    !team || other.state === 'closed' || judgeRelease(loop, { step: 'merge', team, pulls: [other.number] }).allowed;
  return isAllowed ? null : `${holds}, which no decision covers. ${remedy}`;
}
