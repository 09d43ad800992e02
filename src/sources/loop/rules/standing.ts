/** What the owner has allowed, and what has ended it. Any later word that may be a "no" is taken for one. */
import type { Comment } from '../forge/forge.ts';
import { coordinationIssue, isOwnerLogin, itemNumbered, type Loop } from './board.ts';
import { startsAsOwner } from './comments.ts';
import { type Mandate, parseMandate, wordsOf } from './mandates.ts';
import { mayObject, reachOf } from './objections.ts';

export type Permission = Exclude<Mandate, { kind: 'revocation' }> & { comment: Comment };

/** An owner's comment that allows nothing, and the pull requests that it may be about. */
export interface Objection {
  comment: Comment;
  /** It plainly takes authority back. */
  isRevocation: boolean;
  pulls: number[] | 'all';
}

export interface Standing {
  permissions: Permission[];
  objections: Objection[];
}

export const decisionsIn = (loop: Loop, comments: readonly Comment[] = loop.board.comments): Comment[] =>
  comments.filter(({ body, author }) => startsAsOwner(body) && isOwnerLogin(loop, author));

/** As `owner-plans.ts` writes them. Each has its own ending, whatever words its reason uses. */
const ANNOUNCEMENT =
  /^(?:freeze\.|unfreeze\.?$|pause\. No claims|restart everything\.?$|restart(?: list)?:?[ #\d,]+\.?$)/i;

export function progressMarkOf(loop: Loop): Standing {
  const standing: Standing = { permissions: [], objections: [] };
  const coordination = coordinationIssue(loop.board);
  for (const comment of loop.board.comments.filter(({ author }) => isOwnerLogin(loop, author))) {
    if (!startsAsOwner(comment.body)) {
      if (mayObject(comment.body))
        standing.objections.push({ comment, isRevocation: false, pulls: reachOf(loop, comment, null) });
      continue;
    }
    if (comment.item === coordination?.number && ANNOUNCEMENT.test(wordsOf(comment.body))) continue;
    const mandate = parseMandate(loop.config, comment.body);
    const revoked = mandate?.kind === 'revocation' ? mandate.pulls : null;
    if (mandate && mandate.kind !== 'revocation') {
      const isHere = mandate.kind === 'order' && mandate.pulls.length === 0 && !mandate.train;
      const here = isHere && itemNumbered(loop.board, comment.item)?.isPull ? { pulls: [comment.item] } : {};
      standing.permissions.push({ ...mandate, ...here, comment });
      // Before someone edited it, it may have been a "no".
      if (!comment.isEdited) continue;
    } else if (!mandate && !comment.isEdited && !mayObject(comment.body)) continue;
    standing.objections.push({ comment, isRevocation: revoked !== null, pulls: reachOf(loop, comment, revoked) });
  }
  return standing;
}

/** What has ended a permission for any of these. One for a commit is ended by every revocation. */
export function objectionTo({ objections }: Standing, given: Permission, pulls: readonly number[]) {
  return objections.find(
    ({ comment, isRevocation, pulls: reach }) =>
      comment.id > given.comment.id &&
      (reach === 'all' || pulls.some((pull) => reach.includes(pull)) || (isRevocation && given.kind === 'release')),
  );
}

/** The grants and decisions that name pull requests, each with only those that it still covers. */
function livePermissions(loop: Loop) {
  const standing = progressMarkOf(loop);
  return standing.permissions.flatMap((given) => {
    if (given.kind === 'release' || given.comment.isEdited) return [];
    if (given.kind === 'grant' && given.until <= loop.now) return [];
    const pulls = given.pulls.filter((pull) => !objectionTo(standing, given, [pull]));
    return pulls.length > 0 ? [{ ...given, pulls }] : [];
  });
}

export const liveGrants = (loop: Loop) => livePermissions(loop).filter((given) => given.kind === 'grant');

/** The permissions that these words of the owner's would end, each with the pull requests that it would lose. */
export function endedBy(loop: Loop, item: number, body: string) {
  const { config, board } = loop;
  const id = (board.comments.at(-1)?.id ?? 0) + 1;
  const author = config.owners[0] ?? board.admins[0] ?? '';
  const comment = { id, item, body, author, url: '', createdAt: '', isEdited: false };
  const after = progressMarkOf({ ...loop, board: { ...board, comments: [comment] } });
  return livePermissions(loop).flatMap((given) => {
    const isSpent = (pull: number) => {
      const { closedAt, labels = [] } = itemNumbered(board, pull) ?? {};
      return closedAt !== null && (!given.steps.includes('deploy') || !closedAt || labels.includes('deployed'));
    };
    const pulls = given.pulls.filter((pull) => !isSpent(pull) && objectionTo(after, given, [pull]));
    return pulls.length > 0 ? [{ ...given, pulls }] : [];
  });
}
