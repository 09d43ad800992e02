import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openDashboard } from '../support/dashboard.ts';
import { aScratch, eventually } from '../support/scratch.ts';
import { aTmux } from '../support/tmux.ts';

const panesOf = async (scratch, ...flags) =>
  Object.fromEntries((await scratch.json('status', ...flags)).agents.map(({ ref, pane }) => [ref, pane]));

test("init's tmux lines add to the user's status line once, and open the popup", async () => {
  const scratch = aScratch({ '../home/.tmux.conf': "set -g status-right 'my clock'\n" });
  await scratch.json('init', 'mediator', 'tmux', '--yes');
  const tmux = aTmux(scratch);
  for (const _ of ['once', 'again']) tmux.run('source-file', join(scratch.home, '.tmux.conf'));
  tmux.run('select-window', '-t', tmux.open('exec cat').id);
  const client = await tmux.attach({ columns: 140, rows: 40 });

  await client.shows(/my clock nothing needs you$/);
  client.press('M-s');
  await client.shows('Inbox');
});

test('agent link names the pane that it runs in, or another', async () => {
  const scratch = aScratch();
  await scratch.json('init', 'mediator', '--agents', 'backend');
  const tmux = aTmux(scratch);
  const [first, second] = [tmux.open('exec cat'), tmux.open('exec cat')];
  const asAgent = (...args) =>
    scratch.start(['agent', 'link', ...args], { env: { ...first.env, CLAUDECODE: '1' } }).ended;

  await scratch.json('agent', 'link', 'backend', '--pane', second.id, '--dry-run');
  expect((await asAgent('backend', '--pane', second.id)).code).toBe(3);
  expect(second.format('#{@swarmtop-agent}')).toBe('');

  expect((await asAgent('scheduler')).code).toBe(0);
  await scratch.json('agent', 'link', 'backend', '--pane', second.id);
  expect(await panesOf(scratch)).toEqual({ 'mediator:backend': second.id, 'mediator:scheduler': first.id });

  const { warnings } = await scratch.json('agent', 'link', 'bakend', '--pane', second.id);
  expect(warnings.join(' ')).toMatch(/was linked to backend.*No team lists bakend/);
});

test("a scheduler's link holds beside a second project", async () => {
  const scratch = aScratch({ '../blog/README.md': '' });
  for (const folder of [scratch.dir, join(scratch.base, 'blog')])
    await scratch.json('init', 'mediator', '--dir', folder);
  const pane = aTmux(scratch).open('exec cat');
  await scratch.json('agent', 'link', 'scheduler', '--pane', pane.id);
  expect(await panesOf(scratch, '--dir', scratch.base)).toEqual({ 'mediator-shop:scheduler': pane.id });
});

test('agent link refuses a pane that is missing or that two servers have, and a name that tmux would parse', async () => {
  const scratch = aScratch();
  for (const name of ['default', 'other']) aTmux(scratch, { name });
  for (const [args, words] of [
    [['backend'], 'not a tmux pane'],
    [['backend', '--pane', '%9'], 'no pane "%9"'],
    [['backend', '--pane', '%0'], 'Several tmux servers'],
    [['a;', '--pane', '%0'], 'cannot name an agent'],
  ]) {
    expect(await scratch.run('agent', 'link', ...args)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(words),
    });
  }
});

test('in the dashboard, the palette defines an agent and links a running one to it', async () => {
  const scratch = aScratch();
  await scratch.json('init', 'mediator', '--agents', 'backend');
  const pane = aTmux(scratch).open('exec cat', { agent: 'unnamed' });
  const screen = await openDashboard(scratch);
  await screen.shows('backend', 'unnamed');
  // Ctrl-u empties the filter first.
  const choose = (name) => screen.press('3', '/', '\x15', ...name, 'Enter');

  await choose('backend');
  await screen.choose('agent add');
  await screen.shows('Define a new agent');
  await screen.press(...'tester', 'Tab', ...'Tests it', 'Enter');
  await eventually(() => scratch.has('.claude/agents/tester.md')).toBe(true);
  expect(scratch.read('.claude/agents/tester.md')).toContain('description: Tests it');

  await screen.shows('Defined tester');
  await choose('unnamed');
  await screen.choose('agent link');
  await screen.shows('Say that the pane');
  await screen.press(...'tester', 'Enter');
  await eventually(() => panesOf(scratch)).toEqual({ 'mediator:backend': null, 'mediator:tester': pane.id });
});
