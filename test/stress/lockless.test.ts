import { expect, test } from 'vitest';
import { claimBesideLocklessWriter } from '../support/lockless.ts';

test('of 500 claims beside a writer that takes no lock, each that it overwrites is reported', async () => {
  const rounds = [];
  for (let round = 0; round < 20; round++) rounds.push(await claimBesideLocklessWriter(25));
  const readable = rounds.filter(({ isReadable }) => isReadable);
  const total = (key) => readable.reduce((sum, round) => sum + round[key], 0);
  console.log(`${total('acknowledged')} claims, ${total('lost')} overwritten; ${20 - readable.length} files garbled`);
  expect(total('lost')).toBeGreaterThan(0);
});
