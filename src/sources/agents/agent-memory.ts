/** What swarmtop remembers about each running agent, shared by all of the user's dashboards and commands. */

import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { StateStore } from '../../files/state-store.ts';
import { tryStat } from '../../files/try-stat.ts';
import { causeOf } from '../../model/errors.ts';
import { DAY, SECOND } from '../../model/time.ts';
import { nothingSent } from './nothing-sent.ts';

/** `closed` counts the agent's requests that are known to have ended. `openSince` is when the present one was first seen. */
const requestsSchema = z.object({ closed: z.number(), openSince: z.optional(z.number()) });
const seenSchema = z.object({ turn: z.string() });

const KEPT_MS = 90 * DAY;
/** Answering several questions and giving a note takes a few seconds, and a holder renews its lock meanwhile. */
const LOCK = { realpath: false, stale: 10 * SECOND, retries: { retries: 300, minTimeout: 100, maxTimeout: 100 } };

/** Most agents have no record, and are asked about every second. A failed `open` costs far more than this check. */
const readIfThere = <Value extends object>(store: StateStore<Value>, key: string) =>
  existsSync(store.pathOf(key)) ? store.read(key) : null;

/** Records are named by `RunningAgent.key`. */
export class AgentMemory {
  private readonly requests: StateStore<z.infer<typeof requestsSchema>>;
  private readonly seen: StateStore<z.infer<typeof seenSchema>>;

  /** With `isReadOnly`, nothing is written. */
  constructor(
    private readonly folder: string,
    private readonly isReadOnly: boolean,
  ) {
    this.requests = new StateStore(join(folder, 'requests'), requestsSchema);
    this.seen = new StateStore(join(folder, 'seen'), seenSchema);
  }

  /** Notes that the agent is asking. Gives the number of its requests before this one, which may have looked the same. */
  openRequest(key: string): number {
    const { closed = 0, openSince } = readIfThere(this.requests, key) ?? {};
    if (openSince === undefined && !this.isReadOnly) this.requests.tryWrite(key, { closed, openSince: Date.now() });
    return closed;
  }

  /** Notes that the agent was not asking at `seenAt`. A look from before its request began says nothing about that. */
  closeRequest(key: string, seenAt: number): void {
    const { closed = 0, openSince } = readIfThere(this.requests, key) ?? {};
    const wasSeenEarlier = openSince !== undefined && seenAt <= openSince && openSince <= Date.now();
    if (openSince !== undefined && !wasSeenEarlier && !this.isReadOnly)
      this.requests.tryWrite(key, { closed: closed + 1 });
  }

  /** Notes that swarmtop has answered the open request, and forgets the agents that ended long ago. */
  countAnswer(key: string): void {
    this.requests.tryWrite(key, { closed: (readIfThere(this.requests, key)?.closed ?? 0) + 1 });
    for (const store of [this.requests, this.seen]) {
      const isOld = (name: string) => Date.now() - (tryStat(store.pathOf(name))?.mtimeMs ?? Date.now()) > KEPT_MS;
      for (const name of store.names().filter(isOld)) store.remove(name);
    }
  }

  /** The last finished turn that the owner has seen. */
  seenTurn(key: string): string | undefined {
    return readIfThere(this.seen, key)?.turn;
  }

  markSeen(key: string, turn: string): void {
    if (!this.isReadOnly) this.seen.tryWrite(key, { turn });
  }

  /** A new turn has begun, so its end is news even if it ends with the same words. */
  forgetSeen(key: string): void {
    if (!this.isReadOnly) this.seen.remove(key);
  }

  /** Runs `work` while no other swarmtop of this user types to the agent. */
  async withLock<T>(key: string, work: () => Promise<T>): Promise<T> {
    const { default: lockfile } = await import('proper-lockfile');
    let release: () => Promise<void>;
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      release = await lockfile.lock(join(this.folder, key), { ...LOCK, onCompromised() {} });
    } catch (error) {
      throw nothingSent(`${this.folder}: the agent could not be locked: ${causeOf(error)}.`, 'failed');
    }
    try {
      return await work();
    } finally {
      await release().catch(() => {});
    }
  }
}
