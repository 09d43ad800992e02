import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { inTerminal, openDashboard } from '../../support/dashboard.ts';
import { mediatorFiles, shopFiles } from '../../support/mediator-files.ts';
import { aScratch, BIN, eventually } from '../../support/scratch.ts';
import { swarmFiles } from '../../support/swarm-files.ts';

const modesOf = ({ terminal, output }) => ({
  screen: terminal.buffer.active.type,
  paste: terminal.modes.bracketedPasteMode,
  mouse: terminal.modes.mouseTrackingMode,
  wrap: terminal.modes.wraparoundMode,
  cursor: output.lastIndexOf('\x1b[?25h') > output.lastIndexOf('\x1b[?25l'),
});
const RESTORED = { screen: 'normal', paste: false, mouse: 'none', wrap: true, cursor: true };

/** The dashboard under a shell that says afterwards how it ended, and whether the line discipline is back. */
async function underShell(scratch, node = '') {
  const script = `s=$(stty -g); sh -c 'echo $$ > ../pid; exec node ${node} "$0"' "$0"; c=$?
    [ "$s" = "$(stty -g)" ] && echo "ended with $c, cooked"; read _`;
  const screen = inTerminal(scratch, '/bin/sh', ['-c', script, BIN]);
  await screen.shows('Build the payment API');
  expect(modesOf(screen)).toMatchObject({ screen: 'alternate', paste: true, cursor: false });
  return Object.assign(screen, { pid: Number(scratch.read('../pid')) });
}

describe('the terminal is restored', () => {
  test.each(['q', 'Ctrl-c'])('after %s', async (key) => {
    const screen = await underShell(aScratch(shopFiles()));
    await screen.press(key);
    await screen.shows('ended with 0, cooked');
    expect(modesOf(screen)).toEqual(RESTORED);
  });

  test.each([
    ['SIGTERM', 143],
    ['SIGINT', 130],
    ['SIGHUP', 129],
    ['SIGUSR2', 140],
  ])('after %s', async (signal, code) => {
    const screen = await underShell(aScratch(shopFiles()));
    process.kill(screen.pid, signal);
    await screen.shows(`ended with ${code}, cooked`);
    expect(modesOf(screen)).toEqual(RESTORED);
  });

  test.each(['throw new Error("Boom")', 'Promise.reject(new Error("Boom"))'])('after a crash: %s', async (fault) => {
    const scratch = aScratch(shopFiles()).write('../fault.cjs', `process.on('SIGURG', () => { ${fault} });`);
    const screen = await underShell(scratch, `--require ${join(scratch.base, 'fault.cjs')}`);
    process.kill(screen.pid, 'SIGURG');
    await screen.shows('Error: Boom', /ended with [1-9]\d*, cooked/);
    expect(modesOf(screen)).toEqual(RESTORED);
  });

  test('on Ctrl-Z, and taken again on fg', async () => {
    const screen = inTerminal(aScratch(shopFiles()), '/bin/bash', ['--norc', '--noediting', '-i']);
    await screen.press(`node ${BIN}\r`);
    await screen.shows('Build the payment API');

    await screen.press('Ctrl-z');
    await screen.shows('Stopped');
    expect(modesOf(screen)).toEqual(RESTORED);

    await screen.press('fg\r');
    await screen.shows('Build the payment API');
    await screen.press('?');
    await screen.shows('Keys');
    expect(screen.output.split('\x1b[?1049h').at(-1)).toContain('swarmtop: failed');
  });

  test.each([[[]], [['bg']]])('on Ctrl-Z, after which %j and kill end it', async (commands) => {
    const screen = inTerminal(aScratch(shopFiles()), '/bin/bash', ['--norc', '--noediting', '-i', '-b']);
    await screen.press(`node ${BIN}\r`);
    await screen.shows('Build the payment API');
    await screen.press('Ctrl-z');
    await screen.shows('Stopped');
    for (const command of commands) {
      await screen.press(`${command}\r`);
      await screen.shows(/Stopped.*Stopped/s);
    }

    await screen.press('kill %1\r');

    await screen.shows('Terminated');
    expect(modesOf(screen)).toEqual(RESTORED);
  });
});

test("DEV=true, which starts Ink's developer tools, changes nothing", async () => {
  const screen = await openDashboard(aScratch(shopFiles()), { env: { DEV: 'true' } });
  await screen.shows('Build the payment API');
});

test("a library's warning waits until the dashboard has ended, and does not scroll the screen", async () => {
  const warn = `process.on('SIGURG', () => { process.emitWarning('Leaky'); setImmediate(() => require('fs').writeFileSync('../warned', '')); });`;
  const scratch = aScratch(shopFiles()).write('../warn.cjs', warn);
  const screen = await underShell(scratch, `--require ${join(scratch.base, 'warn.cjs')}`);
  process.kill(screen.pid, 'SIGURG');
  await eventually(() => scratch.has('../warned')).toBe(true);
  await screen.press('2');
  expect(screen.output).not.toContain('Leaky');

  await screen.press('q');

  await screen.shows('Warning: Leaky', 'ended with 0');
});

test('the process ends when its terminal hangs up', async () => {
  const screen = await underShell(aScratch(shopFiles()));
  screen.child.destroy();
  await eventually(() => isRunning(screen.pid)).toBe(false);
});

test('Esc acts by itself, once nothing has followed it', async () => {
  const screen = await openDashboard(aScratch(swarmFiles()));
  await screen.press('x');
  await screen.shows('Esc cancel');
  await screen.press('\x1b');
  await screen.hides('Esc cancel');
});

test('the layout follows a resize, down to one pane at 40x10', async () => {
  const screen = await openDashboard(aScratch(swarmFiles()));
  await screen.shows('recommended', '5 Chat');

  screen.resize(80, 24);
  await screen.shows(/^╭─ 4 BBS.*╮╭─ 5 Chat.*╮$/m, 'Enter open');
  screen.resize(40, 10);
  await screen.shows('1 Inbox 2 Tasks 3 Agents 4 BBS 5 Chat', /^ a\/w swap.*\? keys/m);
  await screen.press('5');
  await screen.shows('turn nova');
  screen.resize(5, 2);
  await screen.press('?', 'Esc', ':', 'Esc', '1', 'w', 'Esc');
  screen.resize(200, 60);
  await screen.shows('recommended', '5 Chat');
});

describe('appearance', () => {
  const coloursOf = ({ output }) => output.split('\x1b[').flatMap((rest) => /^[\d;]*[34]8;[\d;]+m/.exec(rest) ?? []);

  test('NO_COLOR leaves no colour, and the cursor still shows', async () => {
    const screen = await openDashboard(aScratch(swarmFiles()), { env: { NO_COLOR: '1' } });
    await screen.shows('>! failed');
    const codes = screen.output.split('\x1b[').flatMap((rest) => /^([\d;]*)m/.exec(rest)?.[1].split(';') ?? []);
    expect(new Set(codes.filter((code) => !['', '0', '1', '3'].includes(code)))).toEqual(new Set(['7']));
  });

  test('CI in the environment changes nothing', async () => {
    const screen = await openDashboard(aScratch(swarmFiles()), { env: { CI: 'true' } });
    await screen.press('G');
    await screen.shows('No staging cluster');
    expect(coloursOf(screen)).not.toEqual([]);
  });

  test('a terminal that reports a light background gets the light theme', async () => {
    const guessed = await openDashboard(aScratch(swarmFiles()));
    const chosen = await openDashboard(aScratch(swarmFiles()).config({ theme: 'light' }));
    const titleColour = ({ terminal }) => terminal.buffer.active.getLine(0).getCell(1).getFgColor();
    expect(titleColour(guessed)).not.toBe(titleColour(chosen));

    await guessed.press('\x1b]11;rgb:ffff/ffff/ffff\x07');

    await eventually(() => titleColour(guessed)).toBe(titleColour(chosen));
  });

  test("the user's own theme is used, and a wrong one names its key and line", async () => {
    const scratch = aScratch(swarmFiles()).config({ theme: 'mine' });
    const path = join(scratch.home, '.config/swarmtop/themes/mine.json');
    scratch.write(path, '{"colors": {\n"accent": 201}}');
    expect(coloursOf(await openDashboard(scratch)).join()).toContain('38;5;201');

    scratch.write(path, '{"colors": {\n"accent": "puce"}}');
    const screen = await openDashboard(scratch);
    await screen.shows('mine.json:2: colors.accent', 'Build the payment API');
  });

  test('without UTF-8 only ASCII is sent', async () => {
    const screen = await openDashboard(aScratch(swarmFiles()), { env: { LANG: 'C' } });
    await screen.press('?');
    await screen.shows('+-[Keys]-');
    expect([...screen.output].filter((char) => char > '~')).toEqual([]);
  });
});

describe('with 1,000 tasks', () => {
  const ids = Array.from({ length: 1000 }, (_, at) => `${String(at).padStart(4, '0')}-job`);
  const crowd = () => aScratch(mediatorFiles(Object.fromEntries(ids.map((id) => [id, { title: `Job ${id}` }]))));

  test('a cursor move sends under 1,500 bytes, even when it scrolls, and nothing clears the screen', async () => {
    const screen = await openDashboard(crowd());
    await screen.press('2');
    await screen.shows(' 1/1000');

    for (let row = 2; row <= 30; row++) {
      const sent = screen.output.length;
      await screen.press('j');
      await screen.shows(` ${row}/1000`, `─ ${ids[row - 1]} ─`);
      expect(Buffer.byteLength(screen.output.slice(sent))).toBeLessThan(1500);
    }
    await screen.press('G');
    await screen.shows('1000/1000');

    expect(screen.output).not.toContain('0500');
    for (const clearing of ['\x1b[2J', '\x1b[3J', '\x1b[J', '\x1bc']) expect(screen.output).not.toContain(clearing);
  });

  test.each([[[]], [['z']]])('an inbox of unlike rows scrolls in under 1,500 bytes, after %j', async (keys) => {
    const words = 'rewrite the slow checkout query before launch and measure every index again with real orders'.split(
      ' ',
    );
    const titleOf = (at) =>
      Array.from({ length: 12 }, (_, n) => words[(at * (n + 3) + n * n) % words.length]).join(' ');
    const tasks = ids.map((id, at) => [id, { title: `${titleOf(at)} ${at}`, status: at < 200 ? 'failed' : 'pending' }]);
    const screen = await openDashboard(aScratch(mediatorFiles(Object.fromEntries(tasks))));
    await screen.press(...keys, 'G');
    await screen.shows(' 200/200');
    const inbox = () =>
      screen
        .lines()
        .slice(1, 12)
        .map((line) => line.replace(/ (now|\dm) /, ''));

    for (let row = 199; row >= 145; row--) {
      const sent = screen.output.length;
      await screen.press('k');
      await screen.shows(` ${row}/200`);
      expect(Buffer.byteLength(screen.output.slice(sent))).toBeLessThan(1500);
    }
    const scrolled = inbox();
    await screen.press('\x0c', '!', 'Esc');
    await eventually(inbox).toEqual(scrolled);
  });

  test('a slow link gets the last frame, not every frame', async () => {
    const screen = await openDashboard(crowd());
    await screen.press('2');
    await screen.shows(' 1/1000');
    const frames = () => screen.output.split('\x1b[5n').length;
    const before = frames();

    screen.heldAnswers = [];
    await screen.press(...'j'.repeat(40));
    const held = screen.heldAnswers;
    screen.heldAnswers = null;
    await screen.press(held.join(''));

    await screen.shows(' 41/1000');
    expect(frames() - before).toBeLessThan(20);
  });
});

function isRunning(pid) {
  const { stdout } = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' });
  return /^\s*[^Z\s]/.test(stdout);
}
