import { expect, test } from 'vitest';
import { secondsAgo } from './github-repository.ts';
import { aGithub } from './github-server.ts';
import { aGithubTrain } from './github-train.ts';

const DAY = 86_400;

test('"loop decide" on the coordination issue suspends a grant, and no other action takes that issue', async () => {
  const { repository, owner, whyNot } = await aGithubTrain({ decision: null });
  await owner.loop('grant', '--team', 'a', '--prs', 4, 5, '--until', '1h');

  const { warnings } = await owner.loop('decide', 1, 'No merges today');

  expect(warnings).toEqual([expect.stringContaining("This suspends Team A's grant for #4, #5")]);
  expect(repository.comments(1).at(-1).body).toBe('Owner: No merges today');
  expect(await whyNot()).toMatch(/is suspended.*"Owner: No merges today"/);
  expect((await owner.run('task', 'complete', '1')).code).toBe(2);
  expect(repository.items[0].closedAt).toBeUndefined();
});

test("a script that holds the owner's token does not pass a later head or failed checks", async () => {
  const { repository, owner, merged } = await aGithubTrain();
  const needsTheOwner = async () => expect(await owner.fails(2, 'merge', 't', '--yes')).toContain('--as owner');
  delete owner.env.SWARMTOP_AS;

  repository.items[3].pushedAt = secondsAgo(-600);
  await needsTheOwner();
  delete repository.items[3].pushedAt;
  repository.checks[repository.tipOf('one')] = [{ context: 'ci', state: 'FAILURE' }];
  await needsTheOwner();
  expect(merged()).toEqual([]);

  await owner.loop('merge', 't', '--yes', '--as', 'owner');
  expect(merged()).toEqual([4, 5]);
});

test('a decision to deploy that was deleted allows nothing', async () => {
  const { repository, a } = await aGithubTrain();
  await a.loop('merge', 't', '--yes');
  const decision = repository.say('olive', 1, 'Owner: deploy PR 4');
  repository.say('olive', 1, 'Owner: deploy PR 5');
  await a.loop('deploy', '--dry-run');

  repository.deleteComment(decision);
  repository.items[0].updatedAt = repository.items[0].at;

  expect(await a.isRefused('deploy', '--yes')).toContain('allows the deploy of #4');
});

test("the owner's new title stops the rest of a train that is merging", async () => {
  const { github, repository, whyNot, merged } = await aGithubTrain();
  github.on('pulls/merge', () => {
    const pull = Object.assign(repository.items[4], { title: 'DO NOT MERGE', updatedAt: secondsAgo(0) });
    const event = { id: 1, event: 'renamed', actor: { login: 'olive' }, created_at: secondsAgo(0) };
    repository.issueEvents.push({ ...event, rename: { from: 'two', to: pull.title }, issue: repository.issue(pull) });
  });
  expect(await whyNot()).toContain('DO NOT MERGE');
  expect(merged()).toEqual([4]);
});

test('a decision ends when someone else points the pull request at another branch', async () => {
  const { repository, whyNot } = await aGithubTrain();
  const pull = Object.assign(repository.items[3], { updatedAt: secondsAgo(0) });
  const event = { id: 1, event: 'base_ref_changed', actor: { login: 'alpha' }, created_at: secondsAgo(0) };
  repository.issueEvents.push({ ...event, issue: repository.issue(pull) });
  expect(await whyNot()).toMatch(/suspended for #4.*Changed the branch/);
});

test.each(['review', 'line'])("editing the owner's no in a %s into approval restores nothing", async (place) => {
  const { repository, whyNot } = await aGithubTrain();
  const [pull, at] = [repository.items[3], secondsAgo(0)];
  const words = { id: 7, user: { login: 'olive' }, body: 'Not like this' };
  const review = { ...words, state: 'COMMENTED', submitted_at: at, ...(place === 'line' && { body: '' }) };
  const line = { ...words, html_url: 'https://example.invalid/acme/shop/pull/4#r7', created_at: at, updated_at: at };
  pull.reviews.push(review);
  pull.lineComments = place === 'line' ? [line] : [];
  expect(await whyNot()).toContain('Not like this');

  ({ review, line })[place].body = 'LGTM';

  expect(await whyNot()).toMatch(/suspended for #4.*\(edited\)/);
});

test('a deleted no still counts when it is older than what a full reading takes', async () => {
  const github = await aGithub();
  const { repository } = github;
  const owner = github.member('olive');
  const suspensions = async () => (await owner.json('inbox', 'list')).filter(({ kind }) => kind === 'suspended');
  repository.add('Team loop coordination', [], { at: secondsAgo(40 * DAY) });
  repository.add('One', [], { at: secondsAgo(40 * DAY), branch: 'one', author: 'alpha' });
  repository.say('olive', 1, 'Owner: merge PR 2', secondsAgo(30 * DAY));
  const no = repository.say('olive', 1, 'Not after all', secondsAgo(29 * DAY));
  expect(await suspensions()).toHaveLength(1);

  repository.deleteComment(no);
  // Other owners in the config make swarmtop read everything again, as it does once a day.
  owner.write('.team-loop.yml', `${owner.read('.team-loop.yml')}owners: [olive]\n`);

  expect(await suspensions()).toMatchObject([{ why: expect.stringContaining('(since deleted): "Not after all"') }]);
});
