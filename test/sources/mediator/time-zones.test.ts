import { describe, expect, test } from 'vitest';
import { LOG, mediatorFiles } from '../../support/mediator-files.ts';
import { aScratch } from '../../support/scratch.ts';
import { clockIn, inZone, MINUTE, saveAt, ZONE_CASES } from '../../support/time-zones.ts';

const CANDIDATE = '.agent-team/candidate.md';

describe.each(ZONE_CASES)('the owner in %s, the scheduler in %s, at %i', (owner, scheduler, now) => {
  const STAMPS = {
    local: (ms) => `# ${clockIn(scheduler, ms)}\n`,
    utc: (ms) => `# ${new Date(ms).toISOString()}\n`,
    no: () => '',
  };

  /** `events` are the log's lines, each with its age in minutes. The result was made 20 minutes ago. */
  async function inboxWith(stamp, events) {
    inZone(owner);
    const scratch = aScratch(mediatorFiles({}));
    saveAt(scratch, CANDIDATE, `${STAMPS[stamp](now - 20 * MINUTE)}quality: passed\n`, now - 20 * MINUTE);
    const lines = events.map(([age, event]) => `- ${clockIn(scheduler, now - age * MINUTE).slice(0, -3)} ${event}\n`);
    saveAt(scratch, LOG, lines.join(''), now - events.at(-1)[0] * MINUTE + 20_000);
    return (await scratch.open({ now: () => now })).snapshot.inbox;
  }

  test.each(Object.keys(STAMPS))('a result with %s stamp is settled by a later accept', async (stamp) => {
    expect(await inboxWith(stamp, [[5, 'accept']])).toEqual([]);
  });

  test.each(Object.keys(STAMPS))("a result with %s stamp is not settled by an earlier run's", async (stamp) => {
    const waiting = [{ kind: 'review', since: new Date(now - 20 * MINUTE).toISOString() }];
    const accept = [45, 'accept'];
    expect(await inboxWith(stamp, [accept])).toMatchObject(waiting);
    expect(await inboxWith(stamp, [accept, [5, 'status shown']])).toMatchObject(waiting);
  });
});

test('with the clock set back between a result and its accept, the order of the log decides', async () => {
  const scratch = aScratch(mediatorFiles({}));
  saveAt(scratch, CANDIDATE, '# 2026-01-05 10:00:00\nquality: passed\n', new Date(2026, 0, 5, 10).getTime());
  const log = '- 2026-01-05 10:00 merger quality=passed\n- 2026-01-05 09:23 accept\n';
  saveAt(scratch, LOG, log, new Date(2026, 0, 5, 9, 23).getTime());
  expect((await scratch.open()).snapshot.inbox).toEqual([]);
});
