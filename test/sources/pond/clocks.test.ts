import { expect, test } from 'vitest';
import { aPond, POND_TASKS, pondTask, pondText } from '../../support/pond-files.ts';
import { clockIn, inZone, MINUTE, saveAt, ZONE_CASES } from '../../support/time-zones.ts';

test.each(ZONE_CASES)('the owner in %s, a time as text from %s, at %i', async (owner, zone, now) => {
  inZone(owner);
  const stalledAfter = async (minutes) => {
    const savedMs = now - minutes * MINUTE;
    const task = pondTask('a', { status: 'claimed', claimedByAgentId: 'coder', updatedAtMs: clockIn(zone, savedMs) });
    const scratch = aPond();
    saveAt(scratch, POND_TASKS, pondText([task]), savedMs);
    return (await scratch.open({ now: () => now })).snapshot.inbox.length > 0;
  };
  expect([await stalledAfter(5), await stalledAfter(70)]).toEqual([false, true]);
});

const hourAgo = { now: () => Date.now() - 60 * MINUTE };
const factsOf = async (scratch) => (await scratch.open()).snapshot.tasks[1].facts;

test("a retry's hint survives a claim that is made with the clock set back", async () => {
  const scratch = aPond();
  await scratch.act('retry', 'claimed', { note: 'Use staging' });
  await scratch.act('claim', 'claimed', { agent: 'tester' }, hourAgo);
  expect(await factsOf(scratch)).toEqual([{ label: 'Hint', value: 'Use staging' }]);
});

test('a hint goes with the undo of a retry that was made with the clock set back', async () => {
  const scratch = aPond();
  await scratch.act('retry', 'claimed', { note: 'Use staging' }, hourAgo);
  await scratch.json('undo', '--yes');
  expect(await factsOf(scratch)).toEqual([]);
});
