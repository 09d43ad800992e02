/** What Gitea and Forgejo say about pushes, checks and branch protection. */

import * as z from 'zod/mini';
import { parseJson } from '../../../files/json.ts';
import { type BranchRules, type Check, type Forge, fallbackOnStatus, type ItemEvent, NO_RULES } from './forge.ts';
import { inBatches } from './http/in-batches.ts';
import { flag, names, replyParser, text, time, toItem, toLineComment, user, utc } from './replies.ts';
import { type RepositoryApi, unreadableChecks, withQuery } from './shared-routes.ts';

const pushSchema = z.object({ commit_ids: names, is_force_push: flag });

/** None for a record that cannot be read, which leaves the push undated. */
function commitsPushed(body: string): string[] {
  try {
    const push = pushSchema.parse(parseJson(body));
    // A forced push lists the old head and then the new one.
    return (push.commit_ids ?? []).slice(push.is_force_push ? -1 : 0);
  } catch {
    return [];
  }
}

const toPushes = replyParser(z.object({ id: z.number(), type: text, body: text, created_at: time }), (event) =>
  event.type === 'pull_push' ? [{ at: utc(event.created_at), order: event.id, body: event.body ?? '' }] : [],
);

const toEvents = replyParser(
  z.object({
    id: z.number(),
    type: text,
    body: text,
    user,
    created_at: time,
    new_title: text,
    label: z.nullish(z.object({ name: z.string() })),
    ref_issue: z.nullish(z.object({ number: z.number(), pull_request: z.nullish(z.object({})) })),
  }),
  (reply): Omit<ItemEvent, 'item'>[] => {
    const event = { id: reply.id, order: reply.id, at: utc(reply.created_at), actor: reply.user?.login ?? 'ghost' };
    if (reply.type === 'close') return [{ ...event, kind: 'closed', text: '' }];
    if (reply.type === 'change_title') return [{ ...event, kind: 'renamed', text: reply.new_title ?? '' }];
    if (reply.type === 'change_target_branch') return [{ ...event, kind: 'retargeted', text: '' }];
    // A label that was removed has an empty body.
    if (reply.label) return [{ ...event, kind: reply.body ? 'labeled' : 'unlabeled', text: reply.label.name }];
    return reply.ref_issue?.pull_request ? [{ ...event, kind: 'referenced', text: `${reply.ref_issue.number}` }] : [];
  },
);

const CHECK_STATES: Record<string, Check['state']> = { success: 'passed', skipped: 'passed', pending: 'pending' };

const toChecks = replyParser(
  z.object({ statuses: z.nullable(z.array(z.object({ context: z.string(), status: z.string() }))) }),
  ({ statuses }): Check[] =>
    (statuses ?? []).map(({ context, status }) => ({ name: context, state: CHECK_STATES[status] ?? 'failed' })),
);

const toAllowsMergeCommits = replyParser(z.object({ allow_merge_commits: flag }), (repo) => repo.allow_merge_commits);

const toBranch = replyParser(
  z.object({
    protected: z.boolean(),
    required_approvals: z.number(),
    enable_status_check: z.boolean(),
    status_check_contexts: names,
    user_can_merge: z.boolean(),
    effective_branch_protection_name: text,
  }),
  (branch) => branch,
);

const toAdminRules = replyParser(
  z.object({
    block_on_outdated_branch: z.boolean(),
    block_on_rejected_reviews: z.boolean(),
    block_on_official_review_requests: z.boolean(),
    ignore_stale_approvals: flag,
    protected_file_patterns: text,
  }),
  (rule): Partial<BranchRules> => ({
    needsUpToDate: rule.block_on_outdated_branch,
    blocksOnRejection: rule.block_on_rejected_reviews,
    blocksOnReviewRequest: rule.block_on_official_review_requests,
    countsStaleApprovals: !rule.ignore_stale_approvals,
    protectedFiles: (rule.protected_file_patterns ?? '').split(';').flatMap((pattern) => pattern.trim() || []),
  }),
);

/** Only an admin can read these rules, so for anyone else each is taken to be on. */
const HIDDEN_RULES: Partial<BranchRules> = {
  needsUpToDate: null,
  blocksOnRejection: true,
  blocksOnReviewRequest: true,
  countsStaleApprovals: false,
};

const STATUSES_PER_PAGE = 50;

export function giteaEvidence({ get, list }: RepositoryApi) {
  async function checksOf(commit: string, page = 1): Promise<Check[]> {
    const query = { limit: String(STATUSES_PER_PAGE), page: String(page) };
    const checks = toChecks(await get(withQuery(`/commits/${commit}/status`, query)));
    return checks.length < STATUSES_PER_PAGE ? checks : [...checks, ...(await checksOf(commit, page + 1))];
  }

  async function eventsOf(item: number, since?: string): Promise<ItemEvent[]> {
    const timeline = await list(`/issues/${item}/timeline`, { since }).catch(fallbackOnStatus([], 404));
    return timeline.flatMap(toEvents).map((event) => ({ ...event, item }));
  }

  return {
    eventsSince: async (since, items, guard) =>
      (await inBatches(items, (item) => guard(item, () => eventsOf(item, since))))
        .flatMap((events) => events ?? [])
        .filter(({ kind }) => kind !== 'referenced'),
    referencesTo: async (issue) => (await eventsOf(issue)).filter(({ kind }) => kind === 'referenced'),
    // A repository with dependencies switched off answers 404.
    blockersOf: async (pull) =>
      (await list(`/issues/${pull}/dependencies`).catch(fallbackOnStatus([], 404)))
        .map(toItem)
        .filter(({ closedAt }) => !closedAt),
    commitsPerRequest: 1,
    checks: (commits) =>
      inBatches(commits, (commit) => checksOf(commit).then((checks) => ({ checks }), unreadableChecks)),

    async lineComments(number, reviews) {
      const lists = await inBatches(reviews, ({ id }) => list(`/pulls/${number}/reviews/${id}/comments`));
      return lists.flat().map(toLineComment);
    },

    // Gitea records a push a moment after it shows the new head. Until then the last record is of another head.
    async pushOf({ number, head }) {
      const last = (await list(`/issues/${number}/timeline`)).flatMap(toPushes).at(-1);
      return last && commitsPushed(last.body).includes(head) ? { at: last.at, order: last.order } : null;
    },

    async branchRules(name) {
      const [allowsMergeCommits, branch] = await Promise.all([
        get('').then(toAllowsMergeCommits),
        get(`/branches/${encodeURIComponent(name)}`).then(toBranch),
      ]);
      const obstacles = [
        ...(allowsMergeCommits === false ? ['The repository does not allow merge commits, which a train needs.'] : []),
        ...(branch.user_can_merge ? [] : [`This token's user may not merge into ${name}.`]),
      ];
      if (!branch.protected) return { ...NO_RULES, obstacles };
      const rule = encodeURIComponent(branch.effective_branch_protection_name || name);
      const adminRules = await get(`/branch_protections/${rule}`).then(
        toAdminRules,
        fallbackOnStatus(HIDDEN_RULES, 403, 404),
      );
      const contexts = branch.status_check_contexts?.length ? branch.status_check_contexts : ['*'];
      const requiredChecks = branch.enable_status_check ? contexts : [];
      const approvals = branch.required_approvals;
      return { ...NO_RULES, ...adminRules, obstacles, requiredChecks, approvals, isHiddenFromTeams: true };
    },
  } satisfies Partial<Forge>;
}
