/** Asks the terminal to say when it has taken in everything before this. */
const ASK_STATUS = '\x1b[5n';
const MOST_IN_FLIGHT = 2;
const LOST_AFTER_MS = 3000;

/**
 * Draws one frame for any number of requests, and never runs more than two frames ahead of the terminal. Without
 * that, a slow SSH link would queue megabytes of old frames. A terminal that never answers is not waited for.
 */
export class FramePacer {
  private wanted = false;
  private scheduled = false;
  private inFlight = 0;
  private answers: 'unasked' | 'unknown' | 'yes' = 'unasked';
  private lostTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly render: () => string,
    private readonly write: (output: string) => void,
  ) {}

  /** An answer that came after the program ended would be typed into the shell. */
  get awaitsAnswer(): boolean {
    return this.inFlight > 0;
  }

  request(): void {
    this.wanted = true;
    if (this.scheduled || this.inFlight >= MOST_IN_FLIGHT) return;
    this.scheduled = true;
    setImmediate(() => this.drawNow());
  }

  drawNow(): void {
    this.scheduled = false;
    this.wanted = false;
    const output = this.render();
    if (output === '') return;
    this.write(this.answers === 'unknown' ? output : output + ASK_STATUS);
    if (this.answers === 'unasked') this.answers = 'unknown';
    if (this.answers !== 'yes') return;
    this.inFlight++;
    clearTimeout(this.lostTimer);
    this.lostTimer = setTimeout(() => this.drawn(this.inFlight), LOST_AFTER_MS).unref();
  }

  drawn(frames = 1): void {
    this.answers = 'yes';
    this.inFlight = Math.max(0, this.inFlight - frames);
    if (this.wanted) this.request();
  }
}
