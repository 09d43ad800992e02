/** One odd reply stops its own item and names it. It never lifts a freeze, and never widens a grant. */
import { expect, test } from 'vitest';
import { githubEvidence } from '../../../src/sources/loop/forge/github-evidence.ts';
import { repositoryApi, sharedRoutes } from '../../../src/sources/loop/forge/shared-routes.ts';
import { hash } from './board.ts';
import { allowedReplies } from './github-description.ts';
import { secondsAgo } from './github-repository.ts';
import { aGithubTrain } from './github-train.ts';

const ALWAYS = Number.POSITIVE_INFINITY;
const unguarded = (_item, read) => read();
const head = { head: hash(1), headBranch: 'one', headRepository: 'acme/shop' };

test.each([
  ['issues/get', (forge) => forge.item(1)],
  ['issues/list-for-repo', (forge) => forge.items({ state: 'all' })],
  ['issues/list-comments-for-repo', (forge) => forge.commentsSince('')],
  ['issues/list-assignees', (forge) => forge.members()],
  ['issues/list-events-for-repo', (forge) => forge.eventsSince('2020-01-01', [], unguarded)],
  ['issues/list-events-for-timeline', (forge) => Promise.all([forge.timeline(1), forge.referencesTo(1)])],
  ['pulls/get', (forge) => forge.pull(1)],
  ['pulls/list-files', (forge) => forge.pullFiles(1)],
  ['pulls/list-reviews', (forge) => forge.reviews(1)],
  ['pulls/list-review-comments', (forge) => forge.lineComments(1)],
  ['repos/list-activities', (forge) => forge.pushOf(head)],
  ['repos/get-branch', (forge) => forge.branchTip('main')],
  ['repos/get-collaborator-permission-level', (forge) => forge.isAdmin('olive')],
])("%s is read with each field null or missing that GitHub's description allows to be", async (operation, read) => {
  const replies = allowedReplies(operation);
  const unread = [];
  for (const { change, reply } of replies) {
    const routes = repositoryApi({ send: async () => reply, list: async () => reply }, 'acme/shop');
    const result = await read({ ...sharedRoutes(routes), ...githubEvidence(routes) }).catch(({ message }) => ({
      unreadable: message,
    }));
    if ([result].flat().some((each) => each?.unreadable)) unread.push(change);
  }
  expect(replies.length).toBeGreaterThan(2);
  // A label with no name could be the freeze, so that item alone is marked.
  expect(unread.filter((change) => !/^(0\.)?labels\.0\.name missing$/.test(change))).toEqual([]);
});

test('a failure about one item stops that item alone, the inbox names it, and the next reading mends it', async () => {
  const { github, repository, owner, a, whyNot, merged } = await aGithubTrain();
  const unreadable = async () => (await owner.json('inbox', 'list')).filter(({ kind }) => kind === 'unreadable');
  const { pull, comments } = repository;
  const listing = (entries) => () => ({ status: 200, body: entries() });

  github.on('pulls/list-reviews', { status: 500, body: { message: 'Server Error' } }, ALWAYS);
  expect(await whyNot()).toMatch(/^#4 cannot be read in full\. .*answered 500/);
  github.mend();

  const note = repository.say('beta', 3, 'A note');
  const withOddNote = listing(() => comments().map((each) => (each === note ? { ...each, user: 7 } : each)));
  github.on('issues/list-comments-for-repo', withOddNote, ALWAYS);
  github.on(
    'issues/list-comments',
    listing(() => [{ ...note, user: 7 }]),
    ALWAYS,
  );
  expect(await whyNot()).toBe(
    `#3 cannot be read in full. The forge's reply is not what its API describes (at "user").`,
  );
  expect(await unreadable()).toMatchObject([{ title: '#3 Two', tier: 1 }]);
  github.mend();

  const event = { id: 1, event: 'renamed', actor: { login: 'olive' }, created_at: secondsAgo(0), issue: { number: 5 } };
  repository.label(5, ['ready-for-owner']);
  github.on(
    'issues/list-events-for-repo',
    listing(() => [{ ...event, rename: 'DO NOT MERGE' }]),
    ALWAYS,
  );
  expect(await whyNot()).toMatch(/^#5 cannot be read in full\. .*"rename"/);
  github.mend();

  repository.add('Other work', [], { branch: 'main', author: 'beta' });
  let asked = 0;
  repository.pull = (item) => (item.number === 6 && ++asked ? { ...pull(item), head: { sha: 'gone' } } : pull(item));
  expect(await unreadable()).toMatchObject([{ why: expect.stringMatching(/^#6 cannot be read in full.*"head.sha"/) }]);
  await a.loop('merge', 't', '--yes');
  expect([merged(), asked > 1]).toEqual([[4, 5], true]);
});

test('a train that holds the commits of a pull request which could never be read does not merge', async () => {
  const { repository, a, whyNot, merged } = await aGithubTrain();
  const { pull } = repository;
  repository.add('Not allowed', [], { branch: 'two', author: 'beta' });
  repository.pull = (item) => (item.number === 6 ? { ...pull(item), head: { sha: 'gone' } } : pull(item));
  await a.json('status');
  expect(await whyNot()).toContain('#5 holds commits of #6, which no decision covers');

  repository.git('update-ref', 'refs/pull/6/head', 'main');
  await a.loop('merge', 't', '--yes');
  expect(merged()).toEqual([4, 5]);
});

test('an item whose labels cannot be read still freezes, and a freeze that vanishes brings no decision back', async () => {
  const { github, repository, owner, a, whyNot, merged } = await aGithubTrain();
  const { issue } = repository;
  const outage = repository.add('Checkout is down', ['freeze']);
  repository.issue = (item) => (item === outage ? { ...issue(item), labels: [{ id: 1 }] } : issue(item));
  expect(await whyNot()).toContain('There is a freeze: #6');

  repository.items.pop();
  github.on('issues/get', { status: 410, body: { message: 'This issue was deleted' } }, ALWAYS);
  expect(await whyNot()).toMatch(/is suspended.*Ended the freeze without the owner/);
  github.mend();

  repository.say('olive', 1, 'Owner: merge PRs 4 and 5', secondsAgo(-2));
  expect((await owner.json('inbox', 'list')).map(({ kind }) => kind)).not.toContain('unreadable');
  await a.loop('merge', 't', '--yes');
  expect(merged()).toEqual([4, 5]);
});

test("a commit's checks that GitHub lists only in part are judged by their overall state, and stop no other's", async () => {
  const rollup = (nodes) => ({
    statusCheckRollup: { state: 'FAILURE', contexts: { pageInfo: { hasNextPage: false }, nodes } },
  });
  const repository = {
    c0: rollup([null]),
    c1: rollup(null),
    c2: { statusCheckRollup: 7 },
    c3: { statusCheckRollup: null },
  };
  const forge = githubEvidence(repositoryApi({}, 'acme/shop'), async () => ({ data: { repository } }));
  const failed = { checks: [{ name: 'all checks', state: 'failed' }] };
  expect(await forge.checks([1, 2, 3, 4].map(hash))).toEqual([
    failed,
    failed,
    { error: expect.any(String) },
    { checks: [] },
  ]);
});
