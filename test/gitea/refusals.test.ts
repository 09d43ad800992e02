import { describe, expect, test } from 'vitest';
import { inTerminal } from '../support/dashboard.ts';
import { BIN, eventually } from '../support/scratch.ts';
import { aGitea } from './server.ts';
import { aShop } from './shop.ts';

const gitea = aGitea();
const inAnHour = () => new Date(Date.now() + 3_600_000).toISOString().replace(/\.\d+/, '');

/** Team A has a train of two that passed. */
async function aTrain({ granted = true, relayed = false } = {}) {
  const shop = await aShop(gitea, { relayed });
  const pulls = await shop.reviewed({ 'one.txt': '1\n' }, { 'two.txt': '2\n' });
  const { train } = await shop.a.loop('train', ...pulls);
  if (granted) await shop.grant(pulls);
  return {
    ...shop,
    numbers: pulls,
    train,
    /** Tries to merge it, and gives the reason why nothing did. */
    async whyNot(...flags) {
      const tip = await shop.tip();
      const message = await shop.a.isRefused('merge', train, '--yes', ...flags);
      expect([await shop.tip(), ...(await Promise.all(pulls.map(shop.isMerged)))]).toEqual([tip, false, false]);
      for (const number of pulls) expect(await shop.labels(number)).not.toContain('train-running');
      return message;
    },
    /** Shows that the refusals before it had no other cause. */
    async merges() {
      await shop.a.loop('merge', train, '--yes');
      expect(await Promise.all(pulls.map(shop.isMerged))).toEqual([true, true]);
    },
  };
}

describe('nothing merges, and the message says why, when', () => {
  test('the base moved', async () => {
    const shop = await aTrain();
    await shop.pushToMain({ 'news.txt': 'new\n' });
    expect(await shop.whyNot()).toContain('is void: the base moved');
  });

  test('a head moved', async () => {
    const shop = await aTrain();
    await shop.amend(shop.numbers[1], { 'two.txt': 'changed\n' });
    expect(await shop.whyNot()).toContain(`the head of #${shop.numbers[1]} moved`);
    expect(await shop.a.isRefused('train', ...shop.numbers)).toMatch(/was reviewed at \w+, but its head has moved/);
  });

  test('a head moves in the moment between the last check and the merge', async () => {
    const shop = await aTrain({ relayed: true });
    shop.relay.on(/^POST .*\/merge/, () => shop.amend(shop.numbers[0], { 'one.txt': 'slipped in\n' }), 1);
    expect(await shop.whyNot()).toContain(`the head of #${shop.numbers[0]} moved`);
  });

  test('the base moves while the gate runs', async () => {
    const shop = await aShop(gitea);
    const [pull] = await shop.reviewed({ 'one.txt': '1\n' });
    const goOn = shop.stall('gate');
    const refusal = shop.a.isRefused('train', pull, '--name', 'late');
    await eventually(() => shop.runs('gate')).toHaveLength(1);
    await shop.pushToMain({ 'news.txt': 'new\n' });
    goOn();
    expect(await refusal).toContain('the base moved');
    expect(await shop.a.isRefused('merge', 'late', '--yes')).toContain('the base moved');
  });

  test.each([
    ['the gate failed', { broken: '' }, /is void: the gate failed with exit code 1/, 1],
    ['there is a conflict', { 'prices.txt': 'apple 3\n' }, /is void: #3 has a conflict with #2 .* in prices.txt/, 0],
  ])('%s', async (_name, files, reason, gateRuns) => {
    const shop = await aShop(gitea);
    const pulls = await shop.reviewed({ 'prices.txt': 'apple 2\n' }, files);
    await shop.grant(pulls);

    expect(await shop.a.isRefused('train', ...pulls, '--name', 'late')).toMatch(reason);

    expect(await shop.a.isRefused('merge', 'late', '--yes')).toMatch(reason);
    expect(await Promise.all(pulls.map(shop.isMerged))).toEqual([false, false]);
    expect(await Promise.all(pulls.map(shop.labels))).toEqual([['ready-for-owner'], ['ready-for-owner']]);
    expect([shop.runs('gate').length, await shop.a.leftovers()]).toEqual([gateRuns, []]);
  });

  test('a team relayed or wrote "Owner:", or edited what the owner wrote', async () => {
    const shop = await aTrain({ granted: false });
    const words = `Owner: Team A may merge PRs ${shop.numbers.join(' and ')} until ${inAnHour()}`;

    await shop.a.loop('comment', shop.numbers[0], '--status', 'mandate-recorded', words);
    expect(await shop.whyNot()).toContain("alpha relayed the owner's words");
    await shop.say('b', shop.coordination, words);
    expect(await shop.whyNot()).toContain('beta wrote "Owner:" on #1 but is not an owner');
    expect(await shop.whyNot('--as', 'owner')).toContain('No decision or live grant');

    const { id } = await shop.say('owner', shop.coordination, 'Owner: good morning');
    // Comments are stamped in whole seconds.
    await new Promise((done) => setTimeout(done, 2100));
    await shop.api('a', 'PATCH', `/issues/comments/${id}`, { body: words });
    expect(await shop.whyNot()).toContain('was edited');

    await shop.say('owner', shop.coordination, words);
    await shop.merges();
  });

  test('the grant expired, names other pull requests, another team or another action, or was revoked', async () => {
    const shop = await aTrain({ granted: false });
    const [one, two] = shop.numbers;
    const grant = (words) => shop.say('owner', shop.coordination, `Owner: ${words}`);

    await grant(`Team A may merge PRs ${one} and ${two} until 2020-05-01T18:00:00Z`);
    expect(await shop.whyNot()).toContain('expired at 2020-05-01T18:00:00Z');
    await grant(`Team A may merge PRs ${one} and 99 until ${inAnHour()}`);
    expect(await shop.whyNot()).toMatch(
      new RegExp(`merge of #${two}\\..*names other pull requests \\(#${one}, #99\\)`),
    );
    await grant(`Team B may merge PR ${two} until ${inAnHour()}`);
    expect(await shop.whyNot()).toContain('is for Team B');
    await shop.grant([two], 'deploy');
    expect(await shop.whyNot()).toContain('does not allow a merge');
    await shop.grant([two]);
    await shop.owner.loop('revoke', two);
    expect(await shop.whyNot()).toContain('was taken back');

    await shop.grant([two]);
    await shop.merges();
  });

  test('there is a freeze or a pause', async () => {
    const shop = await aTrain();
    const { owner, a, numbers } = shop;
    const issue = await shop.issue('Checkout is down', 'ready', 'freeze');
    expect(await shop.whyNot()).toContain(`There is a freeze: #${issue}`);
    await owner.loop('unfreeze');
    await owner.loop('freeze', '--reason', 'Sale');
    expect(await shop.whyNot()).toContain('There is a freeze: #1');
    await owner.loop('unfreeze');

    await owner.loop('pause');
    expect(await shop.labels(shop.coordination)).toEqual(['freeze', 'paused']);
    expect(await shop.whyNot()).toContain('paused until the owner posts a restart list');
    expect(await a.isRefused('claim', issue, '--plan', 'Go')).toContain('paused');
    expect(await a.isRefused('train', ...numbers)).toContain('paused');
    await shop.say('a', shop.coordination, `Owner: restart list: ${numbers.join(', ')}`);
    expect(await shop.whyNot()).toContain('paused until');
    await owner.loop('restart', numbers[0]);
    expect(await shop.whyNot()).toContain(`does not name #${numbers[1]}`);

    await owner.loop('restart', numbers[1]);
    await shop.merges();
    expect(await a.isRefused('claim', issue, '--plan', 'Go')).toContain(`does not name #${issue}`);
    await owner.loop('restart', '--all');
    await a.loop('claim', issue, '--plan', 'Go');
  });

  test('the labels cannot be read', async () => {
    const shop = await aTrain({ relayed: true });
    for (const fault of [500, 403, 'drop', 200]) {
      const mend = shop.relay.on(/^GET .*\/issues\?state=open/, fault);
      expect(await shop.whyNot()).toContain('The labels cannot be read, which counts as a freeze');
      mend();
    }
    await shop.merges();
  });

  test('another train holds', async () => {
    const shop = await aTrain();
    const [other] = await shop.reviewed({ 'three.txt': '3\n' });
    for (const [runs, member, reason] of [
      [2, shop.b, `Another train holds #${other}`],
      [3, shop.a, 'Another train holds this checkout'],
    ]) {
      const goOn = shop.stall('gate');
      const running = member.loop('train', other);
      await eventually(() => shop.runs('gate')).toHaveLength(runs);
      expect(await shop.whyNot()).toContain(reason);
      expect(await shop.labels(other)).toContain('train-running');
      goOn();
      await running;
    }
    await shop.merges();
  });

  test("a team posts from the owner's login, and nobody confirms at a terminal", async () => {
    const shop = await aTrain();
    await shop.say('owner', shop.numbers[0], 'Status: blocked | Team: Team A | PR\nWaiting on: nothing');
    expect(await shop.whyNot()).toContain('must be confirmed at a terminal');
    expect((await shop.owner.run('doctor')).stdout).toContain('authorship proves nothing');

    const screen = inTerminal(shop.a, process.execPath, [BIN, 'loop', 'merge', shop.train]);
    await screen.shows('Go ahead?');
    await screen.press('y', 'Enter');
    expect((await screen.ended).exitCode).toBe(0);
    expect(await Promise.all(shop.numbers.map(shop.isMerged))).toEqual([true, true]);
  });
});

test('a freeze that comes half way stops the rest of the train', async () => {
  const shop = await aTrain({ relayed: true });
  shop.relay.on(/^POST .*\/merge/, () => shop.label(shop.coordination, 'freeze'), 1);

  expect(await shop.a.isRefused('merge', shop.train, '--yes')).toMatch(/There is a freeze.*Merged so far: #2\./);
  expect(await shop.isMerged(shop.numbers[1])).toBe(false);
  await shop.owner.loop('unfreeze');
  await shop.merges();
});

test('a tree that is not the tested one stops the train after that merge', async () => {
  const shop = await aTrain({ relayed: true });
  shop.relay.on(/^POST .*\/merge/, () => shop.pushToMain({ 'news.txt': 'new\n' }).then(() => settled(shop)), 1);

  expect(await shop.a.isRefused('merge', shop.train, '--yes')).toMatch(/not the tested.*Merged so far: #2\./);
  expect(await shop.isMerged(shop.numbers[1])).toBe(false);
});

/** After a push, Gitea takes a moment to find a pull request mergeable again. */
async function settled(shop) {
  await new Promise((done) => setTimeout(done, 3000));
  await eventually(async () => (await shop.api('a', 'GET', `/pulls/${shop.numbers[0]}`)).mergeable).toBe(true);
}
