/** What swarmtop remembers about each running agent, shared by all of the user's dashboards and commands. */

import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { StateStore, whyNotWritable } from '../../../files/state-store.ts';
import { tryStat } from '../../../files/try-stat.ts';
import { tryRemove } from '../../../files/write-file.ts';
import { causeOf, SwarmError } from '../../../model/errors.ts';
import { fingerprint } from '../../../model/fingerprint.ts';
import { DAY, SECOND } from '../../../model/time.ts';
import { processState, recordProcess } from '../../../programs/recorded-process.ts';
import type { OwnDrafts } from '../keys/keyboard.ts';
import { withoutSpaces } from '../screen/lines.ts';
import { nothingSent } from '../sending/nothing-sent.ts';

const requestsSchema = z.object({
  /** How many of the agent's requests are known to have ended. */
  closed: z.number(),
  /** When the present one was first seen. */
  openSince: z.optional(z.number()),
  /** The fingerprint of a dialog that has had a key, and has not been seen to go. */
  pressedAt: z.optional(z.string()),
});
/** Fingerprints only, because a prompt may hold a secret. */
const draftSchema = z.object({ forms: z.array(z.string()), length: z.number() });
const text = z.nullable(z.string());
const popupSchema = z.object({ pid: z.int().check(z.positive()), start: text, host: text, namespace: text });
const seenSchema = z.object({ turn: z.string() });

const KEPT_MS = 90 * DAY;
/** Answering several questions and giving a note takes a few seconds. */
const LOCK_WAIT_MS = 30 * SECOND;

/** Most agents have no record, and are asked about every second. A failed `open` costs far more than this check. */
const readIfThere = <Value extends object>(store: StateStore<Value>, key: string) =>
  existsSync(store.pathOf(key)) ? store.read(key) : null;

/** Records are named by `RunningAgent.key`. */
export class AgentMemory {
  private readonly requests: StateStore<z.infer<typeof requestsSchema>>;
  private readonly seen: StateStore<z.infer<typeof seenSchema>>;
  private readonly drafts: StateStore<z.infer<typeof draftSchema>>;
  private readonly popups: StateStore<z.infer<typeof popupSchema>>;
  /** Has a folder for each agent that has been locked. */
  private readonly locks: string;

  /** With `isReadOnly`, nothing is written. */
  constructor(
    private readonly folder: string,
    private readonly isReadOnly: boolean,
  ) {
    this.requests = new StateStore(join(folder, 'requests'), requestsSchema);
    this.seen = new StateStore(join(folder, 'seen'), seenSchema);
    this.drafts = new StateStore(join(folder, 'drafts'), draftSchema);
    this.popups = new StateStore(join(folder, 'popups'), popupSchema);
    this.locks = join(folder, 'locks');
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

  /** Whether this dialog has had a key already. The program may have stalled, with that key still to be read. */
  hasHadKey(key: string, dialog: string): boolean {
    return readIfThere(this.requests, key)?.pressedAt === dialog;
  }

  /** Notes that a dialog is about to get a key, or with no `dialog` that it got none. It refuses if it cannot. */
  noteKey(key: string, dialog?: string): void {
    const { closed = 0, openSince = Date.now() } = readIfThere(this.requests, key) ?? {};
    try {
      this.requests.write(key, { closed, openSince, pressedAt: dialog });
    } catch (error) {
      throw this.unwritable(causeOf(error));
    }
  }

  draftsOf(key: string): OwnDrafts {
    const markOf = (text: string) => fingerprint(withoutSpaces(text));
    return {
      lengthOf: (shown) => {
        const draft = this.drafts.read(key);
        return draft?.forms.includes(markOf(shown)) ? draft.length : null;
      },
      keep: (text, length, shown = text) =>
        void this.drafts.tryWrite(key, { forms: [text, shown].map(markOf), length }),
      forget: () => this.drafts.remove(key),
    };
  }

  /** Notes that swarmtop has answered the open request, and forgets the agents that ended long ago. */
  countAnswer(key: string): void {
    this.requests.tryWrite(key, { closed: (readIfThere(this.requests, key)?.closed ?? 0) + 1 });
    const records = [this.requests, this.seen, this.drafts].flatMap((store) =>
      store.names().map((name) => store.pathOf(name)),
    );
    const locks = existsSync(this.locks) ? readdirSync(this.locks).map((name) => join(this.locks, name)) : [];
    for (const path of [...records, ...locks])
      if (Date.now() - (tryStat(path)?.mtimeMs ?? Date.now()) > KEPT_MS) tryRemove(path);
  }

  /** The last finished turn that the owner has seen. */
  seenTurn(key: string): string | undefined {
    return readIfThere(this.seen, key)?.turn;
  }

  markSeen(key: string, turn: string): void {
    if (!this.isReadOnly) this.seen.tryWrite(key, { turn });
  }

  /** Notes that this process is in a tmux popup. tmux counts its keys as keys in the pane that it covers. */
  notePopup(): void {
    if (this.isReadOnly) return;
    for (const name of this.popups.names()) if (!this.isOpen(name)) this.popups.remove(name);
    this.popups.tryWrite(String(process.pid), recordProcess(process.pid));
  }

  isPopupOpen(): boolean {
    return this.popups.names().some((name) => this.isOpen(name));
  }

  private isOpen(popup: string): boolean {
    const recorded = this.popups.read(popup);
    return recorded !== null && processState(recorded) === 'running';
  }

  /** A new turn has begun, so its end is news even if it ends with the same words. */
  forgetSeen(key: string): void {
    if (!this.isReadOnly) this.seen.remove(key);
  }

  /** Runs `work` while no other swarmtop of this user types to the agent. A holder that was killed delays nobody. */
  async withLock<T>(key: string, work: () => Promise<T>): Promise<T> {
    const cause = whyNotWritable(this.folder);
    if (cause) throw this.unwritable(cause);
    const { withLock } = await import('../../../files/lock.ts');
    const folder = join(this.locks, key);
    let isHeld = false;
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      return await withLock({ folder }, LOCK_WAIT_MS, () => {
        isHeld = true;
        return work();
      });
    } catch (error) {
      if (isHeld) throw error;
      if (error instanceof SwarmError) throw nothingSent('Another swarmtop is still typing to the agent.', 'failed');
      throw this.unwritable(causeOf(error));
    }
  }

  private unwritable(cause: string) {
    const why = 'Without its records, swarmtop could answer a request twice; `swarmtop doctor` says more.';
    return nothingSent(`${this.folder} cannot be written: ${cause}. ${why}`);
  }
}
