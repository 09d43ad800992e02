import { expect, test } from 'vitest';
import { CHANGES, cutShort } from '../support/crashes.ts';

let kills = 0;

test.concurrent.each(Object.keys(CHANGES))(
  'SIGKILL before each call, and half way through each write: %s',
  async (name) => {
    const runs = (await cutShort(name, 'kill')) + (await cutShort(name, 'tear'));
    kills += runs;
  },
);

test('that was 500 kills or more', () => {
  console.log(`${kills} kills`);
  expect(kills).toBeGreaterThanOrEqual(500);
});
