/** The actions and notices that are under way, so that quitting can wait for them. */
export class RunningActions {
  private readonly pending = new Map<Promise<unknown>, AbortController | undefined>();
  /** Shows the output of the last action that had any. */
  showOutput: (() => void) | null = null;
  /** Cancels the action whose prompt is on screen. */
  awaited: AbortController | null = null;

  get isBusy(): boolean {
    return this.pending.size > 0;
  }

  track<T>(promise: Promise<T>, controller?: AbortController): Promise<T> {
    this.pending.set(promise, controller);
    return promise.finally(() => this.pending.delete(promise));
  }

  /** Cancels what is running, and waits for it to clean up: a train, for one, must release its pull requests. */
  async finish(): Promise<void> {
    for (const controller of this.pending.values()) controller?.abort();
    while (this.isBusy) {
      await Promise.allSettled(this.pending.keys());
      await new Promise((resolve) => setImmediate(resolve));
    }
  }
}
