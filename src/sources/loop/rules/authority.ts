/** Who has allowed what. Only a comment that starts `Owner:`, by an owner, is a decision. */
import { type Refusal, refuse } from '../../../model/plan.ts';
import { listSome } from '../../../model/text.ts';
import type { TeamKey } from '../config/config.ts';
import type { Comment } from '../forge/forge.ts';
import { hashes, isOwnerLogin, type Loop } from './board.ts';
import { ENTERED_BY_OWNER, OWNER_AS_TEAM, reportsIn, startsAsOwner } from './comments.ts';
import { parseMandate, type Step, utcSeconds } from './mandates.ts';
import { numbersNamed } from './objections.ts';
import { objectionTo, type Permission, progressMarkOf, type Standing } from './standing.ts';

/** The owners' logins that a team has also posted from. */
export function sharedLogins(loop: Loop): string[] {
  const byTeams = reportsIn(loop.board.comments).filter(
    ({ team, lines }) => team !== OWNER_AS_TEAM && lines.at(-1) !== ENTERED_BY_OWNER,
  );
  return [...new Set(byTeams.map(({ author }) => author))].filter((login) => isOwnerLogin(loop, login));
}

export interface Wish {
  step: Step;
  team: TeamKey | null;
  pulls: number[];
  /** The trains that hold these pull requests. A name can be used again, so an older comment is about another train. */
  trains: { name: string; builtAt: number; pulls: number[] }[];
  /** For a deploy. */
  commit?: string;
  /** For a deploy: the commits that came with no pull request, which no grant can cover. */
  direct?: string[];
  /** For each pull request that has changed since its first review: a decision before then was about other code. */
  changedAt?: ReadonlyMap<number, string>;
}

/** The decision to deploy this very commit, if one stands. */
export function releaseDecision(loop: Loop, { commit, pulls }: Wish, needsException: boolean): Comment | undefined {
  const standing = progressMarkOf(loop);
  return standing.permissions.findLast(
    (given) =>
      given.kind === 'release' &&
      commit?.startsWith(given.commit) &&
      (given.isException || !needsException) &&
      !given.comment.isEdited &&
      !objectionTo(standing, given, pulls),
  )?.comment;
}

export const grantCommand = (team: TeamKey | null, pulls: readonly number[], steps: readonly Step[]): string =>
  `swarmtop loop grant --team ${team ?? 'TEAM'} --prs ${pulls.join(' ')} --actions ${steps.join(',')} --until 4h`;

export const describeDirect = (direct: readonly string[]): string =>
  `${direct.length === 1 ? 'a commit' : `${direct.length} commits`} from no pull request (${listSome(direct)})`;

/** The comments that together allow it, or why nothing does. */
export function authorise(loop: Loop, wish: Wish): Comment[] | Refusal {
  const release = releaseDecision(loop, wish, false);
  if (release) return [release];
  const { branch } = loop.config;
  const short = wish.commit?.slice(0, 7);
  const askForCommit = `Ask the owner to deploy it, or to comment "Owner: deploy ${branch} @ ${short}".`;
  if (wish.direct?.length)
    return refuse(`${branch} also has ${describeDirect(wish.direct)}, which no grant covers. ${askForCommit}`);

  const standing = progressMarkOf(loop);
  const nearest = wish.pulls.map((pull) => ({ pull, ...nearestTo(loop, wish, standing, pull) }));
  const missed = nearest.filter(({ faults }) => faults?.length !== 0);
  if (missed.length === 0 && nearest.length > 0) return [...new Set(nearest.flatMap(({ comment }) => comment ?? []))];
  const uncovered = missed.map(({ pull }) => pull);
  const miss = missed.find(({ comment }) => comment);
  const sentences = [
    `No decision or live grant of the owner's allows the ${wish.step} of ${hashes(uncovered) || `commit ${short}`}.`,
    miss?.faults?.[0],
    hearsay(loop, wish, miss?.comment),
    uncovered.length > 0 ? `Ask the owner to run "${grantCommand(wish.team, uncovered, [wish.step])}".` : askForCommit,
  ];
  return refuse(sentences.filter(Boolean).join(' '));
}

/** The permission with the fewest faults, and of those the newest. */
function nearestTo(loop: Loop, wish: Wish, standing: Standing, pull: number) {
  const judged = standing.permissions.flatMap((given) => {
    const faults = faultsOf(loop, wish, standing, given, pull);
    if (!faults) return [];
    const isForOthers = given.kind === 'grant' && !given.pulls.some((each) => wish.pulls.includes(each));
    return { comment: given.comment, faults, distance: isForOthers ? Number.MAX_SAFE_INTEGER : faults.length };
  });
  return judged.reverse().sort((one, other) => one.distance - other.distance)[0];
}

/** None: it allows this. `null`: it is about something else. */
function faultsOf(loop: Loop, wish: Wish, standing: Standing, given: Permission, pull: number): string[] | null {
  if (given.kind === 'release') return null;
  const { comment } = given;
  const objection = objectionTo(standing, given, [pull]);
  const faults: (string | false)[] = [];
  if (given.kind === 'grant') {
    const isLive = given.until > loop.now;
    if (!given.pulls.includes(pull)) {
      const isTheirs = isLive && given.team === wish.team && !objectionTo(standing, given, given.pulls);
      return isTheirs ? [`The grant on #${comment.item} names other pull requests (${hashes(given.pulls)}).`] : null;
    }
    faults.push(
      !isLive && `expired at ${utcSeconds(given.until)}`,
      given.team !== wish.team &&
        `is for ${loop.config.teams[given.team]}${wish.team ? '' : '; say who acts with --team'}`,
    );
  } else {
    const train = wish.trains.find(({ name, pulls }) => name === given.train && pulls.includes(pull));
    if (given.train === null || given.pulls.length > 0 ? !given.pulls.includes(pull) : !train) return null;
    const isThisBuild = given.train === null || (train && Date.parse(comment.createdAt) >= train.builtAt);
    faults.push(
      !isThisBuild && `was about another train, or an earlier build of ${given.train}`,
      comment.createdAt < (wish.changedAt?.get(pull) ?? '') && `was made before #${pull} changed`,
    );
  }
  faults.push(
    !given.steps.includes(wish.step) && `does not allow a ${wish.step}`,
    comment.isEdited && 'was edited, which others can do too; the owner must post it again',
  );
  if (objection?.isRevocation) faults.push(`was taken back on #${objection.comment.item}`);
  else if (objection)
    faults.push(`is suspended for #${pull}: the owner's later comment on #${objection.comment.item} may be a "no"`);
  const it = `The ${given.kind === 'grant' ? 'grant' : 'decision'} on #${comment.item}`;
  return faults.flatMap((fault) => (fault ? `${it} ${fault}.` : []));
}

/** The last thing since `miss` that a team may have mistaken for authority over these pull requests. */
function hearsay(loop: Loop, { step, pulls, trains, commit }: Wish, miss: Comment | undefined): string | undefined {
  const names = [...trains.map(({ name }) => name), ...(commit ? [commit.slice(0, 7)] : [])];
  const isAboutThese = ({ item, body }: Comment) =>
    [item, ...numbersNamed(body)].some((number) => pulls.includes(number)) || names.some((name) => body.includes(name));
  const isDecision = ({ body, author }: Comment) => startsAsOwner(body) && isOwnerLogin(loop, author);
  const last = loop.board.comments
    .filter(({ id, body }) => (!miss || id > miss.id) && body.includes('Owner:') && body.toLowerCase().includes(step))
    .findLast((each) => isAboutThese(each) && !(isDecision(each) && (miss || parseMandate(loop.config, each.body))));
  if (!last) return undefined;
  if (isDecision(last)) return `The owner's comment on #${last.item} cannot be read with certainty as allowing it.`;
  if (!startsAsOwner(last.body))
    return `${last.author} relayed the owner's words on #${last.item}, which is no authority.`;
  const hint = loop.config.owners.length > 0 ? '' : ' (if that is wrong, list the owners in .team-loop.yml)';
  return `${last.author} wrote "Owner:" on #${last.item} but is not an owner${hint}.`;
}
