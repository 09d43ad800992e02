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
}

export interface Pull {
  number: number;
  state: 'open' | 'merged' | 'closed';
  head: string;
  baseBranch: string;
  mergeCommit: string | null;
}

export interface Comment {
  id: number;
  item: number;
  author: string;
  body: string;
  url: string;
  createdAt: string;
  isEdited: boolean;
}

/** A review made with the forge's own button. */
export interface Review {
  author: string;
  approves: boolean;
  commit: string;
  at: string;
  /** The text of a review that gives no verdict. It counts only as an owner's "no". */
  remark?: string;
}

export type TimelineEvent =
  | { kind: 'comment'; id: number; author: string; body: string }
  | { kind: 'unlabeled'; label: string }
  | { kind: 'reopened' };

export interface Label {
  name: string;
  color: string;
  description: string;
}

export interface Forge {
  /** The login that the token belongs to. */
  me(): Promise<string>;
  /** Those who may work on the repository. Anyone else's comment is only a comment. */
  members(): Promise<string[]>;
  /** False also where the forge will not say. */
  isAdmin(login: string): Promise<boolean>;
  /** `null` for a branch that does not exist. */
  branchTip(branch: string): Promise<string | null>;
  items(query: { state: 'open' | 'closed' | 'all'; since?: string; labels?: string }): Promise<Item[]>;
  item(number: number): Promise<Item>;
  pull(number: number): Promise<Pull>;
  /** With both names of a renamed file. */
  pullFiles(number: number): Promise<string[]>;
  reviews(number: number): Promise<Review[]>;
  comments(number: number): Promise<Comment[]>;
  commentsSince(since: string): Promise<Comment[]>;
  /** In the forge's own order, which settles what happened within one second. */
  timeline(number: number): Promise<TimelineEvent[]>;
  labelNames(): Promise<string[]>;

  // These may be repeated without harm.
  addLabels(number: number, labels: string[]): Promise<void>;
  removeLabel(number: number, label: string): Promise<void>;
  close(number: number): Promise<void>;
  pin(number: number): Promise<void>;

  // These may not: see `once.ts`.
  createLabel(label: Label): Promise<void>;
  createIssue(title: string, body: string): Promise<Item>;
  comment(number: number, body: string): Promise<Comment>;
  /** With a merge commit, and only if the head is still `head`. */
  merge(number: number, head: string): Promise<void>;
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

export const hasStatus = (error: unknown, ...statuses: number[]): boolean =>
  error instanceof ForgeError && error.retryAt === null && statuses.includes(error.status ?? 0);

/** The forge may or may not have acted on the request. */
export const isUncertain = (error: unknown): boolean =>
  error instanceof ForgeError && (error.status === null || error.status >= 500);

/** Turns the replies that mean "there is none" into a value. */
export const orElse =
  <T>(value: T, ...statuses: number[]) =>
  (error: unknown): T => {
    if (hasStatus(error, ...statuses)) return value;
    throw error;
  };
