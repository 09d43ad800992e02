/** The outcome of each action that came over a link, stored so that a repeated request is never carried out twice. */

import { linkSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryStat } from '../../files/try-stat.ts';
import { writePrivately } from '../../files/write-file.ts';
import { errnoOf } from '../../model/errors.ts';
import { DAY } from '../../model/time.ts';
import { isRunning } from '../../programs/is-running.ts';
import type { Reply } from './protocol.ts';

interface Receipt {
  version: 1;
  /** The process at work on it, until it has given its last reply. */
  pid: number | null;
  replies: Reply[];
}

const KEPT_MS = DAY;

export class Receipts {
  constructor(private readonly folder: string) {}

  /** Records that an action has begun. Gives `false` if its id has been seen before, by this process or another. */
  begin(id: string): boolean {
    this.prune();
    return this.create(id, { version: 1, pid: process.pid, replies: [] });
  }

  keep(id: string, replies: Reply[], isLast: boolean): void {
    const receipt: Receipt = { version: 1, pid: isLast ? null : process.pid, replies };
    writePrivately(this.pathOf(id), JSON.stringify(receipt));
  }

  /** Passes on an action's replies as they come. An unknown id is marked as failed, so a late request cannot run. */
  async lookUp(id: string, reply: (reply: Reply) => void, signal: AbortSignal): Promise<void> {
    const failed = (message: string): Reply => ({ type: 'error', id, code: 'failed', message });
    const lost = failed('The link dropped before the action arrived. Nothing was written.');
    this.create(id, { version: 1, pid: null, replies: [lost] });
    for (let given = 0, isOrphan = false; ; await sleep(100)) {
      const { pid, replies } = JSON.parse(readFileSync(this.pathOf(id), 'utf8')) as Receipt;
      for (const next of replies.slice(given)) reply(next);
      given = replies.length;
      if (pid === null) return;
      if (signal.aborted) return reply(failed('The action goes on there; `swarmtop log` will show how it ends.'));
      // The process may have finished between the read and the check, so the receipt is read once more before giving
      // up.
      if (isOrphan) return reply(failed('swarmtop was killed during the action; `swarmtop log` shows if it was made.'));
      isOrphan = !isRunning(pid);
    }
  }

  private pathOf(id: string): string {
    return join(this.folder, `${id}.json`);
  }

  private create(id: string, receipt: Receipt): boolean {
    const draft = join(this.folder, `${id}.${process.pid}`);
    writePrivately(draft, JSON.stringify(receipt));
    try {
      linkSync(draft, this.pathOf(id));
      return true;
    } catch (error) {
      if (errnoOf(error) === 'EEXIST') return false;
      throw error;
    } finally {
      rmSync(draft);
    }
  }

  private prune(): void {
    for (const name of tryStat(this.folder) ? readdirSync(this.folder) : []) {
      const path = join(this.folder, name);
      if (Date.now() - (tryStat(path)?.mtimeMs ?? Date.now()) > KEPT_MS) rmSync(path, { force: true });
    }
  }
}
