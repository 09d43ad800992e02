import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openDashboard } from '../support/dashboard.ts';
import { aScratch, eventually } from '../support/scratch.ts';

test("the demo's agents ask through real files, and act on the owner's decision", async () => {
  const scratch = aScratch();
  const screen = await openDashboard(scratch, { args: ['demo', '--keep', 'kept'] });
  await screen.shows('Do refunds', 'stalled', 'failed');
  await eventually(() => scratch.read('kept/.agent-team/log.md')).toContain('claim 05-cart-page');
  expect((await scratch.run('diff', '04-payment-api', '--dir', 'kept')).stdout).toContain(
    '+export async function charge',
  );
  await screen.press('/', ...'payment', 'Enter');
  await screen.shows(/Build the payment API/);

  await screen.press('w', 'Enter');

  await eventually(() => scratch.read('kept/.agent-team/tasks/04-payment-api.md')).toMatch(
    /owner: fullstack\n.*\nstatus: (in_progress|done)/,
  );
  await screen.press('q');
  expect(await screen.ended).toMatchObject({ exitCode: 0 });
  expect(scratch.has('kept/docs/bbs/lite-team-bbs.md')).toBe(true);
  expect(readdirSync(scratch.base).filter((name) => name.startsWith('swarmtop-demo'))).toEqual([]);
});

test("the demo's running agents ask, take the answer and finish, and none of the user's own shows", async () => {
  const scratch = aScratch();
  const own = { pid: process.pid, name: 'my-own-agent', cwd: scratch.path('kept'), status: 'waiting' };
  scratch.write(`../home/.claude/sessions/${process.pid}.json`, JSON.stringify(own));
  const screen = await openDashboard(scratch, { args: ['demo', '--keep', 'kept'] });
  await screen.shows('scripted', 'Run npm run migrate', 'The feed is valid', '4 projects');
  await screen.shows(/Add coupon codes.*⇄.* \d+k/, /VAT by country.*⇄/);
  expect(screen.text()).not.toContain('my-own-agent');

  // A key is refused just after a new request has taken the selected row, unless the cursor has moved since.
  await screen.press('/', ...'migrat', 'Enter', 'Up', 'y');
  await screen.shows('Allow once: Migrate staging');
  await screen.press('Enter');
  await screen.shows('Edit config/staging.yml');
  await screen.shows('Allowed Migrate staging');
  await screen.press('Up', 'n');
  await screen.shows('Deny: Migrate staging');
  await screen.press('Enter');
  await screen.shows('Staging is migrated');

  await screen.press('q');
  await screen.ended;
  expect(readdirSync(scratch.home).filter((name) => name !== '.cache')).toEqual(['.claude']);
});

test('the demo says that it needs a terminal', async () =>
  expect(await aScratch().run('demo')).toMatchObject({ code: 2, stderr: expect.stringContaining('needs a terminal') }));
