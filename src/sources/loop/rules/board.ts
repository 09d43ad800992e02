import { memoize } from '../../../model/memoize.ts';
import { sameName } from '../../../model/text.ts';
import type { Config } from '../config.ts';
import type { Comment, CommitChecks, ForgeTime, Item, ItemEvent, Pull, Review } from '../forge/forge.ts';

/** What takes further requests to learn about a pull request. */
export interface PullDetails extends Pull {
  /** When the head was pushed; `null` where the forge does not say. */
  pushed: ForgeTime | null;
  files: string[];
  reviews: Review[];
  /** The owners' comments on single lines. */
  lineComments: Comment[];
  /** The forge's time before these were read. */
  readAt: string;
}

/** Where the next reading goes on from. */
export interface SyncState {
  /** The settings that chose what was read. With others, everything is read again. */
  settings: string;
  /** When everything was last read, by this machine's clock. */
  fullReadAt: number;
  /** Every comment in the repository since this time is known. */
  commentsFrom: string;
  /** The items whose older comments are known too. */
  wholeThreads: number[];
  itemCursor: string;
  commentCursor: string;
  lastCommentId: number;
  members: string[];
}

export interface ItemFailure {
  item: number;
  part: 'item' | 'comments' | 'pull' | 'events';
  cause: string;
}

/** The repository at one moment. The cache holds exactly this; an older cache lacks the optional fields. */
export interface Board {
  /** Everything open, and what was closed lately, by number. */
  items: Item[];
  /** The comments of the repository's members and owners, oldest first. */
  comments: Comment[];
  /** The repository's owner, and the admins among those who commented or reviewed. */
  admins: string[];
  /** The protected branch's commit. */
  tip: string | null;
  pulls?: PullDetails[];
  /** By commit, with the time at which they were read. */
  checks?: Record<string, CommitChecks & { readAt: number }>;
  /** Oldest first. They are complete for the span in `eventsRead`. */
  events?: ItemEvent[];
  eventsRead?: { from: string; until: string };
  /** The requests about single items that failed. Each reading tries them again. */
  failures?: ItemFailure[];
  /** When each item was last seen with the freeze label. It is kept until it is known who took that off. */
  freezesSeen?: Record<string, string>;
  sync?: SyncState;
}

/** What nearly every rule needs. */
export interface Loop {
  config: Config;
  board: Board;
  now: number;
}

export const COORDINATION_TITLE = 'Team loop coordination';

export const isOpen = (item: Item): boolean => item.closedAt === null;
export const hasLabel = (item: Pick<Item, 'labels'>, label: string): boolean =>
  item.labels.some((own) => sameName(own, label));

const itemsByNumber = memoize((items: readonly Item[]) => new Map(items.map((item) => [item.number, item])));
const commentsByItem = memoize((comments: readonly Comment[]) => {
  const threads = new Map<number, Comment[]>(comments.map(({ item }) => [item, []]));
  for (const comment of comments) threads.get(comment.item)?.push(comment);
  return threads;
});

const openByLabel = memoize((_items: readonly Item[]) => new Map<string, Item[]>());

export function openWith({ items }: Board, label: string): Item[] {
  const found = openByLabel(items).get(label) ?? items.filter((item) => isOpen(item) && hasLabel(item, label));
  openByLabel(items).set(label, found);
  return found;
}

export const commentsOn = ({ comments }: Board, number: number): Comment[] =>
  commentsByItem(comments).get(number) ?? [];
export const itemNumbered = ({ items }: Board, number: number): Item | undefined => itemsByNumber(items).get(number);
export const pullNumbered = ({ pulls }: Board, number: number): PullDetails | undefined =>
  pulls?.find((pull) => pull.number === number);

export const isOwnerLogin = ({ config, board }: Loop, login: string): boolean =>
  (config.owners.length > 0 ? config.owners : board.admins).some((owner) => sameName(owner, login));

/** Matches the issue that `loop setup` opens, and one that an owner opened with a similar title or pinned. */
export function looksLikeCoordination({ title, isPinned, isPull }: Item): boolean {
  const usual = /^(the )?((team[ -]loop|team)\W{1,3})?coordination( issue)?(\W{1,3}(the )?team[ -]loop\W?)?$/i;
  return !isPull && (usual.test(title.trim()) || (isPinned && /\bcoordination\b/i.test(title)));
}

/** The oldest open one, if there are several. */
export const coordinationIssue = ({ items }: Pick<Board, 'items'>): Item | undefined =>
  items.find((item) => isOpen(item) && looksLikeCoordination(item));

const threadsOf = memoize((items: readonly Item[]) =>
  items.flatMap((item) => (item.wasCoordination || looksLikeCoordination(item) ? item.number : [])),
);

/** Every issue that is or was a coordination issue: closing or renaming one does not unsay what the owner said on it. */
export const coordinationThreads = ({ items }: Board): number[] => threadsOf(items);

const linksOf = memoize((items: readonly Item[]) =>
  items.flatMap((item) => (item.isPull ? issuesOf(item).map((issue) => ({ pull: item.number, issue })) : [])),
);

export const pullIssueLinks = ({ items, events = [] }: Board): { pull: number; issue: number }[] => [
  ...linksOf(items),
  ...events.flatMap(({ kind, item, text }) => (kind === 'referenced' ? { pull: Number(text), issue: item } : [])),
];

/** The issues that a pull request is for, including those that its description named earlier. */
export const issuesOf = (item: Item): number[] => [
  ...new Set([
    ...(item.formerIssues ?? []),
    ...numbersAfter(/(?:#|\/issues\/)(\d{1,9})\b/g, `${item.title} ${item.body}`),
  ]),
];

const numbersAfter = (pattern: RegExp, body: string) => [
  ...new Set([...body.matchAll(pattern)].map((match) => Number(match[1]))),
];

/** The issues that a pull request says it closes. */
export const closedBy = ({ body }: Item): number[] =>
  numbersAfter(/\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? {1,3}#(\d{1,9})\b/gi, body);

export const dependenciesOf = ({ body }: Item): number[] =>
  numbersAfter(/\b(?:depends on|blocked by):? {1,3}#(\d{1,9})\b/gi, body);

export const numbersOf = (items: readonly { number: number }[]): number[] => items.map(({ number }) => number);

/** `#41, #42`. */
export const formatNumbers = (items: readonly (number | { number: number })[]): string =>
  items.map((item) => `#${typeof item === 'number' ? item : item.number}`).join(', ');
