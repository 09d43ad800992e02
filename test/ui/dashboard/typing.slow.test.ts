import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { inTerminal, openDashboard } from '../../support/dashboard.ts';
import { LOG, mediatorFiles, shopFiles, taskPath } from '../../support/mediator-files.ts';
import { aScratch, BIN, eventually } from '../../support/scratch.ts';

describe('text that no box is open for', () => {
  test('a note typed while an action works is dropped to its end, and the next decision works', async () => {
    const scratch = aScratch(mediatorFiles({ a: { status: 'failed' }, b: { status: 'failed' } }));
    const screen = await openDashboard(scratch);
    await screen.press('r');
    await screen.shows('Retry a');

    // The first letters arrive with the Enter, and so while the retry is working.
    await screen.press('\rrf');
    await eventually(() => scratch.read(taskPath('a'))).toContain('status: pending');
    await screen.type('ix unit x');
    await screen.press('Enter');

    await screen.shows('Ignored "rfix unit x"');
    expect(scratch.read(taskPath('a'))).toContain('status: pending');
    expect(scratch.read(taskPath('b'))).toContain('status: failed');
    await screen.select('Task b');
    await screen.press('x', 'Enter');
    await eventually(() => scratch.read(taskPath('b'))).toContain('status: skipped');
  });

  test('a note typed after a key that was refused does not run as keys', async () => {
    const scratch = aScratch(mediatorFiles({ a: {} }));
    const screen = await openDashboard(scratch);
    const before = scratch.tree();
    await screen.press('2', 'rx\r');
    await screen.shows('Ignored "x"');
    expect(scratch.tree()).toEqual(before);
  });

  test('an Enter that comes before its prompt is drawn accepts nothing, and the note is kept', async () => {
    const scratch = aScratch(shopFiles());
    const screen = await openDashboard(scratch);
    const before = scratch.tree();
    await screen.press('xno\r');
    await screen.shows('Enter was ignored', /note +no /);
    expect(scratch.tree()).toEqual(before);

    await screen.press('Enter');
    await eventually(() => scratch.read(LOG)).toMatch(/02-payment-api.*no/);
  });

  test('a y among other letters confirms nothing', async () => {
    const scratch = aScratch(shopFiles());
    const screen = await openDashboard(scratch);
    const before = scratch.tree();
    await screen.press('A', 'dy');
    await screen.shows('y was ignored');
    expect(scratch.tree()).toEqual(before);
  });
});

test('in a text box, Alt and a letter edits or does nothing', async () => {
  const screen = await openDashboard(aScratch(shopFiles()));
  await screen.press('r');
  await screen.paste('use old key');
  await screen.press('\x1bb', '\x1b\x7f', ...'new ', '\x1bx', '\x1bu');
  await screen.shows('Retry 02-payment-api', /note +use new key /);
});

test('Ctrl-g writes a text in $EDITOR, and an editor that fails changes nothing', async () => {
  const scratch = aScratch(shopFiles());
  const script = '#!/bin/sh\nprintf " key\\r\\n" >> "$1"; [ ! -e ../edited ] && touch ../edited\n';
  scratch.write(join(scratch.bin, 'ed'), script, 0o755);
  const screen = await openDashboard(scratch, { env: { EDITOR: 'ed' } });
  await screen.press('r', ...'new', 'Ctrl-g');
  await screen.shows(/note +new key /);

  await screen.press('Ctrl-g');
  await screen.shows('ed ended with exit code 1', /note +new key {2}/);
  await screen.press('Enter');

  await eventually(() => scratch.read(LOG)).toContain('new key');
});

test('closing the terminal ends the dashboard quietly', async () => {
  const scratch = aScratch(shopFiles());
  const script = 'trap "" HUP; node "$0" 2> ../errors; echo $? > ../code';
  const screen = inTerminal(scratch, '/bin/sh', ['-c', script, BIN]);
  await screen.shows('Build the payment API');

  screen.child.destroy();

  await eventually(() => scratch.has('../code') && scratch.read('../code')).toBe('129\n');
  expect(scratch.read('../errors')).toBe('');
});

describe('copy says where the text went', () => {
  test('to pbcopy, where there is one', async () => {
    const scratch = aScratch(shopFiles());
    scratch.write(join(scratch.bin, 'pbcopy'), `#!/bin/sh\ncat > ${scratch.base}/clipboard\n`, 0o755);
    const screen = await openDashboard(scratch);
    await screen.press('Ctrl-y');
    await screen.shows('Copied: mediator:02-payment-api');
    expect(scratch.read('../clipboard')).toBe('mediator:02-payment-api');
  });

  test.each([
    ['xterm-256color', 'Asked the terminal to copy'],
    ['linux', 'Not copied'],
  ])('on %s, with a clipboard program that fails', async (TERM, report) => {
    const scratch = aScratch(shopFiles());
    scratch.write(join(scratch.bin, 'pbcopy'), '#!/bin/sh\nexit 1\n', 0o755);
    const screen = await openDashboard(scratch, { env: { TERM } });
    await screen.press('Ctrl-y');
    await screen.shows(report);
    expect(screen.text()).not.toContain('Copied');
  });
});

describe('the editor', () => {
  const openEditor = async (script) => {
    const scratch = aScratch(shopFiles());
    scratch.write(join(scratch.bin, 'edit'), `#!/bin/sh\n${script}\n`, 0o755);
    const screen = await openDashboard(scratch, { env: { EDITOR: 'edit' } });
    await screen.press('e');
    await screen.shows('editing');
    return screen;
  };

  test('is said to be interrupted when Ctrl-c ends it', async () => {
    const screen = await openEditor('echo editing; exec cat');
    await screen.press('Ctrl-c');
    await screen.shows('1 Inbox', 'edit was interrupted with Ctrl-c.');
  });

  test('keeps the terminal when it handles Ctrl-c itself', async () => {
    const screen = await openEditor('trap "echo again" INT; echo editing; until read line; do :; done; exit 3');
    await screen.press('Ctrl-c');
    await screen.shows('again');
    await screen.press('Enter');
    await screen.shows('1 Inbox', 'edit ended with exit code 3.');
  });

  test('is said to be missing only when it is', async () => {
    const screen = await openDashboard(aScratch(shopFiles()), { env: { EDITOR: 'no-such-editor' } });
    await screen.press('e');
    await screen.shows('no-such-editor could not be started. Set EDITOR');
  });
});
