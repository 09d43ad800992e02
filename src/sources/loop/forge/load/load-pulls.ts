/** Reads the heads, reviews and checks of pull requests, for those that have changed since they were last read. */
import { SECOND, toIso } from '../../../../model/time.ts';
import { permissionsOf, unfinishedPulls } from '../../rules/authority/permissions.ts';
import {
  type Board,
  commentsOn,
  hasLabel,
  isOpen,
  type Loop,
  type PullDetails,
  pullNumbered,
} from '../../rules/board.ts';
import { undeployedPulls } from '../../rules/releases.ts';
import type { Forge, Item } from '../forge.ts';
import { inBatches } from '../http/in-batches.ts';
import { mergeComments, mergeReviews } from './merge-readings.ts';

/** Of the pull requests that the loop has not touched, only the most recently changed are read in detail. */
const MOST_UNTOUCHED = 30;

/** Those that are open or were closed unmerged, and those that are merged and wait for a deploy. */
export function pullsWorthReading(loop: Loop): Item[] {
  const { board } = loop;
  const decided = permissionsOf(loop).flatMap((permission) => unfinishedPulls(loop, permission));
  const undeployed = (undeployedPulls(loop) ?? []).slice(-MOST_UNTOUCHED);
  const isOfTheLoop = (item: Item) =>
    decided.includes(item.number) ||
    undeployed.includes(item.number) ||
    (isOpen(item) && (hasLabel(item, 'ready-for-owner') || commentsOn(board, item.number).length > 0));
  const pulls = board.items.filter(({ isPull }) => isPull);
  const untouched = pulls
    .filter((item) => !item.mergedAt && !isOfTheLoop(item))
    .sort((one, other) => other.updatedAt.localeCompare(one.updatedAt));
  return [...pulls.filter(isOfTheLoop), ...untouched.slice(0, MOST_UNTOUCHED)];
}

/** Stamps are whole seconds, so details that were read in the second of a change may be from before it. */
export function isOutdated(board: Board, { number, updatedAt }: Item): boolean {
  const known = pullNumbered(board, number);
  if (!known || (known.state === 'open' && !known.pushed && known.readAt < isoAfter(updatedAt, 60))) return true;
  return known.readAt <= isoAfter(updatedAt, 1);
}

const isoAfter = (time: string, seconds: number) => toIso(Date.parse(time) + seconds * SECOND);

export type Role = 'owner' | 'member' | 'stranger';

interface PullReading {
  /** The forge's time before this reading. */
  readAt: string;
  roleOf(login: string): Promise<Role>;
  /** A head that has not changed need not be dated again. It could have been pushed away and back, though. */
  trustsPushes: boolean;
}

export async function readPull(forge: Forge, board: Board, number: number, reading: PullReading): Promise<PullDetails> {
  const known = pullNumbered(board, number);
  const [pull, reviews] = await Promise.all([forge.pull(number), forge.reviews(number)]);
  const authors = [...new Set([...reviews, ...(known?.reviews ?? [])].map(({ author }) => author))];
  const roles = new Map(await inBatches(authors, async (login) => [login, await reading.roleOf(login)] as const));
  const isOwners = ({ author }: { author: string }) => roles.get(author) === 'owner';
  const withLines = reviews.filter((review) => isOwners(review) && review.mayHaveLineComments);
  const same = known?.head === pull.head && known.baseBranch === pull.baseBranch ? known : undefined;
  const [pushed, files, lines] = await Promise.all([
    (reading.trustsPushes && same?.pushed) || forge.pushOf(pull),
    same?.files ?? forge.pullFiles(number),
    withLines.length > 0 ? forge.lineComments(number, withLines) : [],
  ]);
  const counted = reviews.filter(({ author }) => roles.get(author) !== 'stranger');
  return {
    ...pull,
    pushed,
    files,
    reviews: mergeReviews(known?.reviews.filter(isOwners) ?? [], counted, reading.readAt),
    lineComments: mergeComments(known?.lineComments ?? [], lines.filter(isOwners), () => true),
    readAt: reading.readAt,
  };
}

/** The commits whose checks are shown: the open heads, and the branch while it waits for a deploy. Stalest first. */
export function commitsToCheck(loop: Loop): string[] {
  const { pulls = [], checks = {}, tip } = loop.board;
  const heads = pulls.flatMap(({ state, head }) => (state === 'open' ? head : []));
  const commits = new Set(tip && undeployedPulls(loop) ? [...heads, tip] : heads);
  return [...commits].sort((one, other) => (checks[one]?.readAt ?? 0) - (checks[other]?.readAt ?? 0));
}

/** Reads the checks of `commits`, and keeps what is known of the others that are still shown. */
export async function withChecks(forge: Forge, loop: Loop, commits: readonly string[]): Promise<Board> {
  const shown = commitsToCheck(loop);
  const checks = Object.fromEntries(
    Object.entries(loop.board.checks ?? {}).filter(([commit]) => shown.includes(commit)),
  );
  for (const [index, read] of (await forge.checks(commits)).entries())
    checks[commits[index] ?? ''] = { ...read, readAt: loop.now };
  return { ...loop.board, checks };
}
