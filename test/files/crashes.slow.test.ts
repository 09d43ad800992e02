import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cutShort } from '../support/crashes.ts';

/** From the middle of a run, where the agents' files change. `npm run stress` tries every call. */
const some = (count) => (numbers) => {
  const middle = numbers.slice(numbers.length * 0.3, numbers.length * 0.85);
  return fc.sample(fc.subarray(middle, { minLength: count, maxLength: count }), { seed: 7, numRuns: 1 })[0];
};

test.each([
  ['kill', 'Pond: a claim, which grows the file', 4],
  ['tear', 'Pond: a claim, which grows the file', 2],
  ['kill', 'mediator: a skip', 4],
  ['kill', 'mediator: a batch', 3],
  ['kill', 'mediator: a large batch', 2],
  ['kill', 'mediator: a batch that answers an escalation', 2],
  ['kill', 'BBS: an archive', 3],
  ['kill', 'chat: a turn', 4],
  ['ENOSPC', 'mediator: a new task', 3],
  ['EIO', 'Pond: a claim, which grows the file', 3],
])('%s during %s', async (how, name, count) => {
  expect(await cutShort(name, how, some(count))).toBe(count);
});
