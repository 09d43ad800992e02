/** The repository acme/shop, as GitHub's operations show and change it. Its branches are those of a real clone. */
import { execFileSync } from 'node:child_process';

export const secondsAgo = (seconds) => new Date(Date.now() - seconds * 1000).toISOString().replace(/\.\d+/, '');
const now = () => secondsAgo(0);
/** GitHub lists no more of one thread. */
const LONGEST_THREAD = 2500;
const NOT_FOUND = [404, { message: 'Not Found' }];

export class Repository {
  items = [];
  labels = [];
  events = [];
  /** Closings, renamings and labels, oldest first. */
  issueEvents = [];
  /** By commit: the nodes of its `statusCheckRollup`. */
  checks = {};
  /** The branch's rules from rulesets, and its classic protection, which only an admin can read in full. */
  rules = [];
  protection = null;
  /** The folder of a bare git repository, for the tests that merge. */
  origin = null;

  git(...args) {
    const settings = ['-c', 'user.name=GitHub', '-c', 'user.email=github@example.invalid'];
    const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
    return execFileSync('git', [...settings, ...args], { cwd: this.origin, env, encoding: 'utf8' }).trim();
  }

  /** With `branch`, a pull request. */
  add(title, labels = [], more = {}) {
    const item = { number: this.items.length + 1, title, labels, author: 'olive', body: null, at: now(), ...more };
    this.items.push(item);
    if (item.branch && this.origin) this.git('update-ref', `refs/pull/${item.number}/head`, item.branch);
    return item;
  }

  label(number, labels) {
    Object.assign(this.items[number - 1], { labels, updatedAt: now() });
  }

  say(login, number, body, at = now()) {
    this.items[number - 1].updatedAt = at;
    const url = `https://example.invalid/acme/shop/issues/${number}#issuecomment-${this.events.length + 1}`;
    const stamps = { created_at: at, updated_at: at };
    const comment = { id: this.events.length + 1, user: { login }, body, html_url: url, ...stamps };
    this.events.push({ number, comment });
    return comment;
  }

  /** GitHub does not count this as a change of the item. */
  deleteComment({ id }) {
    this.events[id - 1] = { number: 0 };
  }

  comments = (number = undefined) =>
    this.events.flatMap((event) => ((number ?? event.number) === event.number && event.comment) || []);

  issue = (item) => ({
    number: item.number,
    title: item.title,
    body: item.body,
    state: item.closedAt ? 'closed' : 'open',
    user: { login: item.author },
    labels: item.labels.map((name) => ({ $as: 'label', name })),
    comments: this.comments(item.number).length,
    html_url: `https://example.invalid/acme/shop/issues/${item.number}`,
    created_at: item.at,
    updated_at: item.updatedAt ?? item.at,
    closed_at: item.closedAt ?? null,
    ...(item.branch && { draft: item.isDraft ?? false, pull_request: { merged_at: item.mergedAt ?? null } }),
  });

  tipOf = (branch) => (this.origin ? this.git('rev-parse', branch) : '1'.repeat(40));

  /** Gives a status and a body. */
  answer(operation, login, parameters, body) {
    const number = Number(parameters.issue_number ?? parameters.pull_number);
    const item = this.items[number - 1];
    if (parameters.repo && `${parameters.owner}/${parameters.repo}` !== 'acme/shop') return NOT_FOUND;
    if (number && !item) return NOT_FOUND;
    if (item && /add-labels|remove-label|update|merge/.test(operation)) item.updatedAt = now();
    const request = { login, parameters, body, number, item };
    return (
      this.aboutRepository(operation, request) ??
      this.aboutIssues(operation, request) ??
      this.aboutLabelsAndPulls(operation, request)
    );
  }

  aboutRepository(operation, { login, parameters, item }) {
    switch (operation) {
      case 'users/get-authenticated':
        return [200, { $as: 'public-user', login }];
      case 'issues/list-assignees':
        return [200, ['olive', 'alpha', 'beta'].map((name) => ({ login: name }))];
      case 'repos/get-collaborator-permission-level':
        return [200, { permission: parameters.username === 'olive' ? 'admin' : 'write' }];
      case 'repos/get-branch':
        return [200, this.branch(parameters.branch)];
      case 'repos/get-branch-rules':
        return [200, this.rules];
      case 'repos/get-branch-protection':
        return login === 'olive' ? [200, this.protection] : NOT_FOUND;
      case 'repos/list-activities': {
        const pull = this.items.find(({ branch }) => `refs/heads/${branch}` === parameters.ref);
        return [200, [{ after: this.tipOf(pull.branch), timestamp: pull.pushedAt ?? pull.at, activity_type: 'push' }]];
      }
      case 'issues/list-events-for-repo':
        return [200, this.issueEvents.toReversed()];
      case 'issues/get-comment': {
        const comment = this.comments().find(({ id }) => id === Number(parameters.comment_id));
        return comment ? [200, comment] : NOT_FOUND;
      }
      case 'pulls/list-review-comments':
        return [200, item.lineComments ?? []];
      default:
        return null;
    }
  }

  aboutIssues(operation, { login, parameters, body, number, item }) {
    const isRecent = (time) => time >= (parameters.since ?? '');
    switch (operation) {
      case 'issues/list-for-repo': {
        const { state = 'open', labels } = parameters;
        const found = this.items
          .filter((each) => (!labels || each.labels.includes(labels)) && isRecent(each.updatedAt ?? each.at))
          .filter((each) => state === 'all' || state === (each.closedAt ? 'closed' : 'open'));
        return [200, found.reverse().map(this.issue)];
      }
      case 'issues/get':
        return [200, this.issue(item)];
      case 'issues/create':
        return [201, this.issue(this.add(body.title, [], { body: body.body, author: login }))];
      case 'issues/update':
        item.closedAt = body.state === 'closed' ? now() : null;
        return [200, this.issue(item)];
      case 'issues/list-comments':
      case 'issues/list-comments-for-repo': {
        const found = this.comments(item?.number).filter((comment) => isRecent(comment.updated_at));
        return [200, item ? found.slice(0, LONGEST_THREAD) : found];
      }
      case 'issues/create-comment':
        return [201, this.say(login, number, body.body)];
      case 'issues/list-events-for-timeline':
        return [200, this.events.filter((event) => event.number === number).map(timelineEvent)];
      default:
        return null;
    }
  }

  aboutLabelsAndPulls(operation, { login, parameters, body, number, item }) {
    const named = (names) => names.map((name) => ({ name }));
    switch (operation) {
      case 'issues/list-labels-for-repo':
        return [200, named(this.labels)];
      case 'issues/create-label':
        if (this.labels.includes(body.name)) return [422, { message: 'Validation Failed' }];
        this.labels.push(body.name);
        return [201, { name: body.name }];
      case 'issues/add-labels':
        item.labels = [...new Set([...item.labels, ...body.labels])];
        return [200, named(item.labels)];
      case 'issues/remove-label':
        if (!item.labels.includes(parameters.name)) return [404, { message: 'Label does not exist' }];
        item.labels = item.labels.filter((name) => name !== parameters.name);
        this.events.push({ number, unlabeled: parameters.name });
        this.issueEvents.push({
          ...{ id: this.events.length, event: 'unlabeled', actor: { login }, created_at: now() },
          ...{ label: { name: parameters.name }, issue: this.issue(item) },
        });
        return [200, named(item.labels)];
      case 'pulls/get':
        return [200, this.pull(item)];
      case 'pulls/list-files':
        return [200, item.files ?? []];
      case 'pulls/list-reviews':
        return [200, item.reviews ?? []];
      case 'pulls/merge':
        return this.merge(item, body.sha);
      default:
        throw new Error(`${operation} is not answered here`);
    }
  }

  branch(name) {
    const contexts = this.protection?.required_status_checks?.contexts ?? [];
    const protection = { enabled: this.protection !== null, required_status_checks: { contexts } };
    return { name, commit: { sha: this.tipOf(name) }, protection };
  }

  pull = (item) => ({
    number: item.number,
    state: item.closedAt ? 'closed' : 'open',
    merged: Boolean(item.mergedAt),
    // An open pull request has the commit of a trial merge here.
    merge_commit_sha: item.mergeCommit ?? 'f'.repeat(40),
    head: { sha: this.tipOf(item.branch), ref: item.branch, repo: { full_name: 'acme/shop' } },
    mergeable_state: item.mergeState ?? 'clean',
    base: { ref: 'main' },
  });

  merge(item, head) {
    if (item.closedAt) return [405, { message: 'Pull Request is not mergeable' }];
    if (head !== this.tipOf(item.branch)) return [409, { message: 'Head branch was modified.' }];
    const tree = this.git('merge-tree', '--write-tree', 'main', head);
    const sha = this.git('commit-tree', tree, '-p', 'main', '-p', head, '-m', `Merge #${item.number}`);
    this.git('update-ref', 'refs/heads/main', sha);
    Object.assign(item, { mergeCommit: sha, mergedAt: now(), closedAt: now() });
    return [200, { sha, merged: true }];
  }
}

function timelineEvent({ comment, unlabeled, dismissal, source }) {
  if (source) return { $as: 'timeline-cross-referenced-event', event: 'cross-referenced', source };
  if (comment) return { $as: 'timeline-comment-event', event: 'commented', ...comment };
  if (dismissal) return { $as: 'review-dismissed-issue-event', event: 'review_dismissed', ...dismissal };
  return { $as: 'unlabeled-issue-event', event: 'unlabeled', label: { name: unlabeled } };
}
