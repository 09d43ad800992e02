import { expect, onTestFinished, test, vi } from 'vitest';
import { RefreshTimer } from '../../src/swarm/read/watch-swarm.ts';
import { BetweenKeys } from '../../src/ui/terminal/between-keys.ts';
import { chatFiles, lockOf } from '../support/chat-files.ts';
import { aScratch } from '../support/scratch.ts';

/** Gives what counts the beats and chores of some more minutes, by a clock that the test moves. */
async function aTimer(files, watcher = { needsPolling: false }) {
  const swarm = await aScratch(files).open();
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  let counts = {};
  const timer = new RefreshTimer(swarm, watcher, (due) => {
    for (const [chore, isDue] of Object.entries({ beat: true, ...due })) counts[chore] += Number(isDue);
    if (due.age) timer.quietly(() => swarm.changed());
  });
  onTestFinished(() => {
    timer.stop();
    vi.useRealTimers();
  });
  const during = (minutes) => {
    counts = { beat: 0, discover: 0, age: 0, sweep: 0 };
    vi.advanceTimersByTime(minutes * 60_000);
    return counts;
  };
  during(1);
  return { swarm, during };
}

test('a calm swarm is read once a minute, and a change quickens the pace', async () => {
  const { swarm, during } = await aTimer(chatFiles());
  expect(during(5)).toEqual({ beat: 60, discover: 60, age: 5, sweep: 1 });
  swarm.changed();
  expect(during(0.25).beat).toBe(11);
});

test('a lock that will go stale keeps the quick pace, and so does a folder that must be polled', async () => {
  expect((await aTimer({ ...chatFiles(), [lockOf('nova')]: '' })).during(1)).toMatchObject({ beat: 60, age: 4 });
  vi.useRealTimers();
  expect((await aTimer(chatFiles(), { needsPolling: true })).during(1).beat).toBe(60);
});

test("a reading that falls due during a run of keys comes after the next key's frame, or when the run ends", () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setImmediate', 'performance'] });
  onTestFinished(() => vi.useRealTimers());
  const betweenKeys = new BetweenKeys();
  const events = [];
  const read = () => betweenKeys.schedule(() => events.push('reading'));
  const press = () => {
    setImmediate(() => events.push('frame'));
    betweenKeys.keyWasHandled();
    vi.advanceTimersByTime(100);
  };

  read();
  press();
  read();
  expect(events).toEqual(['reading', 'frame']);
  press();
  expect(events).toEqual(['reading', 'frame', 'frame', 'reading']);
  read();
  vi.advanceTimersByTime(1000);
  expect(events.slice(4)).toEqual(['reading']);
});
