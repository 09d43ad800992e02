import { DAY } from '../../../model/time.ts';
import type { Context } from '../../system.ts';
import { type Config, same } from '../config/config.ts';
import { type Board, coordinationIssue, has, isOpen } from '../rules/board.ts';
import { parseStatus } from '../rules/comments.ts';
import { utcSeconds } from '../rules/mandates.ts';
import { mayObject } from '../rules/objections.ts';
import { verdictsOn } from '../rules/reviews.ts';
import { stateOf } from '../rules/states.ts';
import { PAUSED } from '../rules/stops.ts';
import { connect } from './connect.ts';
import type { Comment, Forge, Item } from './forge.ts';

const RECENT_DAYS = 14;
const SMALLEST_PAGE = 50;
const AT_ONCE = 6;

/** An installed app is no collaborator, but only an admin can install one. */
export const isAmong = (logins: readonly string[], login: string): boolean =>
  login.endsWith('[bot]') || logins.some((member) => same(member, login));

/** A few requests at a time. */
export async function inBatches<T, R>(all: readonly T[], work: (each: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let at = 0; at < all.length; at += AT_ONCE)
    results.push(...(await Promise.all(all.slice(at, at + AT_ONCE).map(work))));
  return results;
}

/** All of it or an error: a board with a part missing could hide a freeze. */
export async function loadBoard(forge: Forge, config: Config, now: number): Promise<Board> {
  // From midnight, so that the address, and with it the ETag, stays the same all day.
  const since = utcSeconds(Math.max(0, Math.floor(now / DAY) - RECENT_DAYS) * DAY);
  const open = await forge.items({ state: 'open' });
  // An item that closes while we turn the pages shifts another out of sight. These must not be the ones.
  const stops = open.length < SMALLEST_PAGE ? [] : [config.labels.freeze, config.labels.train, PAUSED];
  const [closed, recent, members, tip, ...stopping] = await Promise.all([
    forge.items({ state: 'closed', since }),
    forge.commentsSince(since),
    forge.members(),
    forge.branchTip(config.branch),
    ...stops.map((labels) => forge.items({ state: 'open', labels })),
  ]);
  const byNumber = new Map([...closed, ...open, ...stopping.flat()].map((item) => [item.number, item]));
  const items = [...byNumber.values()].sort((one, other) => one.number - other.number);

  const seen = new Map<number, number>();
  for (const { item } of recent) seen.set(item, (seen.get(item) ?? 0) + 1);
  const coordination = coordinationIssue({ items });
  const withOlderComments = items.filter((item) => {
    const isIdle = !isOpen(item) || ['unlabelled', 'backlog', 'ready'].includes(stateOf(config, item));
    return (!isIdle || item === coordination) && item.commentCount > (seen.get(item.number) ?? 0);
  });
  const older = await inBatches(withOlderComments, ({ number }) => forge.comments(number));

  const holder = config.repository.slice(0, config.repository.indexOf('/'));
  const insiders = [holder, ...members, ...config.owners];
  const isOfTheLoop = ({ body }: Comment) => body.includes('Owner:') || parseStatus(body) !== null;
  const unique = new Map([...recent, ...older.flat()].map((comment) => [comment.id, comment]));
  const heard = [...unique.values()]
    .filter((each) => isAmong(insiders, each.author) && (isOfTheLoop(each) || mayObject(each.body)))
    .sort((one, other) => one.id - other.id);

  const authors = config.owners.length > 0 ? [] : [...new Set(heard.map(({ author }) => author))];
  const others = await inBatches(authors, async (login) =>
    !same(login, holder) && (await forge.isAdmin(login)) ? [login] : [],
  );
  const admins = [holder, ...others.flat()];
  const owners = config.owners.length > 0 ? config.owners : admins;
  const comments = heard.filter((each) => isOfTheLoop(each) || owners.some((owner) => same(owner, each.author)));

  const board = { items, comments, admins, tip };
  const isReviewed = (item: Item) =>
    has(item, 'ready-for-owner') || verdictsOn({ config, board, now }, item, []).length > 0;
  const reviewed = items.filter((item) => item.isPull && isOpen(item) && isReviewed(item));
  const heads = await inBatches(reviewed, async ({ number }) => {
    const [{ head }, reviews] = await Promise.all([forge.pull(number), forge.reviews(number)]);
    return { number, commit: head, reviews: reviews.filter(({ author }) => isAmong(members, author)) };
  });
  return { ...board, heads };
}

/** For a reading, which shows its last data rather than wait long for a rate limit. */
export async function fetchBoard(context: Context, config: Config, signal?: AbortSignal): Promise<Board> {
  const connection = await connect(context, config, { seconds: signal ? 0 : 3 }, signal);
  try {
    return await loadBoard(connection.forge, config, context.now());
  } finally {
    connection.close();
  }
}
