/** Keys that come closer together than this belong to one run, such as going down a list. */
const RUN_MS = 250;

/**
 * Finds the moment for work that would hold up a key, such as reading a large swarm. During a run of keys, the next key
 * is furthest away just after one has been drawn. So the work waits for that moment, or for the end of the run.
 */
export class BetweenKeys {
  private lastKeyAt = Number.NEGATIVE_INFINITY;
  private waiting: { work: () => void; timer: NodeJS.Timeout } | null = null;

  readonly schedule = (work: () => void): void => {
    const restOfRun = this.lastKeyAt + RUN_MS - performance.now();
    if (restOfRun <= 0) work();
    else this.waiting = { work, timer: setTimeout(this.release, restOfRun) };
  };

  /** Call it once the key has asked for its frame, which is then drawn first. */
  keyWasHandled(): void {
    this.lastKeyAt = performance.now();
    if (this.waiting) setImmediate(this.release);
  }

  private readonly release = (): void => {
    const { waiting } = this;
    this.waiting = null;
    clearTimeout(waiting?.timer);
    waiting?.work();
  };
}
