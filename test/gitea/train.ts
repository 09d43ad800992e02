import { expect } from 'vitest';
import { aShop } from './shop.ts';

/** Team A has a train of two that passed. */
export async function aTrain(gitea, { granted = true, relayed = false } = {}) {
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
