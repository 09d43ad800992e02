/**
 * Brings a board up to date. The first reading takes everything; later ones ask only for what has changed, so that the
 * cost does not grow with the repository. The lists of all items and comments are whole or an error, since a
 * missing part could hide a freeze. What fails about one item is noted on the board, and stops only that item.
 */

import { messageOf } from '../../../../model/errors.ts';
import { fingerprint } from '../../../../model/fingerprint.ts';
import { sameName } from '../../../../model/text.ts';
import { DAY, MINUTE, SECOND, toIso } from '../../../../model/time.ts';
import { type Config, isAmong } from '../../config.ts';
import { utcSeconds } from '../../rules/authority/decisions.ts';
import { isOutstanding, objectionsTo, permissionsOf, unfinishedPulls } from '../../rules/authority/permissions.ts';
import {
  type Board,
  coordinationIssue,
  type ItemFailure,
  isOpen,
  isOwnerLogin,
  itemNumbered,
  type Loop,
  numbersOf,
  openWith,
  pullNumbered,
  type SyncState,
} from '../../rules/board.ts';
import { parseStatus } from '../../rules/comments.ts';
import { stateOf } from '../../rules/states.ts';
import { frozenBy, PAUSED } from '../../rules/stops.ts';
import { unreadableItems } from '../../rules/unreadable.ts';
import {
  type Comment,
  type Forge,
  fallbackOnStatus,
  type Item,
  type ItemGuard,
  isAboutOneItem,
  MovedError,
} from '../forge.ts';
import { inBatches } from '../http/in-batches.ts';
import { withEvents, withUnexplainedThaws } from './load-events.ts';
import { commitsToCheck, isOutdated, pullsWorthReading, type Role, readPull, withChecks } from './load-pulls.ts';
import { mergeComments, mergeItems } from './merge-readings.ts';

const RECENT_DAYS = 14;
const SMALLEST_PAGE = 50;
/** A forge can show a change a little after its stamp, so each reading overlaps the one before. */
const ITEM_OVERLAP_MS = 10 * SECOND;
const COMMENT_OVERLAP_MS = 5 * MINUTE;

export type ReadPurpose =
  /**
   * For the screen. A `background` poll takes the checks of a few commits in turn. A deleted item shows among no
   * changes, so those in `lookUp` are asked for one by one.
   */
  | { kind: 'show'; background?: boolean; lookUp?: readonly number[] }
  /** For a command that needs labels and comments, and the details of these pull requests at most. */
  | { kind: 'act'; pulls?: readonly number[] }
  /** Before what cannot be undone: the stops, the owners and their decisions are read again, changed or not. */
  | { kind: 'verify'; pulls: readonly number[] }
  /** Between the steps of a command that has verified already. */
  | { kind: 'recheck'; pulls: readonly number[] };

export const loadBoard = (forge: Forge, config: Config, now: number, known: Board | null, purpose: ReadPurpose) =>
  new BoardLoader(forge, config, now, known, purpose).load();

class BoardLoader {
  private board: Board;
  private readonly sync: SyncState;
  private readonly isFullRead: boolean;
  private readonly repositoryOwner: string;
  /** The forge's time when this reading began. */
  private startedAt = 0;
  private memberLookup: Promise<string[]> | undefined;
  /** The ids of the comments that the forge has listed in this reading. */
  private readonly listedComments = new Set<number>();
  private readonly adminLookups = new Map<string, Promise<void>>();
  private failures: ItemFailure[];

  constructor(
    private readonly forge: Forge,
    private readonly config: Config,
    private readonly now: number,
    known: Board | null,
    private readonly purpose: ReadPurpose,
  ) {
    this.repositoryOwner = config.repository.slice(0, config.repository.indexOf('/'));
    this.board = known ?? { items: [], comments: [], admins: [this.repositoryOwner], tip: null };
    this.failures = known?.failures ?? [];
    const settings = fingerprint([config.owners, config.labels]);
    const last = known?.sync?.settings === settings ? known.sync : undefined;
    // A deleted issue or a renamed label leaves no trace among the changes, so once a day everything is read again.
    const isDue = purpose.kind === 'show' && Math.abs(now - (last?.fullReadAt ?? 0)) > DAY;
    this.isFullRead = !last || isDue;
    // From midnight, so that the address, and with it the ETag, stays the same all day.
    const commentsFrom = toIso(Math.max(0, Math.floor(now / DAY) - RECENT_DAYS) * DAY);
    const start = { wholeThreads: [], itemCursor: '', commentCursor: '', lastCommentId: 0, members: [] };
    this.sync = last && !isDue ? { ...last } : { ...start, settings, fullReadAt: now, commentsFrom };
  }

  private get loop(): Loop {
    return { config: this.config, now: this.now, board: { ...this.board, sync: this.sync, failures: this.failures } };
  }

  private guard(part: ItemFailure['part']): ItemGuard {
    return async (item, read) => {
      try {
        return await read();
      } catch (error) {
        if (!isAboutOneItem(error)) throw error;
        this.failures = [...this.failures, { item, part, cause: messageOf(error) }];
        return null;
      }
    };
  }

  /** Forgets the failures of one part, which is about to be read again, and gives their items. */
  private takeFailures(part: ItemFailure['part']): number[] {
    const taken = this.failures.filter((failure) => failure.part === part);
    this.failures = this.failures.filter((failure) => !taken.includes(failure));
    return taken.map(({ item }) => item);
  }

  async load(): Promise<Board> {
    const { kind } = this.purpose;
    const before = this.board;
    this.board = { ...this.board, tip: await this.forge.branchTip(this.config.branch) };
    this.startedAt = this.forge.clock();
    if (kind === 'verify') await this.verifyPeople();
    const oddThreads = this.board.comments.flatMap(({ item, unreadable }) => (unreadable ? item : []));
    const failedThreads = [...oddThreads, ...this.takeFailures('comments')];
    await (this.isFullRead ? this.readEverything() : this.readChanges());
    await this.readThreads(this.board.items.filter(({ number }) => failedThreads.includes(number)));
    const mayHideStop =
      this.board.items.some(({ unreadable }) => unreadable) ||
      (this.isFullRead && this.board.items.length >= SMALLEST_PAGE);
    if (kind === 'verify' || mayHideStop) await this.readStops();
    await this.readBackToOldestDecision();
    await this.readPulls();
    // Between the steps of a command, a close or a label shows in the item itself. Only a new title needs its author.
    const isRenamed = () => this.board.pulls?.some(({ number }) => this.wasRenamed(before, number));
    if (kind === 'show' || kind === 'verify' || (kind === 'recheck' && isRenamed())) await this.readEvents();
    if (!this.isFullRead && (kind === 'show' || kind === 'verify')) await this.verifyDecisions();
    await this.readUnreadableItems();
    const frozen = frozenBy(this.loop).map(({ number }) => [number, toIso(this.startedAt)]);
    this.board = { ...this.board, freezesSeen: { ...this.board.freezesSeen, ...Object.fromEntries(frozen) } };
    const { loop } = this;
    return kind === 'act' ? loop.board : withChecks(this.forge, loop, this.commitsWanted(loop));
  }

  private async readEvents(): Promise<void> {
    if (this.takeFailures('events').length > 0) this.board = { ...this.board, eventsRead: undefined };
    const decidedAt = this.outstandingDecisions()[0]?.statement.at;
    if (decidedAt) {
      this.board = await withEvents(this.forge, this.loop, decidedAt, this.startedAt, this.guard('events'));
      this.board = withUnexplainedThaws(this.loop);
    } else this.board = { ...this.board, freezesSeen: {} };
  }

  /** The usual reason why an item cannot be read is that it was deleted or transferred, and then it stops nothing. */
  private async readUnreadableItems(): Promise<void> {
    const numbers = [...unreadableItems(this.loop.board).keys()];
    if (numbers.length === 0) return;
    this.takeFailures('item');
    await this.readItems(numbers.filter((number) => number > 0));
    const exists = ({ item }: { item: number }) => itemNumbered(this.board, item) !== undefined;
    this.failures = this.failures.filter(exists);
    this.board = { ...this.board, comments: this.board.comments.filter((each) => !each.unreadable || exists(each)) };
  }

  private wasRenamed(before: Board, number: number): boolean {
    return itemNumbered(before, number)?.title !== itemNumbered(this.board, number)?.title;
  }

  private async readEverything(): Promise<void> {
    const { forge, sync } = this;
    const since = utcSeconds(Date.parse(sync.commentsFrom));
    const open = await forge.items({ state: 'open' });
    const [closed, recent] = await Promise.all([forge.items({ state: 'closed', since }), forge.commentsSince(since)]);
    // An owner's "no" is kept however old it is, since the forge cannot give it again once it is deleted.
    const isRecent = ({ createdAt }: Comment) => createdAt >= sync.commentsFrom;
    const objections = this.objections();
    const comments = this.board.comments.filter((comment) => isRecent(comment) || objections.includes(comment));
    this.board = { ...this.board, comments, items: mergeItems(this.board.items, [...closed, ...open], true) };
    await this.readMembers();
    await this.addComments(recent, isRecent);
    const seen = countByItem(recent);
    const isWhole = ({ number, commentCount }: Item) => commentCount <= (seen.get(number) ?? 0);
    await this.readThreads(this.board.items.filter((item) => this.needsOlderComments(item) && !isWhole(item)));
    sync.wholeThreads = this.board.items.flatMap((item) => (this.needsOlderComments(item) ? item.number : []));
    sync.itemCursor = utcSeconds(this.startedAt - ITEM_OVERLAP_MS);
    sync.commentCursor = utcSeconds(this.startedAt - COMMENT_OVERLAP_MS);
  }

  /** Comments come first: a claim labels before it comments, so whoever sees the comment also sees the label. */
  private async readChanges(): Promise<void> {
    const { forge, sync } = this;
    const comments = await forge.commentsSince(sync.commentCursor);
    const items = await forge.items({ state: 'all', since: sync.itemCursor });
    const added = countByItem(comments.filter(({ id }) => id > sync.lastCommentId));
    const shrunk = items.filter(({ number, commentCount }) => {
      const before = itemNumbered(this.board, number)?.commentCount ?? 0;
      return commentCount < before + (added.get(number) ?? 0);
    });
    this.board = { ...this.board, items: mergeItems(this.board.items, items) };
    await this.addComments(comments);
    const newlyActive = items.filter(
      (item) => this.needsOlderComments(item) && !sync.wholeThreads.includes(item.number),
    );
    await this.readThreads([...new Set([...shrunk, ...newlyActive])]);
    // While nothing changes the cursors stay, so that the same addresses can be answered with a 304.
    if (items.length > 0) sync.itemCursor = utcSeconds(this.startedAt - ITEM_OVERLAP_MS);
    if (comments.length > 0) sync.commentCursor = utcSeconds(this.startedAt - COMMENT_OVERLAP_MS);
  }

  /** The comments of the coordination issue and of work in progress count however old they are. */
  private needsOlderComments(item: Item): boolean {
    if (!isOpen(item) || item.commentCount === 0 || item.createdAt >= this.sync.commentsFrom) return false;
    const isIdle = ['unlabelled', 'backlog', 'ready'].includes(stateOf(this.config, item));
    return !isIdle || item.number === coordinationIssue({ items: [item] })?.number;
  }

  private async readThreads(items: readonly Item[]): Promise<void> {
    if (items.length === 0) return;
    const { lastCommentId } = this.sync;
    const threads = await inBatches(items, ({ number }) =>
      this.guard('comments')(number, () => this.forge.comments(number)),
    );
    const numbers = numbersOf(items.filter((_, index) => threads[index]));
    await this.addComments(
      threads.flatMap((thread) => thread ?? []),
      ({ item }) => numbers.includes(item),
    );
    // A thread can hold a newer comment than others that have yet to be read.
    this.sync.lastCommentId = lastCommentId;
    this.sync.wholeThreads = [...new Set([...this.sync.wholeThreads, ...numbers])];
  }

  private async addComments(fresh: readonly Comment[], wasReread?: (comment: Comment) => boolean): Promise<void> {
    const { sync, board } = this;
    for (const { id } of fresh) this.listedComments.add(id);
    const known = new Set(this.isFullRead ? [] : board.comments.map(({ id }) => id));
    if (fresh.some(({ id, author }) => id > sync.lastCommentId && !this.isMember(author))) await this.readMembers();
    sync.lastCommentId = fresh.reduce((last, { id }) => Math.max(last, id), sync.lastCommentId);
    const isBotNoise = ({ author, body }: Comment) =>
      author.endsWith('[bot]') && !body.includes('Owner:') && !parseStatus(body) && !isOwnerLogin(this.loop, author);
    const kept = fresh.filter(
      (comment) => comment.unreadable || (this.isMember(comment.author) && !isBotNoise(comment)),
    );
    // A status comment is a team's, so it costs no request to ask whether a known author has become an admin.
    const authors = new Set(this.isFullRead ? [] : board.comments.map(({ author }) => author));
    const speakers = kept.filter(
      ({ id, author, body }) => !known.has(id) && !(authors.has(author) && parseStatus(body)),
    );
    // The admins were verified when the command began.
    const isVerified = (login: string) => this.purpose.kind === 'recheck' && board.admins.includes(login);
    const logins = [...new Set(speakers.map(({ author }) => author))].filter((login) => !isVerified(login));
    await inBatches(logins, (login) => this.isOwner(login));
    const { loop } = this;
    const comments = mergeComments(board.comments, kept, (login) => isOwnerLogin(loop, login), wasReread);
    this.board = { ...this.board, comments };
  }

  private readonly isMember = (login: string) =>
    isAmong([this.repositoryOwner, ...this.sync.members, ...this.config.owners], login);

  private async readMembers(): Promise<void> {
    this.memberLookup ??= this.forge.members();
    this.sync.members = await this.memberLookup;
  }

  /** Asks the forge at most once in a reading. Where it will not say, what was known stands. */
  private async isOwner(login: string): Promise<boolean> {
    const lookUp = async () => {
      const isAdmin = await this.forge.isAdmin(login);
      const others = this.board.admins.filter((admin) => !sameName(admin, login));
      if (isAdmin !== null) this.board = { ...this.board, admins: isAdmin ? [...others, login] : others };
    };
    if (this.config.owners.length === 0 && !sameName(login, this.repositoryOwner) && !login.endsWith('[bot]')) {
      if (!this.adminLookups.has(login)) this.adminLookups.set(login, lookUp());
      await this.adminLookups.get(login);
    }
    return isOwnerLogin(this.loop, login);
  }

  private async verifyPeople(): Promise<void> {
    await this.readMembers();
    await inBatches(this.board.admins, (login) => this.isOwner(login));
    const { loop } = this;
    const stillCounts = ({ author, unreadable }: Comment) =>
      unreadable || this.isMember(author) || isOwnerLogin(loop, author);
    this.board = { ...this.board, comments: this.board.comments.filter(stillCounts) };
  }

  /** An item that closes while pages are turned shifts another out of sight. It must not be one that stops a merge. */
  private async readStops(): Promise<void> {
    const labels = [this.config.labels.freeze, this.config.labels.train, PAUSED];
    // Later readings have the other two among their changes, unless an item with one was deleted or transferred.
    const isAsked = (label: string) =>
      this.isFullRead || label === this.config.labels.freeze || openWith(this.board, label).length > 0;
    const asked = labels.filter(isAsked);
    // An item whose own labels cannot be read has the one that it was listed for.
    const listWith = async (label: string) =>
      (await this.forge.items({ state: 'open', labels: label })).map((item) =>
        item.unreadable ? { ...item, labels: [...item.labels, label] } : item,
      );
    const found = (await Promise.all(asked.map(listWith))).flat();
    const missing = asked
      .flatMap((label) => openWith(this.board, label).map(({ number }) => number))
      .filter((number) => !found.some((item) => item.number === number));
    await this.readItems(missing);
    this.board = { ...this.board, items: mergeItems(this.board.items, found) };
  }

  /** Drops those that the forge no longer has. */
  private async readItems(numbers: readonly number[]): Promise<void> {
    const read = (number: number) =>
      this.forge.item(number).then(
        (item) => [item],
        (error) => (error instanceof MovedError ? [] : fallbackOnStatus([], 404, 410)(error)),
      );
    const fresh = await inBatches(numbers, (number) => this.guard('item')(number, () => read(number)));
    const gone = numbers.filter((_, index) => fresh[index]?.length === 0);
    const rest = this.board.items.filter(({ number }) => !gone.includes(number));
    const found = fresh.flatMap((each) => each ?? []);
    this.board = { ...this.board, items: mergeItems(rest, found) };
  }

  private outstandingDecisions() {
    const { loop } = this;
    return permissionsOf(loop).filter((permission) => isOutstanding(loop, permission));
  }

  /** The comments that suspend a decision which could otherwise still be used. */
  private objections(): Comment[] {
    const { loop } = this;
    return this.outstandingDecisions()
      .flatMap((each) => [null, ...unfinishedPulls(loop, each)].flatMap((pull) => objectionsTo(loop, each, pull)))
      .map(({ comment }) => comment);
  }

  /** A decision holds only if everything that the owners wrote after it is known. */
  private async readBackToOldestDecision(): Promise<void> {
    const oldest = this.outstandingDecisions()[0]?.statement.at;
    if (!oldest || oldest >= this.sync.commentsFrom) return;
    await this.addComments(await this.forge.commentsSince(utcSeconds(Date.parse(oldest) - SECOND)));
    this.sync.commentsFrom = oldest;
  }

  /** An owner may take a decision back by deleting it, which shows among no changes. A poll asks about the newest. */
  private async verifyDecisions(): Promise<void> {
    const wanted = this.decisionsToVerify()
      .map(({ statement }) => statement.comment)
      .filter(({ id }) => !this.listedComments.has(id));
    const fresh = await inBatches(wanted, ({ id, item }) =>
      this.guard('comments')(item, async () => [(await this.forge.commentById(id)) ?? []].flat()),
    );
    const ids = wanted.flatMap(({ id }, index) => (fresh[index] ? id : []));
    await this.addComments(
      fresh.flatMap((each) => each ?? []),
      ({ id }) => ids.includes(id),
    );
  }

  private decisionsToVerify() {
    const { purpose } = this;
    const all = this.outstandingDecisions();
    if (purpose.kind === 'show') return all.slice(-1);
    const named = purpose.pulls ?? [];
    // A deploy names no pull requests at first, since only git can tell which it holds.
    const wanted = all.filter(
      (each) =>
        each.kind === 'release' ||
        (named.length === 0 ? each.steps.includes('deploy') : each.pulls.some((pull) => named.includes(pull))),
    );
    // An order for a train that only this clone knows has no pull requests yet.
    const forTrains = permissionsOf(this.loop).filter(
      (each) => each.kind === 'order' && each.pulls.length === 0 && each.statement.at >= this.sync.commentsFrom,
    );
    return [...wanted, ...forTrains];
  }

  private async readPulls(): Promise<void> {
    const { purpose } = this;
    const named = purpose.kind === 'show' ? [] : (purpose.pulls ?? []);
    const lookUp = purpose.kind === 'show' ? (purpose.lookUp ?? []) : [];
    await this.readItems([...lookUp, ...named.filter((number) => !itemNumbered(this.board, number))]);
    const worthReading = pullsWorthReading(this.loop);
    const failed = this.takeFailures('pull');
    const outdated = worthReading.filter(
      (item) => failed.includes(item.number) || (purpose.kind === 'show' && isOutdated(this.board, item)),
    );
    const wanted = [...outdated, ...named.flatMap((number) => itemNumbered(this.board, number) ?? [])];
    const reading = {
      readAt: toIso(this.startedAt),
      roleOf: (login: string) => this.roleOf(login),
      trustsPushes: purpose.kind !== 'verify',
    };
    const numbers = [...new Set(numbersOf(wanted.filter(({ isPull }) => isPull)))];
    const read = (number: number) =>
      this.guard('pull')(number, () => readPull(this.forge, this.board, number, reading));
    const fresh = (await inBatches(numbers, read)).filter((pull) => pull !== null);
    // What was known of one that cannot be read is kept, since it may hold an owner's "no".
    const kept = worthReading.flatMap(({ number }) =>
      numbersOf(fresh).includes(number) ? [] : (pullNumbered(this.board, number) ?? []),
    );
    this.board = { ...this.board, pulls: [...kept, ...fresh].sort((one, other) => one.number - other.number) };
  }

  /** The forge is asked only about a reviewer who is new. */
  private async roleOf(login: string): Promise<Role> {
    const isKnown = this.board.pulls?.some(({ reviews }) => reviews.some(({ author }) => author === login));
    if (!this.isMember(login)) await this.readMembers();
    if (!this.isMember(login)) return 'stranger';
    const isOwner = isKnown && !this.isFullRead ? isOwnerLogin(this.loop, login) : await this.isOwner(login);
    return isOwner ? 'owner' : 'member';
  }

  private commitsWanted(loop: Loop): string[] {
    const { purpose } = this;
    const { board } = loop;
    const shown = commitsToCheck(loop);
    if (purpose.kind === 'show') {
      const unread = shown.filter((commit) => !board.checks?.[commit]).length;
      return purpose.background ? shown.slice(0, Math.max(unread, this.forge.commitsPerRequest)) : shown;
    }
    const open = (board.pulls ?? []).filter(({ number, state }) => state === 'open' && purpose.pulls?.includes(number));
    return open.length > 0 ? open.map(({ head }) => head) : [board.tip ?? []].flat();
  }
}

function countByItem(comments: readonly Comment[]): Map<number, number> {
  const counts = new Map<number, number>();
  for (const { item } of comments) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}
