/** What the loop needs from a forge. Times are ISO 8601 in UTC. */
import { SwarmError } from '../../../model/errors.ts';

/** An issue or a pull request: forges number them together. */
export interface Item {
  number: number;
  isPull: boolean;
  isDraft: boolean;
  isPinned: boolean;
  title: string;
  body: string;
  author: string;
  labels: string[];
  commentCount: number;
  url: string;
  createdAt: string;
  updatedAt: string;
  /** `null` while it is open. */
  closedAt: string | null;
  mergedAt: string | null;
  /** Remembered from earlier readings: the issues that a pull request named before its description was edited. */
  formerIssues?: number[];
  /** Remembered from earlier readings: it was the coordination issue before it was renamed or unpinned. */
  wasCoordination?: true;
  /** Why the forge's reply could not be read in full. The other fields are then not to be relied on. */
  unreadable?: string;
}

/** When something happened. Forges stamp whole seconds; `order` is the id that orders comments within one. */
export interface ForgeTime {
  at: string;
  order?: number;
}

/** False where the order cannot be told, so that a doubt never counts in favour of a merge. */
export function isBefore(one: ForgeTime, other: ForgeTime): boolean {
  if (one.at !== other.at) return one.at < other.at;
  return one.order !== undefined && other.order !== undefined && one.order < other.order;
}

export const oldestFirst = (one: ForgeTime, other: ForgeTime): number =>
  Number(isBefore(other, one)) - Number(isBefore(one, other));

export interface Pull {
  number: number;
  state: 'open' | 'merged' | 'closed';
  head: string;
  baseBranch: string;
  mergeCommit: string | null;
  headBranch: string;
  /** `owner/name`; `null` for a fork that was deleted. */
  headRepository: string | null;
  size: { additions: number; deletions: number } | null;
  /** Gitea also lists here those who have given their review. */
  requestedReviewers: string[];
  /** The forge says that the branch's rules would refuse it now. */
  isBlocked: boolean;
}

export interface Comment {
  id: number;
  item: number;
  author: string;
  body: string;
  url: string;
  createdAt: string;
  isEdited: boolean;
  editedAt?: string;
  /** For a comment in a review: its place among the ordinary comments, where the forge gives one. */
  order?: number;
  /** Remembered from earlier readings: what an owner's comment said before it was edited. */
  earlierBody?: string;
  /** Remembered from earlier readings: an owner's comment that the forge no longer has. */
  isDeleted?: true;
  /** Why the forge's reply could not be read in full. */
  unreadable?: string;
}

/** A review made with the forge's own button. */
export interface Review extends ForgeTime {
  id: number;
  author: string;
  state: 'approved' | 'changes' | 'comment';
  commit: string;
  body: string;
  url: string;
  /** It counts towards the branch's required approvals. */
  isOfficial: boolean;
  mayHaveLineComments: boolean;
  /** Remembered from earlier readings: when an owner's review was first seen with another text. */
  editedAt?: string;
  /** `by` is `null` on Gitea, where only an admin or the reviewer's own next review can dismiss one. */
  dismissal: { by: string | null } | null;
}

export interface Check {
  name: string;
  state: 'passed' | 'failed' | 'pending';
}

/** The name of a check that stands for all of them, where they cannot be listed in full. */
export const ALL_CHECKS = 'all checks';

export type CommitChecks = { checks: Check[] } | { error: string };

/** What the forge demands of a merge into a branch. */
export interface BranchRules {
  /** Whole sentences, each a reason why this token can merge nothing with a merge commit. */
  obstacles: string[];
  /** `null` where the token may not read it. */
  needsUpToDate: boolean | null;
  /** A token that is not an admin's could not read `needsUpToDate`. */
  isHiddenFromTeams: boolean;
  /** Names or globs. */
  requiredChecks: string[];
  approvals: number;
  countsStaleApprovals: boolean;
  blocksOnRejection: boolean;
  blocksOnReviewRequest: boolean;
  protectedFiles: string[];
}

export const NO_RULES: BranchRules = {
  obstacles: [],
  needsUpToDate: false,
  isHiddenFromTeams: false,
  requiredChecks: [],
  approvals: 0,
  countsStaleApprovals: true,
  blocksOnRejection: false,
  blocksOnReviewRequest: false,
  protectedFiles: [],
};

export type TimelineEvent =
  | { kind: 'comment'; id: number; author: string; body: string }
  | { kind: 'unlabeled'; label: string }
  | { kind: 'reopened' };

/** A change to an item. `text` is the label, the new title, or the number of the pull request that referred to it. */
export interface ItemEvent extends ForgeTime {
  id: number;
  item: number;
  kind: 'closed' | 'renamed' | 'retargeted' | 'labeled' | 'unlabeled' | 'referenced';
  actor: string;
  text: string;
}

export interface Label {
  name: string;
  color: string;
  description: string;
}

/** Runs a reading that is about one item. If that fails, it notes the item as unreadable and gives `null`. */
export type ItemGuard = <T>(item: number, read: () => T | Promise<T>) => Promise<T | null>;

export interface Forge {
  /** The forge's own time at its latest reply, which is what its stamps must be compared with. */
  clock(): number;
  /** The login that the token belongs to. */
  me(): Promise<string>;
  /** Those who may work on the repository. Anyone else's comment is only a comment. */
  members(): Promise<string[]>;
  /** `null` where the forge will not say. */
  isAdmin(login: string): Promise<boolean | null>;
  /** `null` for a branch that does not exist. */
  branchTip(branch: string): Promise<string | null>;
  items(query: { state: 'open' | 'closed' | 'all'; since?: string; labels?: string }): Promise<Item[]>;
  item(number: number): Promise<Item>;
  pull(number: number): Promise<Pull>;
  /** A renamed file is listed under both of its names. */
  pullFiles(number: number): Promise<string[]>;
  /** A unified diff, with notes on what it leaves out. */
  pullDiff(number: number): Promise<{ text: string; notes: string[] }>;
  reviews(number: number): Promise<Review[]>;
  /** These reviews' comments on single lines. A forge may give those of other reviews too. */
  lineComments(number: number, reviews: readonly Review[]): Promise<Comment[]>;
  /** When the pull request's present head was pushed; `null` where the forge does not say. */
  pushOf(pull: Pull): Promise<ForgeTime | null>;
  /** In the order of `commits`. */
  checks(commits: readonly string[]): Promise<CommitChecks[]>;
  /** How many commits' checks one request can bring. */
  readonly commitsPerRequest: number;
  branchRules(branch: string): Promise<BranchRules>;
  /** With `since`, only those written or edited from then on. */
  comments(number: number, since?: string): Promise<Comment[]>;
  /** `null` for one that was deleted. */
  commentById(id: number): Promise<Comment | null>;
  commentsSince(since: string): Promise<Comment[]>;
  /** In the forge's own order, which settles what happened within one second. */
  timeline(number: number): Promise<TimelineEvent[]>;
  /** The events of these items. A forge may give those of other items too. */
  eventsSince(since: string, items: readonly number[], guard: ItemGuard): Promise<ItemEvent[]>;
  /** The pull requests of this repository that have ever named the issue. */
  referencesTo(issue: number): Promise<ItemEvent[]>;
  /** The open items without whose closing the forge will not merge the pull request. */
  blockersOf(pull: number): Promise<{ number: number; url: string }[]>;
  labelNames(): Promise<string[]>;

  // These may be repeated without harm.
  addLabels(number: number, labels: string[]): Promise<void>;
  removeLabel(number: number, label: string): Promise<void>;
  close(number: number): Promise<void>;
  pin(number: number): Promise<void>;

  // These may not: see `http/send-once.ts`.
  createLabel(label: Label): Promise<void>;
  createIssue(title: string, body: string): Promise<Item>;
  comment(number: number, body: string): Promise<Comment>;
  /** Merges with a merge commit, and only if the head is still `head`. Gives that commit, if the forge names it. */
  merge(number: number, head: string): Promise<string | null>;
}

export class ForgeError extends SwarmError {
  constructor(
    /** `null`: no usable reply came. */
    readonly status: number | null,
    message: string,
    /** When a rate limit ends. */
    readonly retryAt: number | null = null,
  ) {
    super('failed', message);
  }
}

/** A request was cancelled or timed out, so trying it again would only keep its caller waiting. */
export class AbandonedError extends ForgeError {}

/** A reply came, and has another shape than the API describes. */
export class OddReplyError extends ForgeError {}

/** An issue was transferred to another repository. */
export class MovedError extends SwarmError {}

export const hasStatus = (error: unknown, ...statuses: number[]): boolean =>
  error instanceof ForgeError && error.retryAt === null && statuses.includes(error.status ?? 0);

/** Whether a failed request about one item says nothing of the others. Gitea answers 500 about a deleted issue. */
export const isAboutOneItem = (error: unknown): boolean =>
  error instanceof OddReplyError || error instanceof MovedError || hasStatus(error, 404, 410, 422, 500);

/** The forge may or may not have acted on the request. */
export const isUncertain = (error: unknown): boolean =>
  error instanceof ForgeError && (error.status === null || error.status >= 500);

/** Turns the replies that mean "there is none" into a value. */
export const fallbackOnStatus =
  <T>(value: T, ...statuses: number[]) =>
  (error: unknown): T => {
    if (hasStatus(error, ...statuses)) return value;
    throw error;
  };
