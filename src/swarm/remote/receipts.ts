/** The outcome of each action that came over a link, stored so that a repeated request is never carried out twice. */

import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { StateStore } from '../../files/state-store.ts';
import { tryStat } from '../../files/try-stat.ts';
import { maskSecretsIn } from '../../model/secrets.ts';
import { DAY } from '../../model/time.ts';
import { isRunning } from '../../programs/recorded-process.ts';
import { MAX_LINE_BYTES, type Reply, replySchema } from './protocol.ts';

const receiptSchema = z.object({
  /** The process at work on it, until it has given its last reply. */
  pid: z.nullable(z.number()),
  replies: z.array(replySchema),
});

type Receipt = z.infer<typeof receiptSchema>;

const KEPT_MS = DAY;

export class Receipts {
  private readonly store: StateStore<Receipt>;

  constructor(private readonly folder: string) {
    this.store = new StateStore(folder, receiptSchema, MAX_LINE_BYTES);
  }

  /** Records that an action has begun. Gives `false` if its id has been seen before, by this process or another. */
  begin(id: string): boolean {
    this.prune();
    return this.store.create(id, { pid: process.pid, replies: [] });
  }

  keep(id: string, replies: Reply[], isLast: boolean): void {
    this.store.write(id, { pid: isLast ? null : process.pid, replies: maskSecretsIn(replies) });
  }

  /** Passes on an action's replies as they come. An unknown id is marked as failed, so a late request cannot run. */
  async lookUp(id: string, reply: (reply: Reply) => void, signal: AbortSignal): Promise<void> {
    const failed = (message: string): Reply => ({ type: 'error', id, code: 'failed', message });
    const lost = failed('The link dropped before the action arrived. Nothing was written.');
    this.store.create(id, { pid: null, replies: [lost] });
    for (let given = 0, isOrphan = false; ; await sleep(100)) {
      const receipt = this.store.read(id);
      if (!receipt)
        return reply(failed('The record of the action cannot be read; `swarmtop log` shows if it was made.'));
      const { pid, replies } = receipt;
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

  private prune(): void {
    for (const name of tryStat(this.folder) ? readdirSync(this.folder) : []) {
      const path = join(this.folder, name);
      if (Date.now() - (tryStat(path)?.mtimeMs ?? Date.now()) > KEPT_MS) rmSync(path, { force: true });
    }
  }
}
