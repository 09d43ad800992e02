import { type FSWatcher, watch } from 'node:fs';
import { tryStat } from '../../../files/try-stat.ts';

/** Long enough for a truncation and its write to be seen as one change. */
const GATHER_MS = 5;

/**
 * Lets a waiter sleep until one of its files changes. It watches the files themselves and not their folders, so that
 * other agents' writes cost it nothing. A file that is missing, or on a network mount, is left to the caller's polling.
 */
export class Wakeups {
  private readonly watchers = new Map<string, FSWatcher>();
  private isWoken = false;
  private resume: (() => void) | undefined;

  /** Call it before each look: a watch ends with its first event, because the file may have been replaced. */
  watch(paths: readonly string[]): void {
    this.isWoken = false;
    for (const path of paths) {
      if (this.watchers.has(path) || !tryStat(path)) continue;
      const onEvent = () => {
        this.watchers.get(path)?.close();
        this.watchers.delete(path);
        this.wake();
      };
      try {
        this.watchers.set(path, watch(path, onEvent).on('error', onEvent));
      } catch {
        // The system has no watches left, so polling must do.
      }
    }
  }

  readonly wake = (): void => {
    this.isWoken = true;
    this.resume?.();
  };

  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, this.isWoken ? GATHER_MS : ms);
      this.resume = () => {
        this.resume = undefined;
        clearTimeout(timer);
        setTimeout(resolve, GATHER_MS);
      };
    });
  }

  close(): void {
    for (const watcher of this.watchers.values()) watcher.close();
    this.watchers.clear();
  }
}
