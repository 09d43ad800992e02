/** Who has allowed what. Only a comment that starts `Owner:`, by an owner, is a decision. */
import { type Refusal, refuse } from '../../../model/plan.ts';
import type { TeamKey } from '../config/config.ts';
import type { Comment } from '../forge/forge.ts';
import { hashes, isOwnerLogin, itemNumbered, type Loop } from './board.ts';
import { ENTERED_BY_OWNER, OWNER_AS_TEAM, reportsIn, startsAsOwner } from './comments.ts';
import { type Mandate, parseMandate, type Step, utcSeconds } from './mandates.ts';

export const decisionsIn = (loop: Loop, comments: readonly Comment[] = loop.board.comments): Comment[] =>
  comments.filter(({ body, author }) => startsAsOwner(body) && isOwnerLogin(loop, author));

/** The owners' logins that a team has also posted from. */
export function sharedLogins(loop: Loop): string[] {
  const byTeams = reportsIn(loop.board.comments).filter(
    ({ team, lines }) => team !== OWNER_AS_TEAM && lines.at(-1) !== ENTERED_BY_OWNER,
  );
  return [...new Set(byTeams.map(({ author }) => author))].filter((login) => isOwnerLogin(loop, login));
}

type Issued<T = Mandate> = T & { comment: Comment };

function mandatesOf(loop: Loop): Issued[] {
  return decisionsIn(loop).flatMap((comment) => {
    const mandate = parseMandate(loop.config, comment.body);
    if (!mandate) return [];
    const isHere = 'pulls' in mandate && mandate.pulls.length === 0 && !('train' in mandate && mandate.train);
    const here = isHere && itemNumbered(loop.board, comment.item)?.isPull ? { pulls: [comment.item] } : {};
    return [{ ...mandate, ...here, comment }];
  });
}

/** `pull` is `null` for a deploy that is allowed by its commit: any later revocation ends that. */
function revocationOf(mandates: Issued[], { comment }: Issued, pull: number | null): Comment | undefined {
  const covers = (pulls: number[]) => pull === null || pulls.length === 0 || pulls.includes(pull);
  return mandates.find((later) => later.kind === 'revocation' && later.comment.id > comment.id && covers(later.pulls))
    ?.comment;
}

/** Each with only the pull requests that it still covers. */
export function liveGrants(loop: Loop): Issued<Mandate & { kind: 'grant' }>[] {
  const mandates = mandatesOf(loop);
  return mandates.flatMap((grant) => {
    if (grant.kind !== 'grant' || grant.until <= loop.now || grant.comment.isEdited) return [];
    const pulls = grant.pulls.filter((pull) => !revocationOf(mandates, grant, pull));
    return pulls.length > 0 ? [{ ...grant, pulls }] : [];
  });
}

export interface Wish {
  step: Step;
  team: TeamKey | null;
  pulls: number[];
  /** The trains that hold these pull requests. A name can be used again, so an older comment is about another train. */
  trains: { name: string; builtAt: number; pulls: number[] }[];
  /** For a deploy. */
  commit?: string;
  /** For each pull request that has changed since its first review: a decision before then was about other code. */
  changedAt?: ReadonlyMap<number, string>;
}

/** The decision to deploy this very commit, if one stands. */
export function releaseDecision(loop: Loop, commit: string, needsException: boolean): Comment | undefined {
  const mandates = mandatesOf(loop);
  return mandates.findLast(
    (mandate) =>
      mandate.kind === 'release' &&
      commit.startsWith(mandate.commit) &&
      (mandate.isException || !needsException) &&
      !mandate.comment.isEdited &&
      !revocationOf(mandates, mandate, null),
  )?.comment;
}

/** The comments that together allow it, or why nothing does. */
export function authorise(loop: Loop, wish: Wish): Comment[] | Refusal {
  const release = wish.commit === undefined ? undefined : releaseDecision(loop, wish.commit, false);
  if (release) return [release];
  const mandates = mandatesOf(loop);
  const found = new Set<Comment>();
  const faults = new Set<string>();
  const uncovered = wish.pulls.filter((pull) => {
    const judged = mandates.map((mandate) => ({ mandate, fault: faultOf(loop, wish, mandates, mandate, pull) }));
    const good = judged.findLast(({ fault }) => fault === null);
    if (good) found.add(good.mandate.comment);
    else for (const { fault } of judged.filter((each) => each.fault).slice(-2)) faults.add(String(fault));
    return !good;
  });
  if (uncovered.length === 0 && found.size > 0) return [...found];
  const subject = uncovered.length > 0 ? hashes(uncovered) : `commit ${wish.commit?.slice(0, 7)}`;
  const reasons = [...faults, ...hearsay(loop, wish.step)];
  return refuse(
    [`No decision or live grant of the owner's allows the ${wish.step} of ${subject}.`, ...reasons].join(' '),
  );
}

/** `null`: it allows this. Empty: it is about something else. */
function faultOf(loop: Loop, wish: Wish, all: Issued[], mandate: Issued, pull: number): string | null {
  if (mandate.kind !== 'grant' && mandate.kind !== 'order') return '';
  const { comment } = mandate;
  const it = `The ${mandate.kind === 'grant' ? 'grant' : 'decision'} on #${comment.item}`;
  if (mandate.kind === 'grant') {
    const name = loop.config.teams[mandate.team];
    const isOver = mandate.until <= loop.now;
    if (!mandate.pulls.includes(pull))
      return isOver ? '' : `${it} names other pull requests (${hashes(mandate.pulls)}).`;
    if (isOver) return `${it} expired at ${utcSeconds(mandate.until)}.`;
    if (mandate.team !== wish.team) return `${it} is for ${name}${wish.team ? '' : '; say who acts with --team'}.`;
  } else {
    const train = wish.trains.find(({ name, pulls }) => name === mandate.train && pulls.includes(pull));
    if (mandate.train === null || mandate.pulls.length > 0 ? !mandate.pulls.includes(pull) : !train) return '';
    if (mandate.train !== null && !(train && Date.parse(comment.createdAt) >= train.builtAt)) {
      return `${it} was about another train, or an earlier build of ${mandate.train}.`;
    }
    if (comment.createdAt < (wish.changedAt?.get(pull) ?? '')) return `${it} was made before #${pull} changed.`;
  }
  if (!mandate.steps.includes(wish.step)) return `${it} does not allow a ${wish.step}.`;
  if (comment.isEdited) return `${it} was edited, which others can do too; the owner must post it again.`;
  const revocation = revocationOf(all, mandate, pull);
  return revocation ? `${it} was taken back on #${revocation.item}.` : null;
}

/** What a team may have mistaken for authority. */
function hearsay(loop: Loop, step: Step): string[] {
  const about = loop.board.comments.filter(({ body }) => body.includes('Owner:') && body.toLowerCase().includes(step));
  const isDecision = ({ body, author }: Comment) => startsAsOwner(body) && isOwnerLogin(loop, author);
  const borrowed = about.findLast((comment) => !isDecision(comment));
  const unclear = about.findLast((comment) => isDecision(comment) && !parseMandate(loop.config, comment.body));
  const notes: string[] = [];
  if (borrowed && startsAsOwner(borrowed.body)) {
    const hint = loop.config.owners.length > 0 ? '' : ' (if that is wrong, list the owners in .team-loop.yml)';
    notes.push(`${borrowed.author} wrote "Owner:" on #${borrowed.item} but is not an owner${hint}.`);
  } else if (borrowed) {
    notes.push(`${borrowed.author} relayed the owner's words on #${borrowed.item}, which is no authority.`);
  }
  if (unclear) notes.push(`The owner's comment on #${unclear.item} cannot be read with certainty as allowing it.`);
  return notes;
}
