import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { tryStat } from '../../../files/try-stat.ts';
import { tryRemove } from '../../../files/write-file.ts';
import { isRunning } from '../../../programs/is-running.ts';

/** It must not match the patterns that hide swarmtop's other files from git. */
const PREFIX = '.swarmtop.waiting-';
/** A `git clean` that is still at work must not find it back, in a folder that it is about to remove. */
const RESTORE_AFTER_MS = 3000;

/**
 * An empty folder that shows whether `git clean -d` has run. Git never lists, adds or stashes an empty folder, but it
 * does clean one away. So if the sentinel is still there when a question's file has gone, a person removed that file.
 */
export class GitCleanSentinel {
  private readonly path: string;
  private missingSince: number | undefined;

  constructor(private readonly folder: string) {
    this.path = join(folder, PREFIX + process.pid);
  }

  /** Also removes the sentinels of waiters that were killed. */
  create(): void {
    try {
      for (const name of readdirSync(this.folder)) {
        const isLeftOver = name.startsWith(PREFIX) && !isRunning(Number(name.slice(PREFIX.length)));
        if (isLeftOver) tryRemove(join(this.folder, name));
      }
      mkdirSync(this.path);
    } catch {
      // Without a sentinel, every removal of an untracked file is in doubt, and so is no answer.
    }
  }

  isIntact(): boolean {
    return tryStat(this.path) !== null;
  }

  /** Call it after each look at the files. */
  restore(): void {
    this.missingSince = this.isIntact() ? undefined : (this.missingSince ?? performance.now());
    if (this.missingSince !== undefined && performance.now() - this.missingSince > RESTORE_AFTER_MS) this.create();
  }

  remove(): void {
    tryRemove(this.path);
  }
}
