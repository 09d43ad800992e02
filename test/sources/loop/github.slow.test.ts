import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fingerprint } from '../../../src/model/fingerprint.ts';
import { openDashboard } from '../../support/dashboard.ts';
import { hash, issue } from './board.ts';
import { checkRequest, replyOf } from './github-description.ts';
import { answerQuery } from './github-graphql.ts';
import { secondsAgo } from './github-repository.ts';
import { aGithub, TOKENS } from './github-server.ts';
import { giveHistory } from './github-train.ts';

const LIST = 'issues/list-for-repo';
const COMMENT = 'issues/create-comment';
const snapshotOf = async (member) => (await member.open()).snapshot;

test("the judge refuses what GitHub's description does not have", () => {
  const ask = (method, path, body) => checkRequest(method, new URL(`http://x/repos/acme/shop${path}`), body);
  expect(() => ask('POST', '/pulls/1/merge', {})).toThrow('not in the API');
  expect(() => ask('GET', '/issues?limit=50')).toThrow('no parameter limit');
  expect(() => ask('GET', '/issues?state=merged')).toThrow('allowed values');
  expect(() => ask('PUT', '/pulls/1/merge', { head_commit_id: 'a' })).toThrow('no field head_commit_id');
  const { operation } = ask('GET', '/issues/1');
  expect(() => replyOf(operation, 200, { number: 'one' })).toThrow('must be integer');
  expect(() => replyOf(operation, 200, { pin_order: 1 })).toThrow('no field pin_order');
});

test("the GraphQL judge refuses what GitHub's schema does not have", async () => {
  const query = 'query { repository(owner: "acme", name: "shop") { pinned } }';
  await expect(answerQuery({}, { query })).rejects.toThrow('Cannot query field "pinned"');
});

test('setup, a claim, a review, a train, its merge and a deploy, with every reply to a write lost once', async () => {
  const github = await aGithub();
  const { repository } = github;
  const settings = 'gate_command: test -e one -a -e two\ndeploy_command: echo shipped\nrisk_paths: [two]\n';
  const [owner, a, b] = ['olive', 'alpha', 'beta'].map((login) => github.member(login, settings));
  await giveHistory(repository, a);
  for (const write of ['create', 'create-label', 'create-comment', 'add-labels', 'remove-label', 'update'])
    github.on(`issues/${write}`, 'mute');
  github.on('pulls/merge', 'mute');

  await owner.act('setup');
  expect(repository.items).toMatchObject([{ title: 'Team loop coordination', isPinned: true }]);
  expect(github.count('issues/create-label')).toBe(17);
  const issue = repository.add('Round prices', ['backlog']);
  await owner.act('promote', '2');
  await a.act('loop-claim', '2', { plan: 'Round' }, { as: 'a' });
  expect([issue.labels, repository.comments(2).length]).toEqual([['ready', 'in-progress', 'team:a'], 1]);

  repository.add('One', [], { branch: 'one', author: 'alpha', body: 'Closes #2', files: [{ filename: 'one' }] });
  const approval = { user: { login: 'beta' }, state: 'APPROVED', commit_id: repository.tipOf('two') };
  const reviews = [{ ...approval, submitted_at: '2026-01-01T00:00:00Z' }];
  repository.add('Two', [], { branch: 'two', author: 'alpha', reviews });
  await b.act('review', '3', {}, { as: 'b' });
  const { train, tree } = await a.loop('train', 3, 4);
  await owner.act('grant', null, { team: 'a', prs: ['3', '4'], actions: 'merge,deploy', until: '1h' });
  await a.loop('merge', train, '--yes');
  expect([repository.git('rev-parse', 'main^{tree}'), github.count('pulls/merge')]).toEqual([tree, 2]);

  expect((await a.run('loop', 'deploy', '--yes')).stderr).toContain('shipped');
  expect(repository.items.slice(1).map(({ labels }) => labels)).toEqual([
    ['team:a', 'deployed'],
    ['deployed'],
    ['deployed'],
  ]);
  expect((await a.loop('scorecard')).current).toMatchObject({ mergedPulls: 2, issuesClosed: 1, certifiedShare: 1 });
});

describe('reading', () => {
  test('pull requests in the issue list are not issues', async () => {
    const github = await aGithub();
    github.repository.add('An issue', ['ready']);
    github.repository.add('A pull request', ['ready'], { branch: 'one' });
    github.repository.add('A draft', [], { branch: 'two', isDraft: true });
    const a = github.member('alpha');

    expect((await snapshotOf(a)).tasks.map(({ nativeStatus }) => nativeStatus)).toEqual([
      'ready',
      'in-review',
      'draft',
    ]);
    expect(await a.isRefused('claim', 2, '--plan', 'Go')).toContain('is a pull request');
  });

  test("a pull request's diff is put together from its files", async () => {
    const github = await aGithub();
    const files = [
      { filename: 'new.txt', status: 'added', patch: '@@ -0,0 +1 @@\n+one' },
      { filename: 'logo.png', status: 'modified' },
    ];
    github.repository.add('A pull request', [], { branch: 'one', files });
    const { text, warnings } = await github.member('olive').json('diff', '1');
    expect(text).toContain('--- /dev/null\n+++ b/new.txt\n@@ -0,0 +1 @@\n+one\n');
    expect(warnings).toEqual([expect.stringContaining('logo.png')]);
  });

  test('every page is read, and a freeze on the last one is seen', async () => {
    const github = await aGithub();
    for (let n = 0; n < 230; n++) github.repository.add(`Issue ${n}`, n === 0 ? ['freeze'] : []);
    const { tasks, sources } = await snapshotOf(github.member('olive'));
    expect([tasks.length, sources[0].badges]).toEqual([230, [{ text: 'frozen', tone: 'bad' }]]);
  });

  test('a later command asks only whether anything changed, and sees it when something has', async () => {
    const github = await aGithub();
    for (let n = 0; n < 130; n++) github.repository.add(`Issue ${n}`, [], { at: secondsAgo(60) });
    const owner = github.member('olive');
    const first = await owner.json('task', 'list');
    await owner.json('task', 'list');

    github.log.length = 0;
    expect(await owner.json('task', 'list')).toEqual(first);
    expect(new Set(github.log.map(({ status }) => status))).toEqual(new Set([304]));

    github.repository.label(1, ['ready']);
    expect((await owner.json('task', 'list'))[0].status).toBe('open');
    const cache = join(owner.home, '.local/state/swarmtop/loop');
    expect(readdirSync(cache).map((name) => statSync(join(cache, name)).mode & 0o777)).toEqual([0o600, 0o600]);
  });

  test('a comment that starts a new page is not hidden by the unchanged page before it', async () => {
    const github = await aGithub();
    github.repository.add('Talked about', ['blocked']);
    for (let n = 0; n < 100; n++) github.repository.say('beta', 1, `Thought ${n}`);
    const owner = github.member('olive');
    await snapshotOf(owner);
    github.repository.say('alpha', 1, 'Status: blocked | Team: Team A | Issue #1\nWaiting on: a key');
    expect((await snapshotOf(owner)).tasks[0].reason).toBe('a key');
  });

  test('a coordination issue that was made by hand is known by its pin', async () => {
    const github = await aGithub();
    github.repository.add('Coordination of the sale');
    github.repository.add('Coordination: teams A and B', [], { isPinned: true });
    await github.member('olive').loop('freeze');
    expect(github.repository.items.map(({ labels }) => labels)).toEqual([[], ['freeze']]);
  });

  test.each([2, 7])('an issue that was transferred to be #%i elsewhere is not taken for ours', async (number) => {
    const github = await aGithub();
    const { repository } = github;
    repository.add('Team loop coordination', ['paused']);
    const url = `https://example.invalid/acme/depot/issues/${number}`;
    const moved = { ...repository.issue(repository.add('Unrelated')), labels: [], number, html_url: url };
    github.on('issues/get', { status: 301, headers: { location: `/api/v3/repos/acme/depot/issues/${number}` } });
    github.on('issues/get', { status: 200, body: moved });
    expect(await github.member('olive').isRefused('restart', 7)).toBe(`#7 was moved to ${url}.`);
    expect(repository.comments()).toEqual([]);
  });

  test("a stranger's status comment is only a comment", async () => {
    const github = await aGithub();
    github.repository.add('Open to all', ['ready', 'team:any']);
    github.repository.say('passer-by', 1, 'Status: claimed | Team: Team B | Issue #1');
    expect((await github.member('alpha').loop('claim', 1, '--plan', 'Go')).team).toBe('a');
  });

  test.each([
    ['an empty reply', { status: 200 }],
    ['a 204', { status: 204 }],
    ['a 409', { status: 409, body: { message: 'Conflict' } }],
    ['an object', { status: 200, body: { message: 'Sign in' } }],
    ['an item with no number', { status: 200, body: [{ title: 'Which?' }] }],
  ])('%s in place of the issue list is an error, never an empty board', async (_name, reply) => {
    const github = await aGithub();
    github.on(LIST, reply, Number.POSITIVE_INFINITY);
    const { sources, problems } = await snapshotOf(github.member('olive'));
    expect([sources[0].stale?.since, problems[0]?.severity]).toEqual([null, 'error']);
  });
});

test('the board and the replies that the first release cached still open', async () => {
  const github = await aGithub();
  const owner = github.member('olive');
  const key = fingerprint([github.url, 'acme/shop', 'main']);
  const store = (kind, record) =>
    owner.write(
      join(owner.home, `.local/state/swarmtop/loop/${key}.${kind}.json`),
      JSON.stringify({ version: 1, ...record }),
    );
  store('board', { key, at: Date.now(), board: { items: [issue(7)], comments: [], admins: ['olive'], tip: null } });
  github.on('repos/get-branch', { status: 401, body: {} });
  expect(await owner.json('task', 'list')).toMatchObject([{ id: '7', title: 'Item 7' }]);

  const reply = { etag: '"1"', link: null, body: JSON.stringify({ commit: { sha: hash(7) } }) };
  store('replies', { replies: [[`${github.url}/api/v3/repos/acme/shop/branches/main`, reply]] });
  github.on('repos/get-branch', { status: 304 });
  expect((await snapshotOf(owner)).sources[0].details.tip).toBe(hash(7));
});

describe('rate limits', () => {
  const primary = (seconds) => ({
    status: 403,
    headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': `${Math.floor(Date.now() / 1000) + seconds}` },
    body: { message: 'API rate limit exceeded for user ID 1.' },
  });
  const secondary = (status) => (seconds) => ({
    status,
    headers: { 'retry-after': `${seconds}` },
    body: { message: 'You have exceeded a secondary rate limit.' },
  });
  const LIMITS = [
    ['primary', primary],
    ['secondary (403)', secondary(403)],
    ['secondary (429)', secondary(429)],
  ];

  test.each(LIMITS)('a short %s limit is waited out, and the comment is posted once', async (_name, limit) => {
    const github = await aGithub();
    github.repository.add('Asked', ['needs-owner']);
    github.on(COMMENT, limit(1));
    await github.member('olive').act('decide', '1', { text: 'Yes' });
    expect([github.count(COMMENT), github.repository.comments().length]).toEqual([2, 1]);
  });

  test.each(LIMITS)('a long %s limit shows the last data and its end, and is not asked again', async (_name, limit) => {
    const github = await aGithub();
    github.repository.add('Asked', ['needs-owner']);
    const owner = github.member('olive');
    await snapshotOf(owner);
    github.on('repos/get-branch', limit(1800), Number.POSITIVE_INFINITY);
    github.log.length = 0;

    const { tasks, sources } = await snapshotOf(owner);

    expect([tasks.length, github.log.length]).toEqual([1, 1]);
    expect(sources[0].stale.remedy).toMatch(/rate limit is reached. It ends at \d\d:\d\d/);
  });
});

describe('lost replies', () => {
  async function aQuestion() {
    const github = await aGithub();
    github.repository.add('Asked', ['needs-owner']);
    const owner = github.member('olive');
    return { github, decide: () => owner.act('decide', '1', { text: 'Yes' }) };
  }

  test.each([
    ['its reply was lost', 'mute', 1],
    ['it never arrived', 'drop', 2],
    ['a gateway failed', { status: 502 }, 2],
  ])('a comment is there once when %s, though the same words were posted before', async (_name, fault, sent) => {
    const { github, decide } = await aQuestion();
    github.repository.say('olive', 1, 'Owner: Yes');
    github.on(COMMENT, fault);
    await decide();
    expect([github.count(COMMENT), github.repository.comments().length]).toEqual([sent, 2]);
  });

  test("an app's comment is found, though its token belongs to no user", async () => {
    const github = await aGithub();
    const { repository } = github;
    repository.add('Round prices', ['ready']);
    const { say } = repository;
    repository.say = (_login, ...rest) => say.call(repository, 'github-actions[bot]', ...rest);
    github.on('users/get-authenticated', { status: 403, body: { message: 'Not accessible by integration' } }, 9);
    github.on(COMMENT, 'mute');
    await github.member('alpha').loop('comment', 1, '--status', 'blocked', 'A key');
    expect([github.count(COMMENT), repository.items[0].labels]).toEqual([1, ['ready', 'blocked']]);
  });

  test('a comment that cannot be looked up is not sent again', async () => {
    const { github, decide } = await aQuestion();
    const { say } = github.repository;
    github.repository.say = (...args) => {
      github.on('issues/list-comments', 'drop', Number.POSITIVE_INFINITY);
      return say.apply(github.repository, args);
    };
    github.on(COMMENT, 'mute');
    await expect(decide()).rejects.toThrow('so it was not sent again');
    expect([github.count(COMMENT), github.repository.items[0].labels]).toEqual([1, ['needs-owner']]);
  });
});

describe('with no forge to be had', () => {
  const BOARD =
    '<message>\n- id: m-20260101-01\n  from: dev\n  to: user\n  type: question\n  summary: Ship?\n</message>\n';

  test.each([
    ['no network', (github) => github.stop(), /cannot be reached.*Check the network/],
    ['no token', (_github, { env }) => delete env.GH_ENTERPRISE_TOKEN, /no token for .*gh auth login/],
    ['a wrong token', (_github, { env }) => Object.assign(env, { GH_ENTERPRISE_TOKEN: 'expired' }), /has expired/],
  ])('%s: the last data shows with its age and the remedy, beside the other sources', async (_name, cut, remedy) => {
    const github = await aGithub();
    github.repository.add('Round prices', ['backlog']);
    const owner = github.member('olive').write('docs/bbs/lite-team-bbs.md', BOARD);
    await snapshotOf(owner);
    cut(github, owner);

    const { sources, tasks, messages } = await owner.json('status');

    const { stale } = sources.find(({ kind }) => kind === 'loop');
    expect([tasks.length, messages.length]).toEqual([1, 1]);
    expect(stale).toEqual({ since: expect.stringMatching(/^20/), remedy: expect.stringMatching(remedy) });
    expect(await owner.fails(1, 'promote', 1)).toMatch(remedy);
  });

  test('a command on an item that was never read gives the cause, with one full stop', async () => {
    const github = await aGithub();
    github.on(LIST, { status: 500 }, Number.POSITIVE_INFINITY);
    expect(await github.member('olive').fails(1, 'promote', 1)).toMatch(/answered 500 .*\w\. Nothing was written\.$/);
  });

  test('the dashboard opens, and says what to do', async () => {
    const github = await aGithub();
    const owner = github.member('olive').write('docs/bbs/lite-team-bbs.md', BOARD);
    const screen = await openDashboard(owner, { env: { GH_ENTERPRISE_TOKEN: undefined } });
    await screen.shows('Ship?', 'stale', 'There is no token');
  });
});

describe('the token', () => {
  test("goes nowhere that only the repository's config names", async () => {
    const github = await aGithub();
    const owner = github.member('olive');
    delete owner.env.GH_HOST;
    expect((await owner.json('status')).problems[0].message).toContain("named only by the repository's config");
    expect(github.log).toEqual([]);

    owner.config({ forgeHosts: [new URL(github.url).host] });
    expect((await owner.json('status')).problems).toEqual([]);
  });

  test.each([
    ['a redirect', (url) => ({ status: 301, headers: { location: url } })],
    ['a link to the next page', (url) => ({ status: 200, headers: { link: `<${url}>; rel="next"` }, body: [] })],
  ])('does not follow %s to another host', async (_name, replyWith) => {
    const [github, other] = [await aGithub(), await aGithub()];
    github.on(LIST, replyWith(`${other.url}/api/v3/repos/acme/shop/issues`));
    expect((await snapshotOf(github.member('olive'))).problems[0].message).toContain('was not followed');
    expect(other.log).toEqual([]);
  });

  test('is hidden when an issue, an error or a comment holds it', async () => {
    const github = await aGithub();
    github.repository.add(`Pasted ${TOKENS.olive}`, ['needs-owner']);
    const owner = github.member('olive');
    expect((await owner.json('task', 'list'))[0].title).toBe('Pasted ***');

    await owner.loop('decide', 1, `Use ${TOKENS.olive}`);
    expect(github.repository.comments()[0].body).toBe('Owner: Use ***');
    expect((await owner.loop('decide', 1, `Use ${TOKENS.olive}`, '--dry-run')).diff).toContain('Use ***');

    github.on(COMMENT, { status: 422, body: { message: `${TOKENS.olive} may not` } });
    expect(await owner.fails(1, 'decide', 1, 'Again')).toContain('*** may not');
  });
});

test('a dry run and --read-only send no write, and an Owner: comment from a script must be spelt out', async () => {
  const github = await aGithub();
  github.repository.add('Team loop coordination');
  const owner = github.member('olive');
  expect((await owner.loop('pause', '--dry-run')).diff).toContain('#1: add paused, freeze');
  expect(await owner.isRefused('pause', '--read-only')).toContain('--read-only');
  delete owner.env.SWARMTOP_AS;
  expect(await owner.fails(2, 'pause')).toContain('--as owner');
  expect([github.repository.items[0].labels, github.repository.comments()]).toEqual([[], []]);
});
