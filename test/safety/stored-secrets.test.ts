/** What swarmtop keeps in its state folder about a request has the request's secrets masked. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { keepFollowUp } from '../../src/swarm/owner-state/follow-ups.ts';
import { Receipts } from '../../src/swarm/remote/receipts.ts';
import { Timeline } from '../../src/ui/state/timeline.ts';
import { shopFiles } from '../support/mediator-files.ts';
import { aScratch } from '../support/scratch.ts';

const COMMAND = `GH_TOKEN=ghp_${'a1B2'.repeat(9)} make release`;
const MASKED = 'GH_TOKEN=*** make release';

function expectMaskedIn(folder) {
  const stored = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'));
  expect(stored.join()).toContain(MASKED);
  expect(stored.join()).not.toContain('ghp_');
}

test("a follow-up's summary and reason", () => {
  const folder = join(aScratch().base, 'follow-ups');
  const about = { at: 1, place: 'agents', subject: null, agent: 'backend', standing: '', line: 'Not now' };

  keepFollowUp(folder, { ...about, summary: `A note on: Run ${COMMAND}`, note: `the agent now asks: Run ${COMMAND}` });

  expectMaskedIn(folder);
});

test('the receipt of an action that came over a link', () => {
  const folder = join(aScratch().base, 'receipts');

  new Receipts(folder).keep(
    'a1',
    [{ type: 'error', id: 'a1', code: 'refused', message: `It is now: ${COMMAND}` }],
    true,
  );

  expectMaskedIn(folder);
});

test('the saved timeline', async () => {
  const scratch = aScratch(shopFiles());
  const swarm = await scratch.open();
  const timeline = new Timeline(swarm);
  timeline.update(swarm.snapshot, Date.now());
  await scratch.json('task', 'add', COMMAND);

  timeline.update((await scratch.open()).snapshot, Date.now());
  timeline.save(Date.now());

  expectMaskedIn(join(swarm.context.stateFolder, 'timelines'));
});
