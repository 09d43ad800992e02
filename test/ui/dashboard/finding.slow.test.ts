import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openDashboard } from '../../support/dashboard.ts';
import { mediatorFiles, shopFiles, taskFile, taskPath } from '../../support/mediator-files.ts';
import { aScratch, eventually } from '../../support/scratch.ts';
import { swarmFiles } from '../../support/swarm-files.ts';

test.each([
  ['checkout', 'Tasks 1 '],
  ['agent:frontend', 'Tasks 2 '],
  ['status:failed', 'Tasks 2 '],
  ['source:pond -status:done', 'Tasks 3 '],
])('the filter "%s" narrows the tasks, and Esc lifts it', async (query, title) => {
  const screen = await openDashboard(aScratch(swarmFiles()));
  await screen.press('/', ...query, 'Enter');
  await screen.shows(title, `/${query}`);
  await screen.press('Esc');
  await screen.shows('Tasks 10 ');
});

test('the palette finds an action from a few letters', async () => {
  const scratch = aScratch(shopFiles());
  const screen = await openDashboard(scratch);
  await screen.choose('tkover');
  await screen.shows('Take over 02-payment-api');
});

test('marked items are settled together, and those that do not fit are named', async () => {
  const scratch = aScratch(mediatorFiles({ a: { status: 'failed' }, b: { status: 'failed' }, c: { status: 'done' } }));
  const screen = await openDashboard(scratch);
  await screen.press('2', 'Space', 'Space', 'Space', 'r');
  await screen.shows('Retry 2 items', /Left out: c is done/);

  await screen.press('Enter');

  await screen.shows(/○ open +Task a/, /○ open +Task b/, 'Not delivered');
  await screen.press('2');
  await screen.shows('u undo');
  await screen.press('u');
  await screen.shows('Take back');
  await screen.press('Enter');
  await screen.shows(/✗ failed +Task a/, /✗ failed +Task b/);
});

test('after an undo that is refused, u offers the change before it', async () => {
  const scratch = aScratch(mediatorFiles({ a: { status: 'failed' }, b: { status: 'failed' } }));
  await scratch.json('task', 'skip', 'a');
  await scratch.json('task', 'retry', 'b');
  await scratch.json('task', 'claim', 'b', '--agent', 'backend', '--as', 'scheduler');
  const screen = await openDashboard(scratch);
  const undo = async (title) => {
    await screen.press('u');
    await screen.shows(title);
    await screen.press('Enter');
  };

  await undo('[Undo]');
  await screen.shows('Cannot undo');
  await undo('[Undo an earlier change]');

  await screen.shows('Undid "Skipped a');
  expect(scratch.read(taskPath('a'))).toContain('status: failed');
});

test('the keys page starts with what applies to the selection, and / searches the rest', async () => {
  const screen = await openDashboard(aScratch(swarmFiles()), { cols: 80, rows: 24 });
  await screen.press('?');
  await screen.shows(/On the selection.*\n│ w +swap/, /│ a +Take the inbox item's recommended/);
  await screen.press('/', ...'zoom');
  await screen.shows('Give the pane the whole screen');
});

test('a popup opens on the new item that the status line shows, though an old one ranks higher', async () => {
  const tasks = { old: { status: 'failed' }, held: { after: 'old' }, fresh: { status: 'failed' } };
  const scratch = aScratch(mediatorFiles(tasks)).age(taskPath('old'), 90);
  const screen = await openDashboard(scratch, { env: { SWARMTOP_POPUP: '1' } });
  await screen.shows(/│ ! failed +Task old.*\n│>! failed +Task fresh/);
  await eventually(() => screen.output).toContain('(2) swarmtop: failed: Task fresh');
});

test('the config can name the kind of desktop notice', async () => {
  const scratch = aScratch(mediatorFiles({ a: {} })).config({ alerts: { desktop: 'osc777' } });
  const screen = await openDashboard(scratch);
  await eventually(() => screen.output).toContain('\x1b]2;swarmtop\x07');
  scratch.write(taskPath('a'), taskFile('a', { status: 'failed', title: 'Broke' }));
  await eventually(() => screen.output).toContain('\x1b]777;notify;swarmtop;failed: Broke\x07');
});

test('u takes a decision back, beside what an agent has changed since', async () => {
  const scratch = aScratch(shopFiles());
  const path = taskPath('02-payment-api');
  const before = scratch.read(path);
  const screen = await openDashboard(scratch);
  await screen.press('x', 'Enter');
  await screen.shows('Not delivered');
  scratch.write(path, `${scratch.read(path)}An agent's note.\n`);

  await screen.press('u');
  await screen.shows('Take back');
  await screen.press('Enter');

  await screen.shows('1 needs you');
  expect(scratch.read(path)).toBe(`${before}An agent's note.\n`);
  await screen.choose('log');
  await screen.shows('[Log]', /user Skipped 02-payment-api/);
});

test('the graph shows what a skip would free', async () => {
  const screen = await openDashboard(aScratch(shopFiles()));
  await screen.press('v');
  await screen.shows('A skip would free 04-checkout-page.', '└─ ✓ 01-schema', '└─ ~ 05-e2e-tests');
});

test('the timeline tells what changed between two runs from what changed in plain sight', async () => {
  const scratch = aScratch(shopFiles());
  const first = await openDashboard(scratch);
  await first.shows('Write the API guide');
  scratch.write(taskPath('03-cart-page'), taskFile('03-cart-page', { status: 'done', title: 'Seen' }));
  await first.shows('2/6 done');
  await first.press('q');
  await first.ended;
  expect(first.output).not.toMatch(/ new(?! agent)/);
  scratch.write(taskPath('06-docs'), taskFile('06-docs', { status: 'done', title: 'Missed' }));

  const screen = await openDashboard(scratch);
  await screen.shows('T 1 new');
  await screen.press('T');

  await eventually(screen.words).toMatch(
    /While you were away \S+ ✓ done Missed .* While you were here \S+ ✓ done Seen/,
  );
});

test('a long Markdown body is rendered, and scrolls', async () => {
  const body = `## Steps\n${Array.from({ length: 80 }, (_, at) => `- **step** ${at}`).join('\n')}`;
  const screen = await openDashboard(aScratch(mediatorFiles({ a: { body } })), { cols: 80, rows: 24 });
  await screen.press('2', 'Enter');
  await screen.shows('│ Steps', '• step 0');
  await screen.press('G');
  await screen.shows('• step 79');
});

test('zoom gives one pane the screen', async () => {
  const screen = await openDashboard(aScratch(swarmFiles()));
  await screen.press('3', 'z');
  await screen.hides('Do refunds');
  await screen.press('z');
  await screen.shows('Do refunds');
});

test("e opens the item's file in $EDITOR, whatever its name, and Ctrl-y copies its reference", async () => {
  const id = "a $(b) 'c";
  const scratch = aScratch(mediatorFiles({ [id]: { status: 'failed' } }));
  scratch.write(join(scratch.bin, 'ed it'), '#!/bin/sh\nread words; echo "$1 $words" >> "$2"\n', 0o755);
  const screen = await openDashboard(scratch, { env: { EDITOR: '"ed it" Added' } });

  await screen.press('e');
  await eventually(() => screen.terminal.buffer.active.type).toBe('normal');
  await screen.press('by hand\r');
  await screen.shows('1 Inbox', 'Added by hand');

  await screen.press('Ctrl-y');
  await screen.shows('Asked the terminal to copy');
  expect(screen.clipboard()).toBe(`mediator:${id}`);
});

test('a click selects and the wheel moves, unless the mouse is switched off', async () => {
  const screen = await openDashboard(aScratch(swarmFiles()));
  const { x, y } = screen.find('Do refunds');
  await screen.click(x, y);
  await screen.shows('>? question');
  await screen.press(`\x1b[<64;${x};${y}M`);
  await screen.shows('>! failed');

  const without = await openDashboard(aScratch(swarmFiles()).config({ mouse: false }));
  expect([screen, without].map(({ terminal }) => terminal.modes.mouseTrackingMode)).toEqual(['vt200', 'none']);
});

test('keys can be chosen in the config, and a wrong one is named while the rest work', async () => {
  const scratch = aScratch(shopFiles()).config({ keys: { skip: 'X', retry: 'F13' } });
  const screen = await openDashboard(scratch);
  await screen.shows('X skip', 'r retry', /config\.json:4: keys\.retry/);
  await screen.press('X');
  await screen.shows('Skip 02-payment-api');
});

test('a new item rings the bell, sets the title and sends a notice, once', async () => {
  const scratch = aScratch(mediatorFiles({ a: {}, b: {} }));
  const screen = await openDashboard(scratch, { env: { TERM: 'tmux-256color' } });
  const rings = [];
  screen.terminal.onBell(() => rings.push(true));
  await eventually(() => screen.output).toContain('\x1b]2;swarmtop');

  scratch.write(taskPath('a'), taskFile('a', { status: 'failed', title: 'Broke' }));
  await eventually(() => screen.output).toContain('\x1bPtmux;\x1b\x1b]9;swarmtop: failed: Broke\x07\x1b\\');
  scratch.write(taskPath('b'), taskFile('b', { title: 'Renamed' }));
  await screen.shows('Renamed');

  expect(screen.output).toContain('\x1b]2;(1) swarmtop: failed: Broke\x07');
  expect(screen.output.split(']9;')).toHaveLength(2);
  expect(rings).toHaveLength(1);
});
