import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openDashboard } from '../support/dashboard.ts';
import { aRepository } from '../support/git-repository.ts';
import { shopFiles, taskFile, taskPath } from '../support/mediator-files.ts';
import { aPond, POND_TASKS, pondFiles } from '../support/pond-files.ts';
import { aScratch, eventually } from '../support/scratch.ts';
import { aMachine } from '../support/sshd.ts';
import { swarmFiles } from '../support/swarm-files.ts';
import { aTmux } from '../support/tmux.ts';

test.each([
  [80, 24],
  [160, 48],
])('in tmux at %ix%i, five panes follow the files and a key decides', async (columns, rows) => {
  const scratch = aScratch(swarmFiles());
  const pane = aTmux(scratch, { columns, rows }).open('swarmtop');
  await pane.shows(/1 Inbox 3[\s\S]*2 Tasks[\s\S]*3 Agents[\s\S]*4 BBS.*5 Chat/);

  scratch.write('next', taskFile('06-docs', { title: '❤️👩‍💻🫠 文档', status: 'failed' }));
  renameSync(scratch.path('next'), scratch.path(taskPath('06-docs')));
  await pane.shows(/^│ ! failed .*文档.*│$/m);
  pane.press('x');
  await pane.shows('Skip 02-payment-api');
  pane.press('Enter');

  await pane.shows('04-checkout-page is ready');
});

test("a script's prompt is an inbox item with the pane's tail, and is answered from the dashboard", async () => {
  const scratch = aScratch(shopFiles());
  const tmux = aTmux(scratch, { columns: 160, rows: 48 });
  const script = `echo 'Removing build/'; printf 'Do you want to proceed? [y/N] '; read a; echo "got $a"; cat`;
  const agent = tmux.open(script, { agent: 'frontend' });
  const dashboard = tmux.open('swarmtop');
  await dashboard.shows(/asking .*frontend/);

  dashboard.type('/status:prompt\r');
  // Two lines that arrive in one read are a paste, which is ignored. So the second waits for the first to take effect.
  await dashboard.hides('! failed');
  await dashboard.shows('Removing build/');
  // A key is refused just after the selected item has changed, unless the cursor has moved since.
  dashboard.press('Up', 'y');
  await dashboard.shows('Allow once: frontend');
  dashboard.press('Enter');

  await agent.shows('got y');
});

test.each([
  ['a team lists', shopFiles(), 'backend'],
  ['has left the roster', pondFiles({ agents: ['main', 'coder'] }), 'tester'],
])("a failed task's Screen tab shows the pane of an agent that %s", async (_, files, agent) => {
  const tmux = aTmux(aRepository(files), { columns: 160, rows: 48 });
  tmux.open("echo 'The port is taken'; cat", { agent });
  const dashboard = tmux.open('swarmtop');
  await dashboard.shows(/>! failed/);
  await dashboard.shows(/Report +(Diff +)?(Turns +)?Screen +History/);

  dashboard.press('[');
  await dashboard.shows('] report');
  dashboard.press('[');

  await dashboard.shows('The port is taken');
});

test('one dashboard shows a local swarm and two over SSH, retries a remote task, and recovers from a cut link', async () => {
  const local = aPond({ tasks: [] });
  const north = await aMachine(local, 'north', shopFiles());
  const south = await aMachine(local, 'south', pondFiles());
  const screen = await openDashboard(local, { args: ['--dir', '.', '--host', north.host, '--host', south.host] });
  await screen.shows(/north +Build the payment API/, /south +Task failed/);
  local.write(POND_TASKS, pondFiles()[POND_TASKS]);
  await screen.shows('3 need you');

  // The new item may have taken the cursor. Action keys are then refused for a moment, unless the owner moves it.
  await screen.press('2', '1', '/', ...'source:north', 'Enter', 'r');
  await screen.shows('Retry 02-payment-api on north');
  await screen.press('Enter');
  await eventually(() => north.scratch.read(taskPath('02-payment-api'))).toContain('status: pending');
  await screen.shows('Not delivered');
  await screen.press('Esc');

  north.cut();
  await screen.shows(/~ mediator@north, as of/, /north +06/);
  north.scratch.write(taskPath('06-docs'), taskFile('06-docs', { title: 'Meanwhile', status: 'failed' }));
  north.mend();
  await screen.shows(/north +Meanwhile/);
  await screen.hides('as of');
});

test("comments on the lines of an agent's work reach it over SSH, and one with no line is refused", async () => {
  const local = aScratch();
  const box = await aMachine(local, 'box', shopFiles());
  const pane = aTmux(box.scratch, { columns: 200 }).open('exec cat', { agent: 'backend' });
  const review = (...comments) => local.run('--host', box.host, 'agent', 'review', 'backend', ...comments, '--yes');

  expect(await review('Round half up')).toMatchObject({ code: 2, stderr: expect.stringContaining('FILE:LINE: TEXT') });
  expect(await review('cart.js:12: Round half up', 'tax.js:3: Name it')).toMatchObject({ code: 0 });

  await pane.shows(/these comments: +cart.js:12: Round half up +tax.js:3: Name it/);
});

test('Ctrl-l tries a refused login again', async () => {
  const local = aScratch();
  const box = await aMachine(local, 'box', shopFiles());
  const authorized = join(box.scratch.base, 'user_key.pub');
  const key = box.scratch.read(authorized);
  box.scratch.write(authorized, '');
  const screen = await openDashboard(local, { args: ['--dir', '.', '--host', box.host] });
  await screen.shows('login was refused');
  box.scratch.write(authorized, key);

  await screen.press('\x0c');

  await screen.shows('Build the payment API');
});
