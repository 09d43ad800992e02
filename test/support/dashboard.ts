import pty from '@lydell/node-pty';
import { Unicode11Addon } from '@xterm/addon-unicode11';
import xterm from '@xterm/headless';
import { expect, onTestFinished } from 'vitest';
import { BIN, eventually } from './scratch.ts';

const KEYS = {
  Enter: '\r',
  Esc: '\x1b',
  Tab: '\t',
  Space: ' ',
  Backspace: '\x7f',
  Up: '\x1b[A',
  Down: '\x1b[B',
  Right: '\x1b[C',
  Left: '\x1b[D',
  PageUp: '\x1b[5~',
  PageDown: '\x1b[6~',
  'Ctrl-c': '\x03',
  'Ctrl-g': '\x07',
  'Ctrl-j': '\n',
  'Ctrl-u': '\x15',
  'Ctrl-y': '\x19',
  'Ctrl-z': '\x1a',
};

/**
 * On a busy machine Esc and the next key can reach the dashboard in one read, where they spell an Alt chord. A report
 * that the window has the focus, which the dashboard ignores, keeps them apart.
 */
const ESC_IN_DASHBOARD = '\x1b\x1b[I';

const bytesOf = (key, isDashboard) => (key === 'Esc' && isDashboard ? ESC_IN_DASHBOARD : (KEYS[key] ?? key));

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** A program in a real pseudo-terminal, with an emulator on the other side. */
export function inTerminal(scratch, command, args, { cols = 160, rows = 48, env = {} } = {}) {
  const terminal = new xterm.Terminal({ cols, rows, allowProposedApi: true });
  terminal.loadAddon(new Unicode11Addon());
  terminal.unicode.activeVersion = '11';
  const defined = Object.entries({ ...scratch.env, TERM: 'xterm-256color', ...env }).filter(
    ([, value]) => value !== undefined,
  );
  const child = pty.spawn(command, args, { cols, rows, cwd: scratch.dir, env: Object.fromEntries(defined) });
  let isRunning = true;
  const screen = {
    child,
    terminal,
    /** Every byte that the program has written. */
    output: '',
    /** While set, the terminal's answers are kept here instead of being sent, as on a slow link. */
    heldAnswers: null,
    ended: new Promise((resolve) =>
      child.onExit((exit) => {
        isRunning = false;
        setTimeout(() => terminal.write('', () => resolve(exit)), 50);
      }),
    ),
    lines: () =>
      Array.from({ length: terminal.rows }, (_, y) =>
        terminal.buffer.active.getLine(terminal.buffer.active.baseY + y).translateToString(true),
      ),
    text: () => screen.lines().join('\n'),
    /** The words on the screen, however they were wrapped inside a single frame. */
    words: () => screen.text().replace(/[│\s]+/g, ' '),
    shows: (...wanted) => Promise.all(wanted.map((each) => eventually(screen.text).toMatch(each))),
    hides: (unwanted) => eventually(screen.text).not.toMatch(unwanted),
    async press(...keys) {
      for (const key of keys) {
        const { length } = screen.output;
        // The dashboard ends each frame with a question to the terminal. A shell has no frames.
        const isDashboard = terminal.buffer.active.type === 'alternate';
        const frameEnd = isDashboard ? /\[5n|\[\?1049l/ : /./s;
        child.write(bytesOf(key, isDashboard));
        // Each key waits for its frame: a prompt takes no Enter until it is drawn, and a burst is taken for a paste.
        const patience = screen.heldAnswers ? 5 : 200;
        for (let turn = 0; turn < patience && isRunning && !frameEnd.test(screen.output.slice(length)); turn++)
          await pause(5);
      }
    },
    /**
     * An action's key is refused for a moment after its row has changed, so the keys are repeated until `wanted` shows.
     * Each try gets time to be drawn, because one too many would replace the prompt that the test is about to accept.
     */
    async pressUntil(keys, wanted) {
      const isShown = () =>
        typeof wanted === 'string' ? screen.words().includes(wanted) : wanted.test(screen.words());
      for (let tries = 0; tries < 12 && !isShown(); tries++) {
        await pause(600);
        await screen.press(...keys);
        for (let turn = 0; turn < 200 && !isShown(); turn++) await pause(25);
      }
      expect(screen.words()).toMatch(wanted);
    },
    type: (text) => screen.press(...text),
    paste: (text) => screen.press(`\x1b[200~${text}\x1b[201~`),
    click: (x, y) => screen.press(`\x1b[<0;${x + 1};${y + 1}M\x1b[<0;${x + 1};${y + 1}m`),
    /** Puts the cursor on a task of the board, by way of the filter. */
    select: (text) => screen.press('2', '/', ...text, 'Enter'),
    /** Runs the palette's best match. */
    choose: (text) => screen.press(':', ...text, 'Enter'),
    /** What was last copied with OSC 52. */
    clipboard: () => atob(screen.output.split('\x1b]52;c;').at(-1).split('\x07')[0]),
    /** Where some text is. */
    find(text) {
      const y = screen.lines().findIndex((line) => line.includes(text));
      expect(y, `"${text}" is on the screen`).not.toBe(-1);
      return { x: screen.lines()[y].indexOf(text), y };
    },
    resize(width, height) {
      terminal.resize(width, height);
      child.resize(width, height);
    },
  };
  child.onData((data) => {
    screen.output += data;
    terminal.write(data);
  });
  terminal.onData((answer) =>
    screen.heldAnswers ? screen.heldAnswers.push(answer) : isRunning && child.write(answer),
  );
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') console.log(screen.text());
    if (isRunning) child.kill('SIGHUP');
    await Promise.race([screen.ended, pause(5000)]);
    if (isRunning) child.kill('SIGKILL');
  });
  return screen;
}

export async function openDashboard(scratch, { args = [], node = [], ...options } = {}) {
  const screen = inTerminal(scratch, process.execPath, [...node, BIN, ...args], options);
  // The terminal answers the question that ends the first frame.
  let isDrawn = false;
  screen.terminal.onData((answer) => (isDrawn ||= answer === '\x1b[0n'));
  await eventually(() => (isDrawn ? screen.text() : '')).toMatch('Inbox');
  return screen;
}
