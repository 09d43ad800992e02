/** The decisions that owners have made, and the later statements that suspend them. */

import { isBefore } from '../../forge/forge.ts';
import { formatNumbers, hasLabel, isOpen, itemNumbered, type Loop } from '../board.ts';
import { lastRelease } from '../releases.ts';
import { pullsOf, trainReports } from '../train-reports.ts';
import type { ForgeWrite } from '../writes.ts';
import type { Decision, PullApproval } from './decisions.ts';
import { concernsPull, type OwnerStatement, ownerStatements } from './statements.ts';

export type Permission = Decision & { statement: OwnerStatement };

/** An order that names only a train is for the pull requests that the train's report listed at that time. */
function pullsOfTrain(loop: Loop, { train }: PullApproval, statement: OwnerStatement): number[] {
  const report = trainReports(loop).findLast((each) => each.name === train && isBefore(each, statement));
  return report?.result === 'passed' && report.isExact ? pullsOf(report) : [];
}

/** Oldest first, whether or not they still hold. */
export function permissionsOf(loop: Loop): Permission[] {
  return ownerStatements(loop).flatMap((statement): Permission | [] => {
    const { meaning } = statement;
    if (meaning.kind === 'grant' || meaning.kind === 'release') return { ...meaning, statement };
    if (meaning.kind !== 'order') return [];
    const pulls = meaning.pulls.length > 0 ? meaning.pulls : pullsOfTrain(loop, meaning, statement);
    return { ...meaning, pulls, statement };
  });
}

/** Whether the owner has ended this freeze or pause for the pull request. Taking a label off does not end it. */
function isLifted(stop: OwnerStatement, statements: readonly OwnerStatement[], pull: number | null): boolean {
  const { meaning: stopped } = stop;
  return statements.some(({ meaning, ...moment }) => {
    if (stopped.kind !== 'stop' || meaning.kind !== 'resume' || meaning.what !== stopped.what) return false;
    return isBefore(stop, moment) && (meaning.items.length === 0 || (pull !== null && meaning.items.includes(pull)));
  });
}

/**
 * The later statements that suspend a permission for one pull request, oldest first. `null` stands for a commit that
 * came with no pull request. A statement in the same second as the decision counts as later, unless the forge orders them.
 */
export function objectionsTo(loop: Loop, permission: Permission, pull: number | null): OwnerStatement[] {
  const statements = ownerStatements(loop);
  return statements.filter((later) => {
    const { meaning } = later;
    const { kind } = meaning;
    if ((kind !== 'other' && kind !== 'revocation' && kind !== 'stop') || isBefore(later, permission.statement))
      return false;
    if (kind === 'stop') return !isLifted(later, statements, pull);
    if (kind === 'revocation' && permission.kind === 'release') return true;
    const namesPulls = kind === 'revocation' && meaning.pulls.length > 0;
    const isOnSameThread = !namesPulls && later.comment.item === permission.statement.comment.item;
    return isOnSameThread || later.scope === 'all' || (pull !== null && concernsPull(later, pull));
  });
}

/** Whether the owner has plainly taken authority back, so that there is nothing to ask about. */
export function revokes({ meaning, comment, scope }: OwnerStatement, loop: Loop, pull: number | null): boolean {
  if (meaning.kind !== 'revocation') return false;
  if (pull === null) return true;
  if (meaning.pulls.length > 0) return meaning.pulls.includes(pull);
  return itemNumbered(loop.board, comment.item)?.isPull ? comment.item === pull : scope === 'all';
}

/** The pull requests of a permission that still have one of its steps ahead of them. */
export function unfinishedPulls({ board, now }: Loop, permission: Permission): number[] {
  if (permission.kind === 'release' || (permission.kind === 'grant' && permission.until <= now)) return [];
  return permission.pulls.filter((number) => {
    const item = itemNumbered(board, number);
    if (!item?.isPull) return false;
    return (
      isOpen(item) || (item.mergedAt !== null && permission.steps.includes('deploy') && !hasLabel(item, 'deployed'))
    );
  });
}

/** Whether anything could still be merged or deployed under it. */
export function isOutstanding(loop: Loop, permission: Permission): boolean {
  if (permission.kind !== 'release') return unfinishedPulls(loop, permission).length > 0;
  const { board, config } = loop;
  const deployed = lastRelease(board.comments, config.branch);
  const isDone = deployed && board.tip?.startsWith(deployed.commit);
  return !isDone && board.tip?.startsWith(permission.commit) === true;
}

/** The loop as it will be once the owner has posted the comments among these writes. */
function withOwnersComments(loop: Loop, writes: readonly ForgeWrite[]): Loop {
  const { config, board } = loop;
  const id = Number.MAX_SAFE_INTEGER;
  const unposted = {
    id,
    author: config.owners[0] ?? board.admins[0] ?? '',
    url: '',
    createdAt: '9999',
    isEdited: false,
  };
  const comments = writes.flatMap((write) =>
    write.op === 'comment' ? { ...unposted, item: write.number, body: write.body } : [],
  );
  return { ...loop, board: { ...board, comments: [...board.comments, ...comments] } };
}

/** Whether these comments of the owner's would allow a merge or a deploy. */
export const wouldAllow = (loop: Loop, writes: readonly ForgeWrite[]): boolean =>
  permissionsOf(withOwnersComments(loop, writes)).length > permissionsOf(loop).length;

/** What these comments of the owner's would suspend, since the owner may not mean them as a "no". */
export function suspensionWarnings(loop: Loop, writes: readonly ForgeWrite[]): string[] {
  const { config } = loop;
  const after = withOwnersComments(loop, writes);
  const warnings = permissionsOf(loop).flatMap((permission) => {
    const isNewlyStopped = (pull: number) =>
      objectionsTo(loop, permission, pull).length === 0 && objectionsTo(after, permission, pull).length > 0;
    const pulls = unfinishedPulls(loop, permission).filter(isNewlyStopped);
    if (pulls.length === 0) return [];
    const what = permission.kind === 'grant' ? `${config.teams[permission.team]}'s grant` : 'your earlier decision';
    return `This suspends ${what} for ${formatNumbers(pulls)}. To allow it again: swarmtop loop confirm ${pulls[0]}`;
  });
  return [...new Set(warnings)];
}
