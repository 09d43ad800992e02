/** Checks, branch protection, and trains that the owner merges from another clone. */
import { expect, test } from 'vitest';
import { inTerminal } from '../support/dashboard.ts';
import { BIN } from '../support/scratch.ts';
import { aGitea } from './server.ts';
import { aShop } from './shop.ts';
import { aTrain } from './train.ts';

const gitea = aGitea();
const protect = (shop, rules) => shop.api('owner', 'POST', '/branch_protections', { rule_name: 'ma*', ...rules });
const mergedOf = (shop) => Promise.all(shop.numbers.map(shop.isMerged));

test("red checks stop a team; the owner is shown them, merges the team's train from another clone, and deploys", async () => {
  const shop = await aTrain(gitea);
  const { owner, train } = shop;
  const [one, two] = shop.numbers;
  await shop.check(two, 'pending');
  expect(await shop.whyNot()).toContain(`The checks of #${two} are still running (ci)`);
  await shop.check(two, 'failure');
  expect(await shop.whyNot()).toContain(`The checks of #${two} failed (ci)`);
  const item = (await shop.inbox()).find(({ subject }) => subject === `${two}`);
  expect([item.why, item.options[0]]).toEqual([expect.stringContaining('failed (ci)'), 'decide']);

  const tooLate = inTerminal(owner, process.execPath, [BIN, 'loop', 'merge', train]);
  await tooLate.shows('Go ahead?', 'FAILED (ci)', `/pulls/${two}`, '1 file +1 -0: two.txt', 'Team B approved');
  await shop.check(one, 'failure');
  await tooLate.press('y', 'Enter');
  expect([(await tooLate.ended).exitCode, await mergedOf(shop)]).toEqual([3, [false, false]]);

  const screen = inTerminal(owner, process.execPath, [BIN, 'loop', 'merge', train]);
  await screen.shows('Go ahead?');
  await screen.press('y', 'Enter');
  expect([(await screen.ended).exitCode, await mergedOf(shop)]).toEqual([0, [true, true]]);
  expect([shop.runs('gate').length, await owner.leftovers()]).toEqual([1, []]);

  const deploy = inTerminal(owner, process.execPath, [BIN, 'loop', 'deploy']);
  await deploy.shows('Go ahead?', `/pulls/${one}`, 'one.txt');
  await deploy.press('y', 'Enter');
  expect((await deploy.ended).exitCode).toBe(0);
  expect((await shop.comments(1)).at(-1)).toContain(`passed in Team A's ${train}`);
});

test("the owner reads a pull request's diff, and an issue has none", async () => {
  const shop = await aShop(gitea);
  const [pull] = await shop.pulls('a', [{ 'prices.txt': 'apple 2\n' }]);
  expect((await shop.owner.json('diff', `${pull}`, '--read-only')).text).toContain('-apple 1\n+apple 2\n');
  expect((await shop.owner.run('diff', `${await shop.issue('No code')}`)).code).toBe(3);
});

test("the original's tested-green comment is read, and its train merges only if the tree is the tested one", async () => {
  const shop = await aShop(gitea);
  const { owner, a } = shop;
  const [pull] = await shop.reviewed({ 'one.txt': '1\n' });
  const tree = await a.git('rev-parse', `${(await shop.api('a', 'GET', `/pulls/${pull}`)).head.sha}^{tree}`);
  const green = (name, hash) =>
    shop.say('a', 1, `Status: tested-green | Team: Team A | train ${name} tree ${hash}\nGate: make test passed.`);

  await green('wrong', 'abcdef0');
  expect(await owner.isRefused('merge', 'wrong', '--yes')).toContain('and Team A tested abcdef0');
  await green('2026-05-01-1', tree.slice(0, 7));
  expect((await shop.inbox())[0].why).toContain(`Team A's 2026-05-01-1 (#${pull}) passed the gate`);
  await owner.loop('merge', '2026-05-01-1', '--yes');
  expect(await shop.isMerged(pull)).toBe(true);
});

test('where the branch needs up-to-date heads, a train of two does not start, and one of one merges', async () => {
  const shop = await aTrain(gitea);
  const { owner, a, train } = shop;
  await protect(shop, { block_on_outdated_branch: true });

  expect(await shop.whyNot()).toContain('this token cannot read whether it needs up-to-date heads');
  expect((await shop.inbox())[0].why).toContain('Its merge was stopped');
  expect(await owner.isRefused('merge', train, '--yes')).toContain('main needs up-to-date heads');
  await shop.grant(shop.numbers);
  expect(await shop.whyNot()).toContain('main needs up-to-date heads');
  expect((await owner.run('doctor')).stdout).toContain('only trains of one can merge');

  const alone = async (pull) => (await a.loop('train', pull)).train;
  await a.loop('merge', await alone(shop.numbers[0]), '--yes');
  expect(await a.isRefused('merge', await alone(shop.numbers[1]), '--yes')).toContain('this one is behind it');
  expect(await mergedOf(shop)).toEqual([true, false]);
});

test("a train does not start with a pull request that has an open dependency, or a refused one's commits", async () => {
  const shop = await aTrain(gitea);
  const { a } = shop;
  const [one, two] = shop.numbers;
  const issue = await shop.issue('Get the tax rates');
  const [owner, repo] = shop.repository.split('/');
  await shop.api('owner', 'POST', `/issues/${two}/dependencies`, { owner, repo, index: issue });
  expect(await shop.whyNot()).toContain(`#${two} depends on #${issue}`);

  const [bad] = await shop.pulls('a', [{ 'bad.txt': 'bad\n' }]);
  await shop.api('owner', 'POST', `/pulls/${bad}/reviews`, { event: 'REQUEST_CHANGES', body: 'Do not merge this.' });
  expect((await shop.inbox()).map(({ kind }) => kind)).not.toContain('unclear');
  const [carrier, refused] = await Promise.all([one, bad].map((pull) => shop.api('a', 'GET', `/pulls/${pull}`)));
  await a.git('checkout', '-q', carrier.head.ref);
  await a.git('merge', '-q', '--no-edit', refused.head.ref);
  await shop.amend(one, { 'one.txt': 'more\n' });
  await shop.b.loop('review', one);
  await shop.grant([one]);
  expect(await a.isRefused('merge', (await a.loop('train', one)).train, '--yes')).toContain(
    `#${one} holds commits of #${bad}, to which the owner asked for changes`,
  );
});

test('required checks and approvals are read for every pull request before the first merges', async () => {
  const shop = await aTrain(gitea, { granted: false });
  const [one, two] = shop.numbers;
  await protect(shop, { required_approvals: 1, enable_status_check: true, status_check_contexts: ['ci/*'] });
  await shop.grant(shop.numbers);
  const satisfy = async (pull) => {
    await shop.check(pull, 'success', 'ci/build');
    await shop.api('b', 'POST', `/pulls/${pull}/reviews`, { event: 'APPROVED' });
  };

  await satisfy(one);
  expect(await shop.whyNot()).toMatch(
    new RegExp(`whole\\. #${two} has 0 of the 1 approval.*required checks \\(ci/\\*\\)`),
  );
  await satisfy(two);
  await shop.merges();
});
