/**
 * The rule of authority: one pure function from what the forge shows to a verdict with its reason.
 *
 * A decision covers the heads as they were when it was made. A timed grant also covers a later head, once someone
 * outside its author's team has approved that head. Any later statement of an owner's that concerns the pull request
 * suspends both, unless it is plain approval. What could not be read allows nothing.
 */
import { oneLine, shorten } from '../../../../model/text.ts';
import type { TeamKey } from '../../config.ts';
import { type Comment, isBefore } from '../../forge/forge.ts';
import { formatNumbers, isOwnerLogin, itemNumbered, type Loop, pullNumbered } from '../board.ts';
import { checksOn, describeChecks } from '../checks.ts';
import { OWNER_PREFIX, startsAsOwner } from '../comments.ts';
import { describeDirect } from '../releases.ts';
import { hasIndependentApproval, ownerChangeRequest } from '../reviews.ts';
import { checkStops } from '../stops.ts';
import { trainReports } from '../train-reports.ts';
import { checkReadable, unreadableItems } from '../unreadable.ts';
import { type Grant, grantCommand, type PullApproval, type ReleaseStep, utcSeconds } from './decisions.ts';
import { objectionsTo, type Permission, permissionsOf, revokes, unfinishedPulls } from './permissions.ts';
import { numbersIn, type OwnerStatement } from './statements.ts';

export interface ReleaseRequest {
  step: ReleaseStep;
  team: TeamKey | null;
  pulls: number[];
  /** An owner is doing it, and has been shown the heads and their checks. */
  isByOwner?: boolean;
  /** This clone's trains, for an order that names a train of which the forge has no exact report. */
  trains?: { name: string; builtAt: number; pulls: number[] }[];
  /** For a deploy: the commit that goes out. */
  commit?: string;
  /** For a deploy: the commits that came with no pull request, which only a decision on the commit covers. */
  direct?: string[];
  /** For a deploy: the tree has no certificate, so only the owner's exception allows it. */
  needsException?: boolean;
}

export type DenialCause =
  | 'stopped'
  | 'changes-requested'
  | 'undecided'
  | 'other-scope'
  | 'expired'
  | 'revoked'
  | 'suspended'
  | 'head-moved'
  | 'checks'
  | 'unreadable';

export interface Denial {
  allowed: false;
  cause: DenialCause;
  reason: string;
  /** The part of the reason that is about the decision, without the advice for a team. */
  detail?: string;
}
export type Verdict = { allowed: true; decisions: Comment[] } | Denial;

const deny = (cause: DenialCause, reason: string): Denial => ({ allowed: false, cause, reason });

export function judgeRelease(loop: Loop, request: ReleaseRequest): Verdict {
  const stop = checkStops(loop, request.pulls);
  if (stop) return deny('stopped', stop.refusal);
  const gap = checkReadable(loop, request.pulls);
  if (gap) return deny('unreadable', gap.refusal);
  const verdict = changeRequestOn(loop, request) ?? judgeDecisions(loop, request);
  return (verdict.allowed && !request.isByOwner && checksAgainst(loop, request)) || verdict;
}

function changeRequestOn(loop: Loop, { step, pulls }: ReleaseRequest): Denial | null {
  // Nothing says who edited a description, so an `Owner:` in one holds for as long as it is there.
  const inDescription = (pull: number) =>
    OWNER_PREFIX.test(itemNumbered(loop.board, pull)?.body.normalize('NFKC') ?? '')
      ? `The description of #${pull} starts "Owner:", which may be a "no". It holds until that is edited out.`
      : [];
  const [reason] =
    step === 'merge' ? pulls.flatMap((pull) => ownerChangeRequest(loop, pull) ?? inDescription(pull)) : [];
  return reason ? deny('changes-requested', reason) : null;
}

/** A merge waits for running checks. A deploy does not, since the branch's checks start again with each merge. */
function checksAgainst(loop: Loop, { step, pulls, commit }: ReleaseRequest): Denial | null {
  const heads = pulls.map((number) => ({ name: `#${number}`, commit: pullNumbered(loop.board, number)?.head }));
  for (const { name, commit: head } of step === 'merge' ? heads : [{ name: loop.config.branch, commit }]) {
    const checks = checksOn(loop.board, head);
    if (checks.state === 'passed' || checks.state === 'none') continue;
    if (checks.state === 'pending' && step === 'deploy') continue;
    const remedy = `A team may not ${step} it until they pass; the owner may.`;
    return deny('checks', `The checks of ${name} ${describeChecks(checks)}. ${remedy}`);
  }
  return null;
}

function judgeDecisions(loop: Loop, request: ReleaseRequest): Verdict {
  const { step, pulls, commit = '', direct = [] } = request;
  const { branch } = loop.config;
  const release = judgeCommitApproval(loop, request);
  if (release?.allowed) return release;
  const ask = `Ask the owner to deploy it, or to comment "Owner: deploy ${branch} @ ${commit.slice(0, 7)}".`;
  if (direct.length > 0)
    return release ?? deny('undecided', `${branch} also has ${describeDirect(direct)}, which no grant covers. ${ask}`);
  const nothing = "No decision or live grant of the owner's allows the";
  if (pulls.length === 0 || request.needsException)
    return release ?? deny('undecided', `${nothing} ${step} of commit ${commit.slice(0, 7)}. ${ask}`);

  const verdicts = pulls.map((pull) => ({ pull, verdict: judgePull(loop, request, pull) }));
  const uncovered = verdicts.flatMap(({ pull, verdict }) => (verdict?.allowed ? [] : pull));
  if (uncovered.length === 0) {
    const decisions = verdicts.flatMap(({ verdict }) => (verdict?.allowed ? verdict.decisions : []));
    return { allowed: true, decisions: [...new Set(decisions)] };
  }
  const [miss = release] = verdicts.flatMap(({ verdict }) => (verdict && !verdict.allowed ? verdict : []));
  const sentences = [
    `${nothing} ${step} of ${formatNumbers(uncovered)}.`,
    miss?.reason,
    whyCommentDoesNotCount(loop, request),
    `Ask the owner to run "${grantCommand(request.team, uncovered, [step])}".`,
  ];
  return { ...deny(miss?.cause ?? 'undecided', sentences.filter(Boolean).join(' ')), detail: miss?.reason };
}

/** Judges a deploy by the newest decision on its very commit. `null` when there is none. */
function judgeCommitApproval(loop: Loop, { commit, pulls, needsException }: ReleaseRequest): Verdict | null {
  const permission = permissionsOf(loop).findLast(
    (each) =>
      each.kind === 'release' && commit?.startsWith(each.commit) && (each.exception !== null || !needsException),
  );
  if (!permission) return null;
  const [denial] = [null, ...pulls].flatMap((pull) => laterWordsDenial(loop, permission, pull) ?? []);
  return denial ?? { allowed: true, decisions: [permission.statement.comment] };
}

/** Allows a pull request that any decision covers. Otherwise the newest decision with the fewest faults says why not. */
function judgePull(loop: Loop, request: ReleaseRequest, pull: number): Verdict | null {
  const permissions = permissionsOf(loop).flatMap((each) => (each.kind === 'release' ? [] : each));
  const [nearest] = permissions
    .filter((permission) => namesPull(permission, request, pull) && !isSuperseded(loop, permission, pull, request))
    .map((permission) => ({ permission, denials: denialsOf(loop, request, permission, pull) }))
    .reverse()
    .sort((one, other) => one.denials.length - other.denials.length);
  const [denial] = nearest?.denials ?? [];
  if (nearest && !denial) return { allowed: true, decisions: [nearest.permission.statement.comment] };
  if (denial && denial.cause !== 'expired') return denial;
  const other = permissions.findLast(
    (each) =>
      each.kind === 'grant' &&
      each.team === request.team &&
      !each.pulls.includes(pull) &&
      unfinishedPulls(loop, each).length > 0,
  );
  return other
    ? deny('other-scope', `${nameOf(other)} names other pull requests (${formatNumbers(other.pulls)}).`)
    : (denial ?? null);
}

type PullPermission = (Grant | PullApproval) & Permission;

function namesPull(permission: PullPermission, { trains = [] }: ReleaseRequest, pull: number): boolean {
  if (permission.kind === 'grant' || permission.pulls.length > 0) return permission.pulls.includes(pull);
  return trains.some(({ name, pulls }) => name === permission.train && pulls.includes(pull));
}

/** A team's newest grant for a pull request sets the end, so that the owner can cut an earlier decision short. */
function isSuperseded(
  loop: Loop,
  permission: PullPermission,
  pull: number,
  { team, step }: Pick<ReleaseRequest, 'team' | 'step'>,
): boolean {
  const isLaterGrant = (other: Permission) =>
    other.kind === 'grant' &&
    other.team === (permission.team ?? team) &&
    other.pulls.includes(pull) &&
    other.steps.includes(step) &&
    isBefore(permission.statement, other.statement);
  return permissionsOf(loop).some(isLaterGrant);
}

const nameOf = ({ kind, statement }: Permission) =>
  `The ${kind === 'grant' ? 'grant' : 'decision'} on #${statement.comment.item}`;

function denialsOf(loop: Loop, request: ReleaseRequest, permission: PullPermission, pull: number): Denial[] {
  const it = nameOf(permission);
  const { team, steps } = permission;
  const hint = request.team ? '' : '; say who acts with --team';
  return [
    permission.kind === 'grant' &&
      permission.until <= loop.now &&
      deny('expired', `${it} expired at ${utcSeconds(permission.until)}.`),
    team && team !== request.team && deny('other-scope', `${it} is for ${loop.config.teams[team]}${hint}.`),
    !steps.includes(request.step) && deny('other-scope', `${it} does not allow a ${request.step}.`),
    permission.kind === 'order' && otherBuildDenial(loop, request, permission),
    laterWordsDenial(loop, permission, pull),
    !request.isByOwner && laterHeadDenial(loop, permission, pull),
  ].flatMap((denial) => denial || []);
}

/** A train's name can be used again, and an order for a train is for the build that existed when it was given. */
function otherBuildDenial(
  loop: Loop,
  { step, trains = [], isByOwner }: ReleaseRequest,
  order: PullApproval & Permission,
): Denial | null {
  if (order.train === null || (isByOwner && order.pulls.length > 0)) return null;
  if (step === 'merge' && trains.length > 0 && !trains.some(({ name }) => name === order.train))
    return deny('other-scope', `${nameOf(order)} was about the train ${order.train}.`);
  const reports = trainReports(loop).filter(({ name }) => name === order.train);
  const isRebuilt =
    order.pulls.length > 0
      ? reports.some((report) => isBefore(order.statement, report))
      : trains.some(({ name, builtAt }) => name === order.train && builtAt > Date.parse(order.statement.at));
  return isRebuilt ? deny('other-scope', `${nameOf(order)} was about an earlier build of ${order.train}.`) : null;
}

/** `on #41: "the words"`. */
export function quote({ comment }: OwnerStatement, longest = 200): string {
  const fate = (comment.isDeleted && ' (since deleted)') || (comment.isEdited && ' (edited)') || '';
  return `on #${comment.item}${fate}: "${shorten(oneLine(comment.body), longest)}"`;
}

function laterWordsDenial(loop: Loop, permission: Permission, pull: number | null): Denial | null {
  const it = nameOf(permission);
  const objections = objectionsTo(loop, permission, pull);
  const revocation = objections.find((statement) => revokes(statement, loop, pull));
  if (revocation) return deny('revoked', `${it} was taken back on #${revocation.comment.item}.`);
  const last = objections.at(-1);
  if (last) {
    const what = pull === null ? '' : ` for #${pull}`;
    return deny('suspended', `${it} is suspended${what}, since ${last.comment.author} then wrote ${quote(last)}.`);
  }
  const gap = unreadableItems(loop.board).get(permission.statement.comment.item);
  if (gap) return deny('unreadable', `${it} may have been taken back, since ${gap}`);
  const isTooOld = permission.statement.at < (loop.board.sync?.commentsFrom ?? '');
  return isTooOld ? deny('unreadable', `${it} is older than the comments that were read.`) : null;
}

function laterHeadDenial(loop: Loop, permission: PullPermission, number: number): Denial | null {
  const [item, pull] = [itemNumbered(loop.board, number), pullNumbered(loop.board, number)];
  if (!item || !pull) return deny('unreadable', `The head and the reviews of #${number} have not been read.`);
  if (pull.pushed && isBefore(pull.pushed, permission.statement)) return null;
  if (permission.kind === 'grant' && hasIndependentApproval(loop, item)) return null;
  const head = pull.head.slice(0, 7);
  const when = pull.pushed
    ? `was made before #${number} changed to ${head}`
    : `may be older than ${head}, as the forge does not say when that was pushed to #${number}`;
  const approval = permission.kind === 'grant' ? ', and nobody outside its team has approved that head' : '';
  return deny('head-moved', `${nameOf(permission)} ${when}${approval}.`);
}

/** Explains the last comment that a team may have mistaken for authority, unless a real decision came after it. */
function whyCommentDoesNotCount(loop: Loop, { step, pulls, trains = [] }: ReleaseRequest): string | undefined {
  const isAboutThese = ({ item, body }: Comment) =>
    [item, ...numbersIn(body)].some((number) => pulls.includes(number)) ||
    trains.some(({ name }) => body.includes(name));
  const last = loop.board.comments.findLast(
    (each) => each.body.includes('Owner:') && each.body.toLowerCase().includes(step) && isAboutThese(each),
  );
  if (!last || permissionsOf(loop).some(({ statement }) => statement.comment === last)) return undefined;
  const where = `on #${last.item}`;
  if (!startsAsOwner(last.body)) return `${last.author} relayed the owner's words ${where}, which is no authority.`;
  if (!isOwnerLogin(loop, last.author)) {
    const hint = loop.config.owners.length > 0 ? '' : ' (if that is wrong, list the owners in .team-loop.yml)';
    return `${last.author} wrote "Owner:" ${where} but is not an owner${hint}.`;
  }
  if (last.isDeleted) return `The owner's comment ${where} was deleted.`;
  if (last.isEdited) return `The owner's comment ${where} was edited, which others can do too, so it allows nothing.`;
  return `The owner's comment ${where} cannot be read with certainty as allowing it.`;
}

/** The grants that hold now, each with only the pull requests that it still covers. */
export function liveGrants(loop: Loop): Grant[] {
  return permissionsOf(loop).flatMap((permission) => {
    if (permission.kind !== 'grant') return [];
    const { statement: _statement, ...grant } = permission;
    const pulls = unfinishedPulls(loop, permission).filter(
      (pull) =>
        !laterWordsDenial(loop, permission, pull) &&
        !laterHeadDenial(loop, permission, pull) &&
        !grant.steps.every((step) => isSuperseded(loop, permission, pull, { team: grant.team, step })),
    );
    return pulls.length > 0 ? [{ ...grant, pulls }] : [];
  });
}
