/** What people do on the forge's own pages: write reviews by hand, answer, merge, and delete things. */
import { expect, test } from 'vitest';
import { eventually } from '../support/scratch.ts';
import { aGitea, LOGINS } from './server.ts';
import { aShop, nextSecond } from './shop.ts';
import { aTrain } from './train.ts';

const gitea = aGitea();
const kindsIn = async (shop) => (await shop.inbox()).map(({ kind }) => kind);

test('a review by hand lets a train pass only if it plainly approves', async () => {
  const shop = await aShop(gitea);
  const [pull] = await shop.pulls('a', [{ 'one.txt': '1\n' }]);
  const { sha } = (await shop.api('b', 'GET', `/pulls/${pull}`)).head;
  const review = (words) =>
    shop.say('b', pull, `Status: review-approved | Team: Team B | PR #${pull} @ ${sha.slice(0, 7)}\n${words}`);

  await review('结论：不通过，需要修改。');
  expect(await shop.a.isRefused('train', pull)).toContain(`Team B asked for changes to #${pull}`);
  await review('It crashes on an empty cart');
  expect(await shop.a.isRefused('train', pull)).toContain('cannot be read, so it approves nothing');
  expect(await shop.inbox()).toMatchObject([{ why: expect.stringMatching(/cannot be read.*empty cart/) }]);
  const comment = ['comment', pull, '--status', 'review-approved'];
  expect(await shop.b.isRefused(...comment, 'It crashes')).toContain('no verdict that can be read');
  expect(await shop.b.isRefused('review', pull, '--findings', 'Changes requested: it crashes')).toContain('--changes');
  expect((await shop.b.loop(...comment, 'Changes requested: it crashes')).summary).toBe(
    `Asked for changes to #${pull}`,
  );
  await review('Verdict: 通过');
  expect((await shop.a.loop('train', pull)).pulls).toEqual([pull]);
});

test('"confirm" posts only what the owner chooses, and the other team gains nothing', async () => {
  const shop = await aShop(gitea);
  const { owner, a, b } = shop;
  const [pull] = await shop.reviewed({ 'one.txt': '1\n' });
  for (const team of [a, b]) await team.loop('train', pull, '--name', 't');
  await shop.say('owner', 1, `Owner: Team A can merge #${pull} until 6pm`);
  const said = await shop.comments(1);
  const choices = { '--team': 'a', '--prs': pull, '--actions': 'merge', '--until': '2099-01-01T18:00:00Z' };
  const all = [...Object.entries(choices).flat(), '--yes'];

  for (const left of Object.keys(choices)) {
    const given = Object.entries(choices).filter(([flag]) => flag !== left);
    const { code, stderr } = await owner.run('loop', 'confirm', '--yes', ...given.flat().map(String));
    expect([code, stderr]).toEqual([2, expect.stringContaining(left)]);
  }
  expect(await owner.fails(2, 'confirm', ...all.slice(0, -1))).toMatch(/Let Team A merge #2 until 2099.*until 6pm/s);
  owner.env.CLAUDECODE = '1';
  for (const command of [
    ['confirm', ...all],
    ['decide', pull, 'merge this'],
    ['merge', 't', '--yes'],
  ])
    expect(await owner.isRefused(...command, '--as', 'owner')).toContain('An agent never does this');
  delete owner.env.CLAUDECODE;
  expect(await shop.comments(1)).toEqual(said);

  await owner.loop('confirm', ...all);
  expect(await shop.comments(1)).toEqual([
    ...said,
    `olive: Owner: Team A may merge PR ${pull} until 2099-01-01T18:00:00Z`,
  ]);
  expect(await kindsIn(shop)).not.toContain('unclear');
  expect(await b.isRefused('merge', 't', '--yes')).toContain('is for Team A');
  await a.loop('merge', 't', '--yes');
  expect(await a.isRefused('deploy', '--yes')).toContain('does not allow a deploy');
});

test('a freeze that the owner asked for and ended in words leaves no item, and the grant stands', async () => {
  const shop = await aTrain(gitea);
  await shop.say('owner', 1, 'Owner: freeze for the sale');
  expect((await shop.inbox()).map(({ options }) => options[0])).toContain('freeze');
  await shop.owner.loop('freeze');
  await shop.say('owner', 1, 'Owner: the freeze is over');
  expect(await shop.whyNot()).toContain('There is a freeze');
  await shop.owner.loop('unfreeze');
  expect(await shop.inbox()).toEqual([]);
  await shop.merges();
});

test("one action clears a question that was answered on the forge's page, and one the labels after its merge button", async () => {
  const shop = await aShop(gitea);
  const { owner, a } = shop;
  const issue = await shop.issue('Round prices', 'ready');
  await a.loop('claim', issue, '--plan', 'Round');
  await a.loop(
    'comment',
    issue,
    '--status',
    'needs-owner',
    'Which way?',
    '--options',
    'Up or even',
    '--recommendation',
    'Up',
  );
  expect(await owner.isRefused('answered', issue)).toContain('No owner has written');
  await shop.say('owner', issue, 'Half up, please');
  expect(await shop.inbox()).toMatchObject([
    { options: { 0: 'answered' }, why: expect.stringContaining('Half up, please') },
  ]);
  await owner.loop('answered', issue);
  expect([await shop.inbox(), (await a.loop('next')).next.text]).toEqual([
    [],
    expect.stringContaining('Half up, please'),
  ]);

  const [pull] = await shop.pulls('a', [{ 'one.txt': '1\n' }], `Closes #${issue}`);
  await shop.b.loop('review', pull);
  expect(await owner.isRefused('tidy')).toContain('No closed item has a state label');
  await eventually(() => shop.api('owner', 'POST', `/pulls/${pull}/merge`, { Do: 'merge' }).catch(String)).toBeNull();
  await eventually(async () => (await shop.item(issue)).state).toBe('closed');
  expect((await shop.inbox()).find(({ kind }) => kind === 'labels')).toMatchObject({
    title: expect.stringContaining(`#${issue}, #${pull}`),
    options: { 0: 'tidy' },
  });
  await owner.loop('tidy');
  expect([await shop.labels(issue), await shop.labels(pull), await kindsIn(shop)]).toEqual([
    ['team:a'],
    [],
    ['deploy'],
  ]);
});

test('the loop goes on after a comment, an issue, a pull request, a label, a branch and a user are deleted', async () => {
  const shop = await aTrain(gitea);
  const { api, a, b, numbers } = shop;
  const [stale, branchless, doomed] = await shop.pulls('b', [{ 'x.txt': 'x' }, { 'y.txt': 'y' }, { 'z.txt': 'z' }]);
  const [issue, claimed] = [await shop.issue('Round prices', 'ready'), await shop.issue('A duplicate', 'ready')];
  await a.loop('claim', claimed, '--plan', 'Go');
  await api('owner', 'PUT', `/collaborators/${LOGINS.stranger}`, { permission: 'write' });
  await api('stranger', 'POST', `/pulls/${stale}/reviews`, { event: 'REQUEST_CHANGES', body: 'No' });
  await api('stranger', 'POST', `/issues/${stale}/labels`, { labels: ['severity:low'] });
  await api('b', 'POST', `/pulls/${numbers[0]}/requested_reviewers`, { reviewers: [LOGINS.stranger] });
  const mention = await shop.say('b', stale, `See #${numbers[0]}, #${issue} and #1`);
  expect((await a.loop('next')).suggestions.flatMap(({ items }) => items)).toEqual(
    expect.arrayContaining([claimed, doomed]),
  );

  await api('b', 'DELETE', `/issues/comments/${mention.id}`);
  for (const number of [claimed, doomed]) await api('owner', 'DELETE', `/issues/${number}`);
  await api('owner', 'DELETE', `/labels/${(await shop.item(stale)).labels[0].id}`);
  await api('b', 'DELETE', `/branches/${(await api('b', 'GET', `/pulls/${branchless}`)).head.ref}`);
  await gitea.api('site', 'DELETE', `/admin/users/${LOGINS.stranger}?purge=true`);

  expect(await api('owner', 'GET', `/issues/${numbers[0]}/timeline`)).toContain(null);
  const left = (await a.loop('next')).suggestions.flatMap(({ items }) => items);
  expect(left.filter((number) => number === claimed || number === doomed)).toEqual([]);
  for (const member of [shop.owner, b]) expect((await member.json('status')).problems).toEqual([]);
  expect(await kindsIn(shop)).not.toContain('unreadable');
  await a.loop('claim', issue, '--plan', 'Go');
  await shop.merges();
});

test('deleting the freeze label from the repository brings no grant back', async () => {
  const shop = await aTrain(gitea);
  const issue = await shop.issue('Checkout is down', 'freeze');
  expect(await shop.whyNot()).toContain('There is a freeze');
  await shop.api('b', 'DELETE', `/labels/${(await shop.item(issue)).labels[0].id}`);
  expect(await shop.whyNot()).toContain('Ended the freeze without the owner');
  await nextSecond();
  await shop.grant(shop.numbers);
  await shop.merges();
});

test("setup writes its flags into the original's config, and a transferred repository is named", async () => {
  const shop = await aShop(gitea, { setUp: false });
  const { owner } = shop;
  const original = `# Ours\nteams:\n  a: Red\n  b: Blue\nrepository: ${shop.repository}\ngate_command: make # slow\n\n# Risky\nrisk_paths:\n  - db/**\n`;
  owner.write('.team-loop.yml', original);
  expect((await owner.loop('setup', '--forge', 'gitea', '--gate', 'sh gate.sh')).summary).toContain(
    'Changed .team-loop.yml',
  );
  expect(owner.read('.team-loop.yml')).toBe(
    `${original.replace('make # slow', '"sh gate.sh"')}forge:\n  kind: "gitea"\n  url: "${gitea.url}"\n`,
  );
  expect((await owner.loop('setup', '--forge', 'gitea')).summary).toBe('The loop is already set up');

  await gitea.api('site', 'POST', `/repos/${shop.repository}/transfer`, { new_owner: LOGINS.b });
  const moved = shop.repository.replace(LOGINS.owner, LOGINS.b);
  expect(await owner.fails(1, 'freeze')).toContain("Check the repository's name");
  await gitea.api('site', 'PUT', `/repos/${moved}/collaborators/${LOGINS.owner}`, { permission: 'write' });
  expect(await owner.fails(1, 'freeze')).toContain(`has moved to ${moved}`);
  await owner.loop('setup', '--repository', moved);
  expect((await owner.json('status')).problems).toEqual([]);
});
