import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openDashboard } from '../support/dashboard.ts';
import { aScratch, eventually } from '../support/scratch.ts';

test("the demo's agents ask through real files, and act on the owner's decision", async () => {
  const scratch = aScratch();
  const screen = await openDashboard(scratch, { args: ['demo', '--keep', 'kept'] });
  await screen.shows('Do refunds', 'stalled', 'failed');
  await eventually(() => scratch.read('kept/.agent-team/log.md')).toContain('escalate');
  await screen.shows(/Build the payment API.* now /);

  await screen.press('w', 'Enter');

  await eventually(() => scratch.read('kept/.agent-team/tasks/04-payment-api.md')).toMatch(
    /owner: fullstack\n.*\nstatus: (in_progress|done)/,
  );
  await screen.press('q');
  expect(await screen.ended).toMatchObject({ exitCode: 0 });
  expect(scratch.has('kept/docs/bbs/lite-team-bbs.md')).toBe(true);
  expect(readdirSync(scratch.base).filter((name) => name.startsWith('swarmtop-demo'))).toEqual([]);
});

test('the demo says that it needs a terminal', async () =>
  expect(await aScratch().run('demo')).toMatchObject({ code: 2, stderr: expect.stringContaining('needs a terminal') }));
