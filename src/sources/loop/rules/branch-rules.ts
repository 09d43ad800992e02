/**
 * What the protected branch's rules would refuse of a train. It is asked before the first merge, so that all merge or
 * none.
 */
import picomatch from 'picomatch';
import { listSome, plural } from '../../../model/text.ts';
import type { TeamKey } from '../config.ts';
import { ALL_CHECKS, type BranchRules, type Review } from '../forge/forge.ts';
import { branchRuleSentence, recordedUpToDateRule } from './authority/statements.ts';
import { judgeRelease } from './authority/verdict.ts';
import { isOwnerLogin, type Loop, type PullDetails } from './board.ts';
import { currentReviews, ownerChangeRequest, reviewsOf } from './reviews.ts';

function upToDateObstacles(loop: Loop, rules: BranchRules, count: number, isFirstBehind: boolean): string[] {
  const { branch } = loop.config;
  const isNeeded = rules.needsUpToDate ?? recordedUpToDateRule(loop);
  const alone = 'Merge them in trains of one';
  if (isNeeded && count > 1)
    return [`${branch} needs up-to-date heads, so the first merge would shut out the rest. ${alone}.`];
  if (isNeeded && isFirstBehind) return [`${branch} needs up-to-date heads, and this one is behind it.`];
  if (isNeeded !== null || count === 1) return [];
  return [
    `${branch} is protected, and this token cannot read whether it needs up-to-date heads. ${alone}, or ask the owner to merge, to grant with swarmtop or, if it is true, to comment "Owner: ${branchRuleSentence(branch, false)}" on the coordination issue.`,
  ];
}

/** Each reviewer's last verdict, of those that the forge counts. */
function countedReviews({ reviews }: PullDetails): Review[] {
  const verdicts = reviews.filter(({ state, isOfficial }) => state !== 'comment' && isOfficial);
  return [...new Map(verdicts.map((review) => [review.author, review])).values()].filter(({ dismissal }) => !dismissal);
}

function reviewObstacles(rules: BranchRules, pull: PullDetails): (string | false)[] {
  const reviews = countedReviews(pull);
  const approvals = reviews.filter(
    ({ state, commit }) => state === 'approved' && (rules.countsStaleApprovals || commit === pull.head),
  );
  return [
    approvals.length < rules.approvals &&
      `has ${approvals.length} of the ${plural(rules.approvals, 'approval')} that it needs in the forge's own review box`,
    rules.blocksOnRejection && reviews.some(({ state }) => state === 'changes') && 'has a request for changes',
    rules.blocksOnReviewRequest &&
      pull.requestedReviewers.some((login) => !pull.reviews.some(({ author }) => author === login)) &&
      'waits for a requested review',
  ];
}

function pullObstacles({ board }: Loop, rules: BranchRules, pull: PullDetails): string[] {
  const read = board.checks?.[pull.head];
  const checks = read && 'checks' in read ? read.checks : [];
  const unmet = rules.requiredChecks.filter((pattern) => {
    const matching = checks.filter(
      ({ name }) => name === pattern || name === ALL_CHECKS || picomatch.isMatch(name, pattern, { bash: true }),
    );
    return matching.length === 0 || matching.some(({ state }) => state !== 'passed');
  });
  const guarded = pull.files.filter((file) =>
    picomatch.isMatch(file, rules.protectedFiles, { dot: true, nocase: true }),
  );
  const obstacles = [
    ...reviewObstacles(rules, pull),
    unmet.length > 0 && `has not passed the required checks (${listSome(unmet)})`,
    guarded.length > 0 && `changes protected files (${listSome(guarded)})`,
  ].filter(Boolean);
  if (obstacles.length === 0 && pull.isBlocked) obstacles.push("is blocked by the branch's rules; its page says which");
  return obstacles.map((obstacle) => `#${pull.number} ${obstacle}.`);
}

/** One sentence for each obstacle. `isFirstBehind`: the first head lacks the branch's newest commit. */
export function obstaclesToTrain(loop: Loop, rules: BranchRules, pulls: PullDetails[], isFirstBehind: boolean) {
  return [
    ...rules.obstacles,
    ...upToDateObstacles(loop, rules, pulls.length, isFirstBehind),
    ...pulls.flatMap((pull) => pullObstacles(loop, rules, pull)),
  ];
}

// Whether a pull request may merge when it holds the commits of another one, which is not in the train.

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
