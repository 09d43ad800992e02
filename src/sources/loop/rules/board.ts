import { type Config, same } from '../config/config.ts';
import type { Comment, Item, Review } from '../forge/forge.ts';

/** The repository at one moment. The cache holds exactly this. */
export interface Board {
  /** Everything open, and what was closed lately, by number. */
  items: Item[];
  /** The `Status:` and `Owner:` comments of the repository's members, and any "no" of an owner's, oldest first. */
  comments: Comment[];
  /** The repository's owner, and the admins among those who commented. */
  admins: string[];
  /** The protected branch's commit. */
  tip: string | null;
  /** Of the pull requests that have been reviewed, since a push changes no label. */
  heads?: { number: number; commit: string; reviews: Review[] }[];
}

/** What nearly every rule needs. */
export interface Loop {
  config: Config;
  board: Board;
  now: number;
}

export const COORDINATION_TITLE = 'Team loop coordination';

export const isOpen = (item: Item): boolean => item.closedAt === null;
export const has = (item: Pick<Item, 'labels'>, label: string): boolean => item.labels.some((own) => same(own, label));
export const openWith = ({ items }: Board, label: string): Item[] =>
  items.filter((item) => isOpen(item) && has(item, label));
export const commentsOn = ({ comments }: Board, number: number): Comment[] =>
  comments.filter(({ item }) => item === number);
export const itemNumbered = ({ items }: Board, number: number): Item | undefined =>
  items.find((item) => item.number === number);

export const isOwnerLogin = ({ config, board }: Loop, login: string): boolean =>
  (config.owners.length > 0 ? config.owners : board.admins).some((owner) => same(owner, login));

/** Ours by its title; one that the owner made by hand by a title like it. The oldest, if there are several. */
export function coordinationIssue({ items }: Pick<Board, 'items'>): Item | undefined {
  const isIt = ({ title, isPinned }: Item) =>
    /^(the )?((team[ -]loop|team)\W{1,3})?coordination( issue)?(\W{1,3}(the )?team[ -]loop\W?)?$/i.test(title.trim()) ||
    (isPinned && /\bcoordination\b/i.test(title));
  return items.find((item) => isOpen(item) && !item.isPull && isIt(item));
}

const numbersAfter = (pattern: RegExp, body: string) => [
  ...new Set([...body.matchAll(pattern)].map((match) => Number(match[1]))),
];

/** The issues that a pull request says it closes. */
export const closedBy = ({ body }: Item): number[] =>
  numbersAfter(/\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? {1,3}#(\d{1,9})\b/gi, body);

export const dependenciesOf = ({ body }: Item): number[] =>
  numbersAfter(/\b(?:depends on|blocked by):? {1,3}#(\d{1,9})\b/gi, body);

/** `#41, #42`. */
export const hashes = (items: readonly (number | { number: number })[]): string =>
  items.map((item) => `#${typeof item === 'number' ? item : item.number}`).join(', ');
