import { closeSync, writeSync } from 'node:fs';
import { isatty } from 'node:tty';
import { isInBackground } from './abilities.ts';
import { BarePaste, InputDecoder, type InputEvent } from './input.ts';

interface TerminalListener {
  input(events: InputEvent[]): void;
  /** Whether a text box has the keys. */
  isTyping(): boolean;
  /** The size has changed, or the screen is back after something else used it. */
  reset(): void;
  /** A signal or a hang-up asks the program to end. */
  end(exitCode: number): void;
}

/** Saves the title, switches to the alternate screen, hides the cursor, stops wrapping and brackets pastes. */
const ENTER = '\x1b[22;2t\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h';
const LEAVE = '\x1b[m\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l\x1b[23;2t';
const MOUSE = { on: '\x1b[?1000h\x1b[?1006h', off: '\x1b[?1006l\x1b[?1000l' };
const SIGNALS = { SIGHUP: 129, SIGINT: 130, SIGQUIT: 131, SIGUSR2: 140, SIGALRM: 142, SIGTERM: 143 };
/** Time for a signal that came while we were stopped to be heard. */
const AFTER_STOP_MS = 20;
/** How long to wait for the rest of a sequence, which tells Esc from an arrow key, and for the end of a paste. */
const WAIT_FOR_REST_MS = { sequence: 30, paste: 3000 };

const HELD_CHARS = 16 * 1024;

/**
 * Keeps back what Node or a library prints to standard error, such as a warning, until the returned function is called.
 * Printed at once, it would scroll the screen under the frames, which write only the cells that change.
 */
function holdStandardError(): () => void {
  const { write } = process.stderr;
  let held = '';
  process.stderr.write = (chunk: string | Uint8Array, ...rest: unknown[]) => {
    held = (held + Buffer.from(chunk).toString()).slice(-HELD_CHARS);
    const done = rest.at(-1);
    if (typeof done === 'function') done();
    return true;
  };
  return () => {
    process.stderr.write = write;
    if (held !== '') process.stderr.write(held);
  };
}

/** Owns the terminal's modes, and gives them back however the program ends. */
export class Terminal {
  /** False while a shell or an editor has the terminal. */
  isOurs = false;
  private isLent = false;
  private isClosed = false;
  private title = '';
  private readonly decoder = new InputDecoder();
  private readonly barePaste = new BarePaste();
  private releaseErrors = () => {};
  private flushTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly listener: TerminalListener,
    private mouse: boolean,
  ) {}

  get size(): { width: number; height: number } {
    return { width: process.stdout.columns || 80, height: process.stdout.rows || 24 };
  }

  open(): void {
    const hangUp = () => this.listener.end(SIGNALS.SIGHUP);
    const descriptors = [0, 1, 2].filter(isatty);
    process.on('exit', () => {
      this.leave();
      // Node restores a terminal's settings as it exits, and aborts if the terminal is gone. It skips a closed file.
      for (const descriptor of descriptors) if (!isatty(descriptor)) closeSync(descriptor);
    });
    // The stack trace of a crash must come after the screen is back, or it vanishes with it.
    process.on('uncaughtExceptionMonitor', () => this.leave());
    for (const [signal, code] of Object.entries(SIGNALS)) {
      // Ctrl-C in an editor reaches its whole process group.
      process.on(signal, () => (this.isLent && /INT|QUIT/.test(signal)) || this.listener.end(code));
    }
    process.on('SIGTSTP', () => this.suspend(process.pid));
    process.stdout.on('resize', () => this.listener.reset());
    // The command line's own listener would exit at once, in the middle of whatever is being written.
    process.stdout.removeAllListeners('error').on('error', hangUp);
    process.stdin.setEncoding('utf8').on('data', (chunk: string) => this.receive(chunk));
    process.stderr.on('error', hangUp);
    process.stdin.on('end', hangUp).on('error', hangUp);
    this.enter();
  }

  write(text: string): void {
    if (this.isOurs && text !== '') process.stdout.write(text);
  }

  /** It is set again whenever the terminal comes back from a shell or an editor. */
  setTitle(sequence: string): void {
    if (sequence !== this.title) this.write(sequence);
    this.title = sequence;
  }

  toggleMouse(): boolean {
    this.mouse = !this.mouse;
    this.write(this.mouse ? MOUSE.on : MOUSE.off);
    return this.mouse;
  }

  /** Stops the whole job by default, as the terminal would on Ctrl-Z: `npm run` may be in front of us. */
  suspend(pid = 0, wasOurs = this.isOurs): void {
    this.leave();
    const listeners = process.listeners('SIGTSTP');
    process.removeAllListeners('SIGTSTP');
    // This returns once the shell resumes us, or at once where there is no shell to do so.
    process.kill(pid, 'SIGTSTP');
    for (const listener of listeners) process.on('SIGTSTP', listener);
    if (!wasOurs) return;
    // `kill %1` resumes us in the background, where touching the terminal would stop us before we could end.
    const resume = () => {
      if (this.isClosed) return;
      if (isInBackground()) this.suspend(pid, true);
      else this.enter();
    };
    // The event loop's clock still says when we stopped, so a timer set now would be due at once.
    setImmediate(() => setTimeout(resume, AFTER_STOP_MS));
  }

  async lend<T>(work: () => Promise<T>): Promise<T> {
    this.leave();
    this.isLent = true;
    try {
      return await work();
    } finally {
      // The signal of a Ctrl-c that ended the program may be heard after its exit.
      setTimeout(() => (this.isLent = false), AFTER_STOP_MS);
      this.enter();
    }
  }

  close(): void {
    this.isClosed = true;
    this.leave();
    // Node resets the terminal as it exits, which would stop a job in the background instead. A signal ends it without.
    process.on('exit', () => isInBackground() && process.removeAllListeners('SIGTERM').kill(process.pid));
  }

  private leave(): void {
    if (!this.isOurs) return;
    this.isOurs = false;
    try {
      writeSync(1, MOUSE.off + LEAVE);
      process.stdin.setRawMode(false).pause();
    } catch {
      // The terminal has hung up, and there is nothing left to restore.
    }
    this.releaseErrors();
  }

  private enter(): void {
    if (this.isClosed) return;
    process.stdin.setRawMode(true).resume();
    this.isOurs = true;
    this.releaseErrors = holdStandardError();
    this.write(ENTER + (this.mouse ? MOUSE.on : '') + this.title);
    // A stopped process hears of no resize.
    process.emit('SIGWINCH');
    this.listener.reset();
  }

  private receive(chunk: string): void {
    clearTimeout(this.flushTimer);
    const { pasted, rest } = this.decoder.waiting
      ? { pasted: '', rest: chunk }
      : this.barePaste.split(chunk, this.listener.isTyping(), performance.now());
    if (pasted !== '') this.listener.input([{ type: 'paste', text: pasted }]);
    this.listener.input(this.decoder.feed(rest));
    const { waiting } = this.decoder;
    if (waiting)
      this.flushTimer = setTimeout(() => this.listener.input(this.decoder.flush()), WAIT_FOR_REST_MS[waiting]);
  }
}
