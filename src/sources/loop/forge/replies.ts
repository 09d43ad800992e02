/** The fields that we use of the forges' replies, which are nearly the same on both. */
import * as z from 'zod/mini';
import { SECOND, toIso } from '../../../model/time.ts';
import { type Comment, type Item, OddReplyError, type Pull, type Review, type TimelineEvent } from './forge.ts';

export const text = z.nullish(z.string());
export const flag = z.nullish(z.boolean());
export const count = z.nullish(z.number());
export const names = z.nullish(z.array(z.string()));
export const time = z.string().check(z.refine((value) => !Number.isNaN(Date.parse(value))));
const hash = z.string().check(z.regex(/^[0-9a-f]{40,64}$/));
export const user = z.nullish(z.object({ login: z.string() }));
export const utc = (value: string) => toIso(Date.parse(value));

function describeFault({ issues: [issue] }: z.core.$ZodError): string {
  const field = issue?.path.join('.');
  return `The forge's reply is not what its API describes${field ? ` (at "${field}")` : ''}.`;
}

/** A reply of another shape is an error: a missing list of labels must never read as "no freeze". */
export function replyParser<Shape, Result>(schema: z.ZodMiniType<Shape>, convert: (reply: Shape) => Result) {
  return (reply: unknown): Result => {
    const parsed = schema.safeParse(reply);
    if (parsed.success) return convert(parsed.data);
    throw new OddReplyError(null, describeFault(parsed.error));
  };
}

/**
 * Parses one entry of a list that covers many items, so that an odd one does not fail the list. Its odd fields are
 * replaced by `standIns`, and it is marked as unreadable. The fields that say which entry it is have no stand-in.
 */
function entryParser<Shape, Result>(
  schema: z.ZodMiniType<Shape>,
  standIns: Record<string, unknown>,
  convert: (reply: Shape) => Result,
) {
  return (reply: unknown): Result => {
    const { data, error } = schema.safeParse(reply);
    if (!error) return convert(data);
    const odd = error.issues.map(({ path: [field] }) => [field, standIns[String(field)]]);
    const mended = replyParser(schema, convert)({ ...Object(reply), ...Object.fromEntries(odd) });
    return { ...mended, unreadable: describeFault(error) };
  };
}

const NO_TIME = toIso(0);

export function toList(reply: unknown): unknown[] {
  if (Array.isArray(reply)) return reply;
  throw new OddReplyError(
    null,
    "The forge's reply is not the list that its API describes. Check forge.kind and forge.url.",
  );
}

export const toLogin = replyParser(z.object({ login: z.string() }), ({ login }) => login);
export const toLabel = replyParser(z.object({ id: z.number(), name: z.string() }), (label) => label);
export const toIsAdmin = replyParser(z.object({ permission: z.string() }), ({ permission }) =>
  ['admin', 'owner'].includes(permission),
);
export const toTip = replyParser(
  z.object({ commit: z.union([z.object({ sha: hash }), z.object({ id: hash })]) }),
  ({ commit }) => ('sha' in commit ? commit.sha : commit.id),
);
export const toFileNames = replyParser(z.object({ filename: z.string(), previous_filename: text }), (file) =>
  file.previous_filename ? [file.filename, file.previous_filename] : [file.filename],
);

export const toItem = entryParser(
  z.object({
    number: z.number(),
    title: z.string(),
    body: text,
    state: z.enum(['open', 'closed']),
    user,
    labels: z.array(z.union([z.string(), z.object({ name: z.string() })])),
    comments: z.number(),
    html_url: z.string(),
    created_at: time,
    updated_at: time,
    closed_at: z.nullish(time),
    draft: flag,
    pin_order: count,
    pull_request: z.nullish(z.object({ merged_at: z.nullish(time), draft: flag })),
  }),
  { title: '', state: 'open', labels: [], comments: 0, html_url: '', created_at: NO_TIME, updated_at: NO_TIME },
  (reply): Item => ({
    number: reply.number,
    isPull: Boolean(reply.pull_request),
    isDraft: Boolean(reply.draft ?? reply.pull_request?.draft),
    isPinned: Boolean(reply.pin_order),
    title: reply.title,
    body: reply.body ?? '',
    author: reply.user?.login ?? 'ghost',
    labels: reply.labels.map((label) => (typeof label === 'string' ? label : label.name)),
    commentCount: reply.comments,
    url: reply.html_url,
    createdAt: utc(reply.created_at),
    updatedAt: utc(reply.updated_at),
    closedAt: reply.state === 'open' ? null : utc(reply.closed_at ?? reply.updated_at),
    mergedAt: reply.pull_request?.merged_at ? utc(reply.pull_request.merged_at) : null,
  }),
);

export const toPull = replyParser(
  z.object({
    number: z.number(),
    state: z.enum(['open', 'closed']),
    merged: z.boolean(),
    merge_commit_sha: text,
    head: z.object({ sha: hash, ref: text, repo: z.nullish(z.object({ full_name: z.string() })) }),
    additions: count,
    deletions: count,
    mergeable_state: text,
    requested_reviewers: z.nullish(z.array(user)),
    base: z.object({ ref: z.string() }),
  }),
  (reply): Pull => ({
    number: reply.number,
    state: reply.merged ? 'merged' : reply.state,
    head: reply.head.sha,
    baseBranch: reply.base.ref,
    headBranch: reply.head.ref ?? '',
    headRepository: reply.head.repo?.full_name ?? null,
    size: reply.additions == null ? null : { additions: reply.additions, deletions: reply.deletions ?? 0 },
    requestedReviewers: (reply.requested_reviewers ?? []).flatMap((reviewer) => reviewer?.login ?? []),
    isBlocked: reply.mergeable_state === 'blocked' || reply.mergeable_state === 'behind',
    // Until the merge, GitHub has a trial merge's commit here.
    mergeCommit: reply.merged && hash.safeParse(reply.merge_commit_sha).success ? String(reply.merge_commit_sha) : null,
  }),
);

export const toComment = entryParser(
  z.object({ id: z.number(), body: text, user, html_url: z.string(), created_at: time, updated_at: time }),
  { created_at: NO_TIME, updated_at: NO_TIME },
  (reply): Comment => ({
    id: reply.id,
    item: Number(/\/(\d+)#[^/]*$/.exec(reply.html_url)?.[1] ?? 0),
    author: reply.user?.login ?? 'ghost',
    body: reply.body ?? '',
    url: reply.html_url,
    createdAt: utc(reply.created_at),
    // The two stamps of a new comment can fall either side of a second's end.
    isEdited: Date.parse(reply.updated_at) - Date.parse(reply.created_at) > SECOND,
    editedAt: utc(reply.updated_at),
  }),
);

/** Gitea gives a review and its line comments a place among the ordinary comments, and shows it in their address. */
const orderIn = (url: string): number | undefined => Number(/#issuecomment-(\d+)$/.exec(url)?.[1]) || undefined;

/** GitHub does not keep the verdict of a dismissed review here. Until it is looked up, the cautious one stands in. */
const REVIEW_STATES: Record<string, Review['state']> = {
  APPROVED: 'approved',
  CHANGES_REQUESTED: 'changes',
  REQUEST_CHANGES: 'changes',
  DISMISSED: 'changes',
  COMMENT: 'comment',
  COMMENTED: 'comment',
};

/** None for a review that is only requested, or not yet submitted. */
export const toReviews = replyParser(
  z.object({
    id: z.number(),
    user,
    state: z.string(),
    body: text,
    commit_id: text,
    html_url: text,
    submitted_at: z.nullish(time),
    dismissed: flag,
    official: flag,
    comments_count: count,
  }),
  (reply): Review[] => {
    const state = REVIEW_STATES[reply.state];
    if (!state || !reply.user || !reply.submitted_at) return [];
    const dismissal = reply.state === 'DISMISSED' ? { by: 'ghost' } : null;
    const review = {
      id: reply.id,
      author: reply.user.login,
      state,
      commit: reply.commit_id || 'unknown',
      body: reply.body ?? '',
      url: reply.html_url ?? '',
      at: utc(reply.submitted_at),
      order: orderIn(reply.html_url ?? ''),
      isOfficial: reply.official ?? true,
      mayHaveLineComments: reply.comments_count !== 0,
      dismissal: reply.dismissed ? { by: null } : dismissal,
    };
    return [review];
  },
);

/** A push changes a line comment's stamp too, so that stamp does not tell of an edit. */
export function toLineComment(reply: unknown): Comment {
  const comment = toComment(reply);
  if (comment.unreadable) throw new OddReplyError(null, comment.unreadable);
  return { ...comment, isEdited: false, order: orderIn(comment.url) };
}

/** GitHub names the kind in `event`. Gitea does in `type`, and gives a label that was removed an empty body. */
export const toTimelineEvents = replyParser(
  z.object({
    id: count,
    event: text,
    type: text,
    body: text,
    user,
    label: z.nullish(z.object({ name: text })),
  }),
  ({ id, event, type, body, user: author, label }): TimelineEvent[] => {
    if ((event === 'commented' || type === 'comment') && id) {
      return [{ kind: 'comment', id, author: author?.login ?? 'ghost', body: body ?? '' }];
    }
    if (label?.name && (event === 'unlabeled' || (type === 'label' && !body)))
      return [{ kind: 'unlabeled', label: label.name }];
    return event === 'reopened' || type === 'reopen' ? [{ kind: 'reopened' }] : [];
  },
);
