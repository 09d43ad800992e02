/** Whether a pull request's head has been reviewed, by a team's comment or in the forge's own review box. */

import { type Refusal, refuse } from '../../../model/plan.ts';
import { listSome, oneLine, sameName, shorten } from '../../../model/text.ts';
import { teamNamed } from '../config.ts';
import { type ForgeTime, type Item, isBefore, oldestFirst, type Review } from '../forge/forge.ts';
import { commentsOn, isOwnerLogin, type Loop, type PullDetails, pullNumbered } from './board.ts';
import { fieldOf, OWNER_AS_TEAM, type Report, reportsIn } from './comments.ts';
import { isReview, verdictOf } from './review-verdict.ts';
import { teamOf } from './states.ts';

interface ReviewResult extends ForgeTime {
  author: string;
  /** As the comment's header has it; `null` for the forge's own kind of review. */
  team: string | null;
  approves: boolean;
  /** Its verdict cannot be read. That may be a "no", so it holds the head back as one does. */
  isUnreadable?: boolean;
  /** Often abbreviated. */
  commit: string;
  findings: string;
}

const isByOwner = (loop: Loop, { author, team }: ReviewResult) =>
  isOwnerLogin(loop, author) && (team === null || team === OWNER_AS_TEAM);

/** On GitHub a team can dismiss a review. An owner's request for changes stands unless an owner dismissed it. */
function stillStands(loop: Loop, { dismissal, state, author }: Review): boolean {
  if (!dismissal) return state !== 'comment';
  return (
    state === 'changes' && isOwnerLogin(loop, author) && dismissal.by !== null && !isOwnerLogin(loop, dismissal.by)
  );
}

/** An approval that names no commit is tied to no code. Any other such review is of the head at that time. */
function reviewIn(report: Report, pull: PullDetails | undefined): ReviewResult | null {
  const { author, team, createdAt: at, id: order } = report;
  const verdict = verdictOf(report);
  const [approves, isUnreadable] = [verdict === 'approved', verdict === 'unreadable'];
  const named = /@ ?[`[]?([0-9a-f]{7,64})\b/i.exec(report.context)?.[1]?.toLowerCase();
  const isOfHead = !approves && !(pull?.pushed && isBefore({ at, order }, pull.pushed));
  const commit = named ?? (isOfHead ? pull?.head : undefined);
  const others = report.lines.filter((line) => !/^Verdict: (approved|changes requested)\.?$/i.test(line)).join(' ');
  const findings = isUnreadable ? report.lines.join(' ') : (fieldOf(report, 'Findings') ?? others);
  return commit ? { author, team, at, order, findings, commit, approves, isUnreadable } : null;
}

/** Oldest first. */
export function reviewsOf(loop: Loop, number: number): ReviewResult[] {
  const pull = pullNumbered(loop.board, number);
  const asFirstSeen = commentsOn(loop.board, number).map((each) => ({ ...each, body: each.earlierBody ?? each.body }));
  const posted = reportsIn(asFirstSeen).flatMap((report) => {
    const review = isReview(report) && reviewIn(report, pull);
    // Collaborators can edit and delete each other's comments, so an altered review approves nothing.
    if (!review || (report.isDeleted && review.approves)) return [];
    if (report.isEdited && isByOwner(loop, review)) return { ...review, approves: false };
    return report.isEdited && review.approves ? [] : review;
  });
  const native = (pull?.reviews ?? [])
    .filter((review) => stillStands(loop, review))
    .map(({ author, commit, at, order, state, body: findings }) => {
      return { author, team: null, commit, at, order, findings, approves: state === 'approved' };
    });
  return [...posted, ...native].sort(oldestFirst);
}

/** Whether the review is by another login and another team. Where all share the owner's login, only the team counts. */
export function isIndependent(loop: Loop, item: Item, review: Pick<ReviewResult, 'author' | 'team'>): boolean {
  const { author, team } = review;
  const builder = teamOf(loop, item);
  const reviewer = team === null ? undefined : teamNamed(loop.config.teams, team);
  if (builder && builder === reviewer) return false;
  if (!sameName(author, item.author)) return true;
  return isOwnerLogin(loop, author) && builder !== undefined && (reviewer !== undefined || team === OWNER_AS_TEAM);
}

/** Each reviewer's last word on this head. */
export function currentReviews(head: string, reviews: readonly ReviewResult[]): ReviewResult[] {
  const current = reviews.filter(({ commit }) => head.startsWith(commit));
  return [...new Map(current.map((review) => [`${review.author} ${review.team}`, review])).values()];
}

export function hasIndependentApproval(loop: Loop, item: Item): boolean {
  const head = pullNumbered(loop.board, item.number)?.head ?? '';
  // A review in the forge's own box names no team, and a team can change a label. Status comments show who is in which.
  const teamsOf = (login: string) =>
    reportsIn(loop.board.comments.filter(({ author }) => author === login)).flatMap(
      ({ team }) => teamNamed(loop.config.teams, team) ?? [],
    );
  const [authorsTeam, another] = new Set(teamsOf(item.author));
  const builders = [teamOf(loop, item), another ? undefined : authorsTeam];
  const isTeammate = ({ author }: ReviewResult) =>
    !isOwnerLogin(loop, author) && teamsOf(author).some((team) => builders.includes(team));
  return currentReviews(head, reviewsOf(loop, item.number)).some(
    (review) => review.approves && isIndependent(loop, item, review) && !isTeammate(review),
  );
}

const withFindings = ({ findings }: ReviewResult) =>
  /^(none\.?)?$/i.test(findings.trim()) ? '' : `: "${shorten(oneLine(findings), 200)}"`;

function describeObjection(number: number, review: ReviewResult, name = review.team ?? review.author): string {
  return review.isUnreadable
    ? `The verdict of ${name}'s review of #${number} cannot be read, so it approves nothing${withFindings(review)}.`
    : `${name} asked for changes to #${number}${withFindings(review)}.`;
}

/** The teams' reviews that hold this head back. An owner's later approval settles one that cannot be read. */
function objectionsIn(loop: Loop, head: string, reviews: readonly ReviewResult[]): ReviewResult[] {
  const isSettled = (review: ReviewResult) =>
    review.isUnreadable &&
    currentReviews(head, reviews.slice(reviews.indexOf(review))).some((each) => each.approves && isByOwner(loop, each));
  return currentReviews(head, reviews).filter((each) => !each.approves && !isByOwner(loop, each) && !isSettled(each));
}

/** A team's review of the present head whose verdict cannot be read. */
export function unreadableReview(loop: Loop, { number }: Item): { team: string | null; why: string } | undefined {
  const head = pullNumbered(loop.board, number)?.head ?? '';
  const review = objectionsIn(loop, head, reviewsOf(loop, number)).find(({ isUnreadable }) => isUnreadable);
  return review && { team: review.team, why: describeObjection(number, review) };
}

/** An owner's request for changes holds for every later head, until that owner approves. */
export function ownerChangeRequest(
  loop: Loop,
  number: number,
  reviews: readonly ReviewResult[] = reviewsOf(loop, number),
): string | null {
  const last = new Map(reviews.filter((each) => isByOwner(loop, each)).map((each) => [each.author, each]));
  const request = [...last.values()].find(({ approves }) => !approves);
  if (!request) return null;
  return `${describeObjection(number, request, request.author)} That holds until ${request.author} approves it.`;
}

/** `risky` are the files under `risk_paths` that it changes. */
export function checkReviewed(
  loop: Loop,
  item: Item,
  head: string,
  risky: readonly string[],
  reviews: readonly ReviewResult[] = reviewsOf(loop, item.number),
): Refusal | null {
  const it = `#${item.number}`;
  const request = ownerChangeRequest(loop, item.number, reviews);
  if (request) return refuse(request);
  const current = currentReviews(head, reviews);
  const [objection] = objectionsIn(loop, head, reviews);
  if (objection) return refuse(describeObjection(item.number, objection));
  const approvals = current.filter(({ approves }) => approves);
  if (approvals.length === 0) {
    const old = reviews.at(-1);
    return refuse(
      old
        ? `${it} was reviewed at ${old.commit.slice(0, 7)}, but its head has moved to ${head.slice(0, 7)}.`
        : `${it} has not been reviewed.`,
    );
  }
  if (risky.length === 0 || approvals.some((review) => isIndependent(loop, item, review))) return null;
  return refuse(`${it} touches risk paths (${listSome(risky)}) and has no independent review.`);
}

/** Why a pull request that is labelled ready for the owner needs a review all the same. */
export function reviewGap(loop: Loop, item: Item): string | undefined {
  const pull = pullNumbered(loop.board, item.number);
  return pull && checkReviewed(loop, item, pull.head, [])?.refusal;
}

/** The request for changes that its team has yet to answer with a new head, in words. */
export function describeRequestedChanges(loop: Loop, item: Item): string | null {
  const head = pullNumbered(loop.board, item.number)?.head ?? '';
  const current = reviewsOf(loop, item.number).filter(({ commit }) => head.startsWith(commit));
  const byOwner = current.findLast((review) => isByOwner(loop, review));
  const last = byOwner?.approves === false ? byOwner : current.at(-1);
  return last && !last.approves && !last.isUnreadable
    ? `${last.team ?? last.author} asked for changes${withFindings(last)}`
    : null;
}
