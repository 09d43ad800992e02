/** What GitHub says about pushes, checks, dismissed reviews, branch protection and rulesets. */

import * as z from 'zod/mini';
import { sameName } from '../../../model/text.ts';
import {
  ALL_CHECKS,
  type BranchRules,
  type Check,
  type CommitChecks,
  type Forge,
  fallbackOnStatus,
  type ItemEvent,
  NO_RULES,
} from './forge.ts';
import { PAGE_SIZE } from './http/guarded-fetch.ts';
import {
  count,
  flag,
  names,
  replyParser,
  text,
  time,
  toLineComment,
  toList,
  toReviews,
  toTip,
  user,
  utc,
} from './replies.ts';
import { type RepositoryApi, repositoryApi, unreadableChecks, withQuery, withRetries } from './shared-routes.ts';

const toPush = replyParser(z.object({ after: z.string(), timestamp: time }), (push) => push);

const toDismissals = replyParser(
  z.object({ actor: user, dismissed_review: z.nullish(z.object({ review_id: z.number(), state: z.string() })) }),
  ({ actor, dismissed_review: review }) => (review ? [{ ...review, by: actor?.login ?? 'ghost' }] : []),
);

const EVENT_KINDS: Record<string, ItemEvent['kind']> = {
  closed: 'closed',
  renamed: 'renamed',
  base_ref_changed: 'retargeted',
  labeled: 'labeled',
  unlabeled: 'unlabeled',
};

/** An event of an issue that was deleted or transferred has none. */
const eventIssue = z.nullish(z.object({ number: z.number() }));
const toItemOfEvent = replyParser(z.object({ issue: eventIssue }), ({ issue }) => issue?.number ?? 0);

const toEvent = replyParser(
  z.object({
    id: z.number(),
    event: z.string(),
    actor: user,
    created_at: time,
    issue: eventIssue,
    label: z.nullish(z.object({ name: text })),
    rename: z.nullish(z.object({ to: z.string() })),
  }),
  ({ id, event, actor, created_at: at, issue, label, rename }) => ({
    id,
    kind: EVENT_KINDS[event],
    item: issue?.number ?? 0,
    actor: actor?.login ?? 'ghost',
    at: utc(at),
    text: label?.name ?? rename?.to ?? '',
  }),
);

const toReferringUrl = replyParser(
  z.object({ source: z.nullish(z.object({ issue: z.nullish(z.object({ html_url: z.string() })) })) }),
  ({ source }) => source?.issue?.html_url ?? '',
);

const COMMITS_PER_REQUEST = 50;

/** One query brings the commit statuses and check runs of many commits. REST would take two requests for each. */
const checksQuery = (commits: readonly string[]) => `
  query($owner: String!, $name: String!, $named: Boolean!, ${commits.map((_, index) => `$c${index}: GitObjectID!`).join(', ')}) {
    repository(owner: $owner, name: $name) {
      ${commits.map((_, index) => `c${index}: object(oid: $c${index}) { ...checks }`).join(' ')}
    }
  }
  fragment checks on Commit {
    statusCheckRollup {
      state
      contexts(first: 100) @include(if: $named) {
        pageInfo { hasNextPage }
        nodes { ... on CheckRun { name conclusion } ... on StatusContext { context state } }
      }
    }
  }`;

const PASSING = ['SUCCESS', 'NEUTRAL', 'SKIPPED'];

function checkState(state: string | null | undefined): Check['state'] {
  if (!state || state === 'PENDING' || state === 'EXPECTED') return 'pending';
  return PASSING.includes(state) ? 'passed' : 'failed';
}

const rollup = z.object({
  state: z.string(),
  contexts: z.optional(
    z.object({
      pageInfo: z.object({ hasNextPage: z.boolean() }),
      nodes: z.nullable(z.array(z.nullable(z.object({ name: text, conclusion: text, context: text, state: text })))),
    }),
  ),
});

function checksIn(summary: z.infer<typeof rollup> | null): Check[] {
  if (!summary) return [];
  const overall = { name: ALL_CHECKS, state: checkState(summary.state) };
  if (!summary.contexts) return [overall];
  const { nodes, pageInfo } = summary.contexts;
  const listed = (nodes ?? []).flatMap((node) =>
    node ? { name: node.name ?? node.context ?? '', state: checkState(node.conclusion ?? node.state) } : [],
  );
  return pageInfo.hasNextPage || listed.length !== nodes?.length ? [...listed, overall] : listed;
}

const toCommits = replyParser(
  z.object({
    data: z.object({
      repository: z.record(z.string(), z.unknown()),
    }),
  }),
  ({ data }) => data.repository,
);

/** Anyone who can read the repository sees this much of a classic branch protection. */
const toBranchSummary = replyParser(
  z.object({
    protection: z.nullish(
      z.object({ enabled: flag, required_status_checks: z.nullish(z.object({ contexts: names })) }),
    ),
  }),
  ({ protection }) => ({ isEnabled: protection?.enabled, checks: protection?.required_status_checks?.contexts ?? [] }),
);

const enabled = z.nullish(z.object({ enabled: flag }));
const toProtection = replyParser(
  z.object({
    required_status_checks: z.nullish(z.object({ strict: flag })),
    required_pull_request_reviews: z.nullish(z.object({ required_approving_review_count: count })),
    required_linear_history: enabled,
    lock_branch: enabled,
  }),
  (protection) => protection,
);

const toRule = replyParser(
  z.object({
    type: z.string(),
    parameters: z.nullish(
      z.object({
        strict_required_status_checks_policy: flag,
        required_status_checks: z.nullish(z.array(z.object({ context: z.string() }))),
        required_approving_review_count: count,
        allowed_merge_methods: names,
      }),
    ),
  }),
  ({ type, parameters }) => ({ type, ...parameters }),
);

function combineRules(
  branch: string,
  classicChecks: string[],
  classic: ReturnType<typeof toProtection> | null,
  rules: ReturnType<typeof toRule>[],
): BranchRules {
  const hasRule = (wanted: string) => rules.some(({ type }) => type === wanted);
  const isLinear = hasRule('required_linear_history') || classic?.required_linear_history?.enabled;
  const obstacles = [
    hasRule('merge_queue') && `${branch} takes merges only through a merge queue, which swarmtop does not use.`,
    (isLinear || rules.some((rule) => rule.allowed_merge_methods?.includes('merge') === false)) &&
      `${branch} does not allow merge commits, which a train needs.`,
    classic?.lock_branch?.enabled && `${branch} is locked.`,
  ];
  // The demand for up-to-date heads has an effect only together with a required check.
  const isStrict =
    rules.some((rule) => rule.strict_required_status_checks_policy && rule.required_status_checks?.length) ||
    (classicChecks.length > 0 && classic?.required_status_checks?.strict === true);
  const isHiddenFromTeams = classicChecks.length > 0;
  const approvals = [classic?.required_pull_request_reviews, ...rules].map(
    (rule) => rule?.required_approving_review_count ?? 0,
  );
  const ruleChecks = rules.flatMap((rule) => rule.required_status_checks ?? []).map(({ context }) => context);
  return {
    ...NO_RULES,
    obstacles: obstacles.flatMap((obstacle) => obstacle || []),
    needsUpToDate: !isStrict && isHiddenFromTeams && !classic ? null : isStrict,
    isHiddenFromTeams,
    requiredChecks: [...classicChecks, ...ruleChecks],
    approvals: Math.max(...approvals),
    blocksOnRejection: Math.max(...approvals) > 0,
  };
}

export function githubEvidence(
  { repository, transport, get, list }: RepositoryApi,
  graphql: (query: string, variables: object) => Promise<unknown>,
) {
  const [owner, name] = repository.split('/');

  /** The reply that gave a branch's commit also has the summary of its protection. */
  const branchReplies = new Map<string, unknown>();

  async function checksOf(commits: readonly string[]): Promise<CommitChecks[]> {
    const variables = { owner, name, ...Object.fromEntries(commits.map((commit, index) => [`c${index}`, commit])) };
    const ask = (named: boolean) => withRetries(() => graphql(checksQuery(commits), { ...variables, named }));
    // A fine-grained personal token may not read check runs one by one. Their overall state is then asked for.
    const found = toCommits((await ask(true).catch(fallbackOnStatus(null, 422))) ?? (await ask(false)));
    return commits.map((_, index) => {
      const commit = z.object({ statusCheckRollup: z.nullable(rollup) }).safeParse(found[`c${index}`]).data;
      return commit
        ? { checks: checksIn(commit.statusCheckRollup) }
        : { error: 'the forge does not describe the commit' };
    });
  }

  return {
    // One list has the events of the whole repository, newest first.
    async eventsSince(since, _items, guard) {
      const events: ItemEvent[] = [];
      for (let page = 1; ; page++) {
        const entries = toList(await get(withQuery('/issues/events', { per_page: `${PAGE_SIZE}`, page: `${page}` })));
        const recent = entries.filter((entry) => !(Date.parse(Object(entry).created_at) < Date.parse(since)));
        for (const entry of recent) {
          const event = await guard(toItemOfEvent(entry), () => toEvent(entry));
          if (event?.kind) events.push({ ...event, kind: event.kind });
        }
        if (recent.length < PAGE_SIZE) return events;
      }
    },

    async referencesTo(item) {
      return (await list(`/issues/${item}/timeline`)).map(toReferringUrl).flatMap((url) => {
        const [, home, pull] = /\/([^/]+\/[^/]+)\/pull\/(\d+)$/.exec(url) ?? [];
        const isOurs = pull && sameName(home, repository);
        return isOurs ? ({ id: 0, item, kind: 'referenced', actor: '', at: '', text: pull } as const) : [];
      });
    },

    // GitHub's dependencies between issues do not stop a merge.
    blockersOf: async () => [],

    commitsPerRequest: COMMITS_PER_REQUEST,
    async checks(commits) {
      const all: CommitChecks[] = [];
      for (let at = 0; at < commits.length; at += COMMITS_PER_REQUEST) {
        const some = commits.slice(at, at + COMMITS_PER_REQUEST);
        all.push(...(await checksOf(some).catch((error) => some.map(() => unreadableChecks(error)))));
      }
      return all;
    },

    // Only the timeline says what a dismissed review was, and who dismissed it.
    async reviews(number) {
      const reviews = (await list(`/pulls/${number}/reviews`)).flatMap(toReviews);
      if (!reviews.some(({ dismissal }) => dismissal)) return reviews;
      const dismissals = (await list(`/issues/${number}/timeline`)).flatMap(toDismissals);
      return reviews.map((review) => {
        const found = dismissals.findLast(({ review_id: id }) => id === review.id);
        if (!found) return review;
        return { ...review, state: found.state === 'approved' ? 'approved' : 'changes', dismissal: { by: found.by } };
      });
    },

    lineComments: async (number) => (await list(`/pulls/${number}/comments`)).map(toLineComment),

    // A commit's own date is whatever its author set. Only the activity log has the time of the push.
    async pushOf({ head, headBranch, headRepository }) {
      if (!headRepository) return null;
      const path = withQuery('/activity', { ref: `refs/heads/${headBranch}`, per_page: '10' });
      const pushes = toList(
        await repositoryApi(transport, headRepository)
          .get(path)
          .catch(fallbackOnStatus([], 403, 404)),
      ).map(toPush);
      // A branch that was deleted after its merge ends with an entry for no commit.
      const last = pushes.find(({ after }) => !/^0+$/.test(after));
      return last?.after === head ? { at: utc(last.timestamp) } : null;
    },

    async branchTip(branch) {
      const reply = await get(`/branches/${encodeURIComponent(branch)}`).catch(fallbackOnStatus(null, 404));
      branchReplies.set(branch, reply);
      return reply === null ? null : toTip(reply);
    },

    // A repository that allows no merge commits refuses the first merge, so that setting need not be read.
    async branchRules(branch) {
      const path = `/branches/${encodeURIComponent(branch)}`;
      const [summary, rulesets] = await Promise.all([
        toBranchSummary(branchReplies.get(branch) ?? (await get(path))),
        // A plan without rulesets answers 403, and a server from before them 404.
        list(`/rules${path}`).catch(fallbackOnStatus([], 403, 404)),
      ]);
      const classic = summary.isEnabled
        ? await get(`${path}/protection`).then(toProtection, fallbackOnStatus(null, 403, 404))
        : null;
      return combineRules(branch, summary.checks, classic, rulesets.map(toRule));
    },
  } satisfies Partial<Forge>;
}
