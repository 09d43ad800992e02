/** Obeys a forge that says to wait. The end of the wait is kept in a file, so that the next command obeys it too. */
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { StateStore } from '../../../../files/state-store.ts';
import { HOUR, localTime, MINUTE, SECOND } from '../../../../model/time.ts';
import type { Context } from '../../../system.ts';
import { cacheFolder } from '../../paths.ts';
import { ForgeError } from '../forge.ts';

export interface RateLimitWait {
  /** The longest rate limit that is waited out. */
  seconds: number;
  onWait?(seconds: number): void;
}

export interface Reply {
  status: number;
  headers: Headers;
  body: string;
}

/** GitHub's limits last an hour at most. A later end comes from a wrong clock. */
const LONGEST_WAIT_MS = HOUR + MINUTE;

/** How long a reply asks us to wait, in milliseconds; `null` if it does not. */
function waitAskedBy({ status, headers, body }: Reply, forgeTime: number): number | null {
  const after = status >= 400 ? headers.get('retry-after') : null;
  if (after !== null) return /^\d+$/.test(after) ? Number(after) * SECOND : Date.parse(after) - forgeTime || MINUTE;
  if (status !== 403 && status !== 429) return null;
  if (headers.get('x-ratelimit-remaining') === '0')
    return Number(headers.get('x-ratelimit-reset')) * SECOND - forgeTime || SECOND;
  // GitHub marks a secondary limit that has no header only in its message, and asks for a minute's wait.
  return status === 429 || /secondary rate limit/i.test(body) ? MINUTE : null;
}

export class RateLimit {
  private readonly host: string;
  private readonly store: StateStore<{ endsAt: number }>;
  private readonly name: string;
  private endsAt = 0;

  constructor(
    private readonly context: Context,
    api: string,
    token: string,
    private readonly waiting: RateLimitWait,
  ) {
    this.host = new URL(api).host;
    // A limit belongs to a token, whichever repository it was reached in.
    this.name = `${createHash('sha256').update(`${api} ${token}`).digest('hex').slice(0, 16)}.limit`;
    this.store = new StateStore(cacheFolder(context), z.object({ endsAt: z.number() }));
    const kept = this.store.read(this.name)?.endsAt ?? 0;
    if (kept <= Date.now() + LONGEST_WAIT_MS) this.endsAt = kept;
  }

  /** Returns when a request may be sent, or throws if that is too far off. */
  async waitOut(): Promise<void> {
    const wait = this.endsAt - Date.now();
    if (wait <= 0) return;
    if (wait > this.waiting.seconds * SECOND) throw this.error();
    this.waiting.onWait?.(Math.ceil(wait / SECOND));
    await sleep(wait);
  }

  /** Whether this reply asks us to wait. */
  note(reply: Reply, forgeTime: number): boolean {
    const wait = waitAskedBy(reply, forgeTime);
    if (wait === null) return false;
    this.endsAt = Math.max(this.endsAt, Date.now() + Math.min(Math.max(wait, SECOND), LONGEST_WAIT_MS));
    if (!this.context.readOnly) this.store.tryWrite(this.name, { endsAt: this.endsAt });
    return true;
  }

  error(): ForgeError {
    const end = localTime(this.endsAt, 'HH:mm:ss');
    return new ForgeError(429, `${this.host}'s rate limit is reached. It ends at ${end}.`, this.endsAt);
  }
}
