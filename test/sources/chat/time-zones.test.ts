import { describe, expect, test } from 'vitest';
import { CHAT, LOG, QUEUE } from '../../support/chat-files.ts';
import { aScratch } from '../../support/scratch.ts';
import { clockIn, inZone, MINUTE, saveAt, ZONE_CASES } from '../../support/time-zones.ts';

/** `turns` are `[name, zone, minutes ago]`, oldest first. The last three are the queue. */
function aChat(now, turns, { withLog = true } = {}) {
  const scratch = aScratch();
  const written = turns.map(([name, zone, age]) => [name, clockIn(zone, now - age * MINUTE)]);
  const savedMs = now - turns.at(-1)[2] * MINUTE + 5000;
  const queue = { queue: written.slice(-3).map(([name]) => name), last_write: Object.fromEntries(written) };
  saveAt(scratch, QUEUE, JSON.stringify(queue), savedMs);
  const entries = written.map(([name, time]) => `\n## ${time.slice(0, -3)} — ${name}\n\nHello.\n`);
  if (withLog) saveAt(scratch, LOG, entries.join(''), savedMs);
  return scratch;
}

const read = async (scratch, now) => (await scratch.open({ now: () => now })).snapshot;
const agesIn = ({ agents }, now) => agents.map(({ lastSeen }) => (now - Date.parse(lastSeen)) / MINUTE);

describe.each(ZONE_CASES)('the owner in %s, members in %s, at %i', (owner, zone, now) => {
  const turns = (...ages) => ['nova', 'atlas', 'iris'].map((name, at) => [name, zone, ages[at]]);

  test.each([true, false])('live members are not silent (with a log: %s)', async (withLog) => {
    inZone(owner);
    const snapshot = await read(aChat(now, turns(25, 15, 5), { withLog }), now);
    expect(agesIn(snapshot, now)).toEqual([25, 15, 5]);
    expect(snapshot.inbox).toEqual([]);
  });

  test('a chat that has stopped is noticed', async () => {
    inZone(owner);
    const { inbox } = await read(aChat(now, turns(100, 90, 80)), now);
    expect(inbox).toMatchObject([{ kind: 'silent', subject: 'nova' }]);
  });
});

const NOW = Date.UTC(2025, 6, 1, 12);

test("a turn holder that is alone in its zone is placed by the log's order", async () => {
  inZone('Europe/Berlin');
  const turns = [
    ['iris', 'Asia/Tokyo', 35],
    ['nova', 'America/Los_Angeles', 25],
    ['atlas', 'Europe/Berlin', 15],
    ['iris', 'Asia/Tokyo', 5],
  ];
  const snapshot = await read(aChat(NOW, turns), NOW);
  expect(agesIn(snapshot, NOW)).toEqual([25, 15, 5]);
  expect(snapshot.queues[0].entries.map(({ at }) => (NOW - Date.parse(at)) / MINUTE)).toEqual([35, 25, 15, 5]);
});

test('a pass two hours after a write is not taken for a write from another zone', async () => {
  inZone('UTC');
  const scratch = aChat(NOW, [
    ['nova', 'UTC', 120],
    ['atlas', 'UTC', 110],
    ['iris', 'UTC', 100],
  ]);
  const queue = { ...JSON.parse(scratch.read(QUEUE)), queue: ['atlas', 'iris', 'nova'] };
  saveAt(scratch, QUEUE, JSON.stringify(queue), NOW);
  expect(agesIn(await read(scratch, NOW), NOW)).toEqual([110, 100, 120]);
});

test('a heal ends when its member writes, even with the clock set back since', async () => {
  inZone('UTC');
  const turns = (age) => ['atlas', 'iris', 'nova'].map((name) => [name, 'UTC', age]);
  const heal = { name: 'nova', atMs: NOW + 600 * MINUTE, failure: 'no gateway' };
  const heals = JSON.stringify({ version: 1, heals: [{ ...heal, lastWrite: clockIn('UTC', NOW - 50 * MINUTE) }] });
  const inboxAfter = async (age) =>
    (await read(aChat(NOW, turns(age)).write(`${CHAT}/.swarmtop-heals.json`, heals), NOW)).inbox;
  expect(await inboxAfter(50)).toMatchObject([{ kind: 'down', subject: 'nova' }]);
  expect(await inboxAfter(1)).toEqual([]);
});
