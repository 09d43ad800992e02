import { appendFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { keepLooking } from '../../../src/sources/agents/finding/keep-looking.ts';
import { aScratch, eventually } from '../../support/scratch.ts';

/** Working agents, each with a transcript that counts how often it is read. They share one folder. */
function aWatch() {
  const scratch = aScratch({ 'sessions/one.jsonl': '', 'sessions/two.jsonl': '' });
  const reads = { one: 0, two: 0 };
  const fileOf = (name) => ({
    path: scratch.path(`sessions/${name}.jsonl`),
    conversation: { isMidTurn: false },
    update: () => reads[name]++ < 0,
  });
  let wake: () => void;
  let looks = 0;
  const start = (cue) => {
    wake = cue;
  };
  const tracker = { agents: [], channels: [{ start }], transcripts: { filesOf: (name) => [fileOf(name)] } };
  onTestFinished(keepLooking(tracker, async () => void looks++, true).stop);
  return {
    reads,
    async follow(...names) {
      tracker.agents = names.map((identity) => ({ identity, reports: [], status: { state: 'working' } }));
      const before = looks;
      wake();
      await eventually(() => looks).toBeGreaterThan(before);
    },
    /** A file is read once as its watch begins, so only a second reading comes from a write. */
    async isWoken(name) {
      const before = reads[name];
      await eventually(() => {
        for (const each of ['one', 'two']) appendFileSync(fileOf(each).path, '{}\n');
        return reads[name];
      }).toBeGreaterThan(before + 1);
    },
  };
}

test('a write wakes the reader of a followed transcript, as agents come and go in its folder', async () => {
  const { follow, isWoken, reads } = aWatch();
  await follow('one');
  await isWoken('one');
  expect(reads.two).toBe(0);

  await follow('one', 'two');
  await isWoken('two');

  await follow();
  await follow('two');
  await isWoken('two');
});

test('the first agent that an action starts is followed before the poll of an empty swarm is due', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const tracker = { agents: [], channels: [] };
  let looks = 0;
  const looking = keepLooking(tracker, async () => void looks++, false);
  onTestFinished(looking.stop);
  await vi.advanceTimersByTimeAsync(2000);
  expect(looks).toBe(1);

  tracker.agents = [{ identity: 'new', reports: [], status: { state: 'working' } }];
  looking.followAgents();
  await vi.advanceTimersByTimeAsync(2000);
  expect(looks).toBe(2);
});
