import { describe, expect, test } from 'vitest';
import { eventually } from '../support/scratch.ts';
import { aGitea } from './server.ts';
import { aShop } from './shop.ts';
import { aTrain } from './train.ts';

const gitea = aGitea();

describe('nothing merges, and the message says why, when', () => {
  test('the base moved', async () => {
    const shop = await aTrain(gitea);
    await shop.pushToMain({ 'news.txt': 'new\n' });
    expect(await shop.whyNot()).toContain('is void: the base moved');
  });

  test('a head moved', async () => {
    const shop = await aTrain(gitea);
    await shop.amend(shop.numbers[1], { 'two.txt': 'changed\n' });
    expect(await shop.whyNot()).toContain(`the head of #${shop.numbers[1]} moved`);
    expect(await shop.a.isRefused('train', ...shop.numbers)).toMatch(/was reviewed at \w+, but its head has moved/);
    expect((await shop.b.loop('next')).next).toMatchObject({ kind: 'review', items: [shop.numbers[1]] });
  });

  test('a head moves in the moment between the last check and the merge', async () => {
    const shop = await aTrain(gitea, { relayed: true });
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
    expect((await shop.owner.json('inbox', 'list')).find(({ subject }) => subject === '3').why).toMatch(reason);
    expect((await shop.b.loop('next')).next).toMatchObject({ kind: 'train', items: [pulls[0]] });
  });

  test('the labels cannot be read', async () => {
    const shop = await aTrain(gitea, { relayed: true });
    for (const fault of [500, 403, 'drop', 200]) {
      const mend = shop.relay.on(/^GET .*\/issues\?state=/, fault);
      expect(await shop.whyNot()).toContain('The labels cannot be read, which counts as a freeze');
      mend();
    }
    await shop.merges();
  });

  test('another train holds', async () => {
    const shop = await aTrain(gitea);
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
});

test('a freeze that comes half way stops the rest of the train', async () => {
  const shop = await aTrain(gitea, { relayed: true });
  shop.relay.on(/^POST .*\/merge/, () => shop.label(shop.coordination, 'freeze'), 1);

  expect(await shop.a.isRefused('merge', shop.train, '--yes')).toMatch(/There is a freeze.*Merged so far: #2\./);
  expect(await shop.isMerged(shop.numbers[1])).toBe(false);
  await shop.owner.loop('unfreeze');
  await shop.merges();
});

test('a tree that is not the tested one stops the train after that merge', async () => {
  const shop = await aTrain(gitea, { relayed: true });
  shop.relay.on(/^POST .*\/merge/, () => mergeAfterAPush(shop), 1);

  expect(await shop.a.isRefused('merge', shop.train, '--yes')).toMatch(/not the tested.*Merged so far: #2\./);
  expect(await shop.isMerged(shop.numbers[1])).toBe(false);
});

/** After a push, Gitea refuses merges for a time that depends on the machine. So the relay repeats this one itself. */
async function mergeAfterAPush({ api, pushToMain, isMerged, numbers: [pull] }) {
  await pushToMain({ 'news.txt': 'new\n' });
  await eventually(async () => {
    await api('a', 'POST', `/pulls/${pull}/merge`, { Do: 'merge' }).catch(() => {});
    return isMerged(pull);
  }).toBe(true);
  return 200;
}
