// A program in a real pseudo-terminal, with an emulator on the other side that answers its queries.
import { setTimeout as sleep } from 'node:timers/promises';
import pty from '@lydell/node-pty';
import { Unicode11Addon } from '@xterm/addon-unicode11';
import xterm from '@xterm/headless';
import { familyOf } from './processes.js';

const SIZE = { cols: 160, rows: 48 };
const PATIENCE_MS = 120_000;
const running = new Set();

export const DOWN = '\x1b[B';
export const UP = '\x1b[A';
export const LEFT = '\x1b[D';

/** Times are those at which bytes arrive, so the emulator's own work is not counted. */
export class Terminal {
  bytes = 0;
  lastOutputAt = 0;
  /** Set it to pass the output through a slow link, which buffers without limit as SSH does. */
  bytesPerSecond = Number.POSITIVE_INFINITY;
  #emulator = new xterm.Terminal({ ...SIZE, scrollback: 0, allowProposedApi: true });
  #child;
  #onDraw;
  #link = Promise.resolve();

  constructor([program, ...args], cwd, env) {
    this.#emulator.loadAddon(new Unicode11Addon());
    this.#emulator.unicode.activeVersion = '11';
    this.startedAt = performance.now();
    this.#child = pty.spawn(program, args, { ...SIZE, cwd, env });
    this.pid = this.#child.pid;
    running.add(this);
    this.#child.onData((data) => this.#receive(data));
    this.#emulator.onData((answer) => running.has(this) && this.#child.write(answer));
    this.ended = new Promise((resolve) =>
      this.#child.onExit(({ exitCode }) => {
        running.delete(this);
        resolve({ exitCode, at: performance.now() });
      }),
    );
  }

  #receive(data) {
    const now = performance.now();
    const size = Buffer.byteLength(data);
    const at = Math.max(now, this.lastOutputAt) + (1000 * size) / this.bytesPerSecond;
    this.bytes += size;
    this.lastOutputAt = at;
    const draw = () => this.#emulator.write(data, () => this.#onDraw?.(at));
    this.#link = this.#link.then(() => (at > performance.now() ? sleep(at - performance.now()) : null)).then(draw);
  }

  get text() {
    const { active } = this.#emulator.buffer;
    return Array.from({ length: SIZE.rows }, (_, y) => active.getLine(active.baseY + y).translateToString(true)).join(
      '\n',
    );
  }

  /** Gives the time of the press. */
  press(key) {
    const at = performance.now();
    this.#child.write(key);
    return at;
  }

  /** Gives the time of the output that put `wanted`, a text or a pattern, on the screen. */
  shows(wanted) {
    const isThere = () => (typeof wanted === 'string' ? this.text.includes(wanted) : wanted.test(this.text));
    if (isThere()) return Promise.resolve(this.lastOutputAt);
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`${wanted} never showed:\n${this.text}`)), PATIENCE_MS);
      this.#onDraw = (at) => {
        if (!isThere()) return;
        this.#onDraw = undefined;
        clearTimeout(timer);
        resolve(at);
      };
    });
  }

  /** Waits for a silence, and gives the time of the last output before it. */
  async quiet(ms) {
    const start = performance.now();
    do await sleep(ms);
    while (performance.now() - this.lastOutputAt < ms && performance.now() - start < PATIENCE_MS);
    return this.lastOutputAt;
  }

  close() {
    for (const pid of running.has(this) ? familyOf(this.pid) : []) {
      try {
        process.kill(pid, 'SIGKILL');
      } catch {
        // It has just ended by itself.
      }
    }
    return this.ended;
  }
}

export function closeAll() {
  for (const terminal of running) terminal.close();
}
