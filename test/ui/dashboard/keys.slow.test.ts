import { describe, expect, test } from 'vitest';
import { openDashboard } from '../../support/dashboard.ts';
import { INDEX, LOG, STATE, shopFiles, taskFile, taskPath } from '../../support/mediator-files.ts';
import { aPond, POND_TASKS, pondEntries } from '../../support/pond-files.ts';
import { aScratch } from '../../support/scratch.ts';
import { changesBetween } from '../../support/swarm-files.ts';

const status = (from, to) => [`-status: ${from}   # set by the scheduler`, `+status: ${to}   # set by the scheduler`];

/** Selects a task on the board, presses the keys, and gives what changed on disk. */
async function decide(scratch, id, keys, result) {
  const screen = await openDashboard(scratch, { cols: 80, rows: 24 });
  const before = scratch.tree();
  await screen.select(id);
  await screen.press(...keys);
  await screen.shows(result);
  return changesBetween(before, scratch.tree());
}

describe('on an agent team', () => {
  test.each([
    ['claim', '06-docs', ['c', 'Enter'], /Claimed|claimed/, status('pending', 'in_progress'), '🟡'],
    ['complete', '03-cart-page', ['d', 'Enter'], /Completed/, status('in_progress', 'done'), '✅'],
    [
      'retry',
      '02-payment-api',
      ['r', 'Enter'],
      /Not delivered/,
      [...status('failed', 'pending'), '-attempts: 3', '+attempts: 0'],
      '⏳',
    ],
    [
      'swap',
      '02-payment-api',
      ['w', 'Enter'],
      /to fullstack\./,
      [...status('failed', 'pending'), '-owner: backend', '+owner: fullstack'],
      '⏳',
    ],
    ['skip', '02-payment-api', ['x', 'Enter'], /04-checkout-page is ready/, status('failed', 'skipped'), '⤼'],
    ['fail', '03-cart-page', ['f', ...'no', 'Enter'], /Marked/, status('in_progress', 'failed'), '❌'],
  ])('%s changes the task, its index row and the log, and nothing else', async (_, id, keys, result, lines, mark) => {
    const changes = await decide(aScratch(shopFiles()), id, keys, result);

    expect(Object.keys(changes).sort()).toEqual([LOG, taskPath(id), INDEX]);
    expect(changes[taskPath(id)].sort()).toEqual(lines.sort());
    expect(changes[LOG]).toEqual([expect.stringMatching(new RegExp(`^\\+.*${id}`))]);
    const rows = changes[INDEX].filter((line) => !/^.ready:/.test(line));
    expect(rows).toEqual([expect.stringContaining(`-| ${id} `), expect.stringContaining(mark)]);
  });

  test('take over gives the task to the owner and switches the mode', async () => {
    const changes = await decide(aScratch(shopFiles()), '02-payment-api', ['t', 'Enter'], /Not delivered/);

    expect(changes[taskPath('02-payment-api')]).toContain('+owner: user');
    expect(changes[STATE]).toEqual(['-mode: observer', '+mode: commander']);
  });

  test('abort takes y, not Enter, and leaves running work alone', async () => {
    const scratch = aScratch(shopFiles());
    const screen = await openDashboard(scratch);
    const before = scratch.tree();
    await screen.press('A', 'Enter', 'A', 'Esc');
    await screen.hides('y yes');
    expect(scratch.tree()).toEqual(before);

    await screen.press('A', 'y');
    await screen.shows('Aborted');

    const changed = Object.keys(changesBetween(before, scratch.tree())).sort();
    const pending = ['04-checkout-page', '05-e2e-tests', '06-docs'].map(taskPath);
    expect(changed).toEqual([expect.stringMatching(/abort-report-.*\.md$/), LOG, STATE, ...pending, INDEX]);
  });
});

describe('on Pond', () => {
  const skipped = { status: 'failed', failureReason: 'Skipped by owner' };
  test.each([
    ['claim', 'open', ['c', 'Enter'], { status: 'claimed', claimedByAgentId: 'tester' }],
    ['complete', 'claimed', ['d', 'Enter'], { status: 'done' }],
    ['retry', 'failed', ['r', 'Enter'], { status: 'open', claimedByAgentId: undefined, failureReason: undefined }],
    ['swap', 'claimed', ['w', 'Enter'], { claimedByAgentId: 'tester' }],
    ['skip', 'open', ['x', 'Enter'], skipped],
    ['abort', 'open', ['A', 'y'], { status: 'failed', failureReason: expect.stringMatching(/^Skipped by owner/) }],
  ])('%s changes one entry', async (_, id, keys, fields) => {
    const scratch = aPond();
    const entries = pondEntries(scratch);

    const changes = await decide(scratch, `Task ${id}`, keys, /^ [A-Z]\w+ed .*\./m);

    expect(Object.keys(changes)).toEqual([POND_TASKS]);
    const wanted = entries.map((entry) =>
      entry.id === id ? { ...entry, ...fields, updatedAtMs: expect.toSatisfy((at) => at > entry.updatedAtMs) } : entry,
    );
    expect(pondEntries(scratch)).toEqual(wanted);
  });
});

describe('a key never decides by accident', () => {
  test('a double tap only opens the prompt', async () => {
    const scratch = aScratch(shopFiles());
    const screen = await openDashboard(scratch);
    const before = scratch.tree();
    for (const key of 'rwxtAa') await screen.press(key, key, 'Esc');
    await screen.press('q');
    await screen.ended;
    expect(scratch.tree()).toEqual(before);
  });

  test('a key that does not apply says why', async () => {
    const screen = await openDashboard(aScratch(shopFiles()));
    await screen.press('d');
    await screen.shows(/^ 02-payment-api is failed/m);
  });

  test('a task that changed under an open prompt is refused', async () => {
    const scratch = aScratch(shopFiles());
    const screen = await openDashboard(scratch);
    await screen.press('x');
    await screen.shows('Skip 02-payment-api');
    const changed = taskFile('02-payment-api', { status: 'failed', owner: 'tester', title: 'Another failure' });
    scratch.write(taskPath('02-payment-api'), changed);
    await screen.shows('Another failure');

    await screen.press('Enter');

    await screen.shows(/changed/);
    expect(scratch.read(taskPath('02-payment-api'))).toBe(changed);
  });

  test('the cursor stays on its item when another is ranked above it', async () => {
    const scratch = aScratch(shopFiles());
    const screen = await openDashboard(scratch);
    scratch.write(taskPath('01-schema'), taskFile('01-schema', { status: 'failed' }));
    await screen.shows('Inbox 2');

    expect(screen.find('>! failed').y).toBe(screen.find('Task 01-schema').y + 1);
    await screen.press('x');
    await screen.shows('Skip 02-payment-api');
  });

  test.each([
    ['bracketed', '\x1b[200~x\rAy\x1b[201~'],
    ['plain', 'x marks the spot\rAy'],
    ["plain, with the terminal's answer in it,", 'x marks \x1b[0nthe spot\rAy'],
  ])('a %s paste is not taken as keys', async (_, bytes) => {
    const scratch = aScratch(shopFiles());
    const screen = await openDashboard(scratch);
    const before = scratch.tree();
    await screen.press(bytes);
    await screen.shows('Pasted text was ignored');
    expect(scratch.tree()).toEqual(before);
  });

  test('--read-only refuses, and --dry-run shows the diff', async () => {
    const scratch = aScratch(shopFiles());
    const before = scratch.tree();
    const reading = await openDashboard(scratch, { args: ['--read-only'] });
    await reading.press('x');
    await reading.shows('started with --read-only');

    const trying = await openDashboard(scratch, { args: ['--dry-run'] });
    await trying.press('x', 'Enter');
    await trying.shows('+status: skipped');
    expect(scratch.tree()).toEqual(before);
  });
});
