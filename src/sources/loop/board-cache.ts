/** Keeps the last board that the forge gave, in memory and in a private file, and says how far to trust it. */
import * as z from 'zod/mini';
import type { Reader } from '../../files/reader.ts';
import { StateStore } from '../../files/state-store.ts';
import { messageOf } from '../../model/errors.ts';
import { isRecord } from '../../model/json-value.ts';
import { LIMITS } from '../../model/limits.ts';
import type { SourceInfo } from '../../model/snapshot.ts';
import { SECOND, toIso } from '../../model/time.ts';
import { readStored } from '../shared/stored-record.ts';
import type { Context } from '../system.ts';
import type { Config } from './config.ts';
import { ForgeError } from './forge/forge.ts';
import { cacheFolder, cacheKey } from './paths.ts';
import type { Board } from './rules/board.ts';

export const POLL_MS = 30 * SECOND;
const FRESH_MS = 3 * POLL_MS;

/** Only swarmtop writes a board, and it can hold thousands of items, so their fields are not checked one by one. */
const isBoard = (board: unknown) => isRecord(board) && [board.items, board.comments, board.admins].every(Array.isArray);

/** `at` is when the reading began, so that a slow one never replaces a later one. */
const fetchedSchema = z.object({ key: z.string(), at: z.number(), board: z.custom<Board>(isBoard) });
type Fetched = z.infer<typeof fetchedSchema>;

const recordName = (config: Config) => `${cacheKey(config)}.board`;

export class BoardCache {
  /** Why the latest fetch failed. */
  failure: { at: number; message: string; retryAt: number } | null = null;
  /** What a deploy found that only git can tell, for the next prompt. */
  direct: { tip: string; commits: string[] } | null = null;
  private latest: Fetched | null = null;
  private readonly store: StateStore<Fetched>;

  constructor(private readonly context: Context) {
    this.store = new StateStore(cacheFolder(context), fetchedSchema, LIMITS.fileBytes);
  }

  /** The newer of what this process fetched and what any other left. */
  read(config: Config, reader: Reader, now: number): { board: Board | null; stale: SourceInfo['stale'] } {
    const cached = readStored(this.store, reader, this.store.pathOf(recordName(config)));
    const own = this.latest?.key === cacheKey(config) ? this.latest : null;
    const best = cached && (!own || (cached.at > own.at && cached.at <= now)) ? cached : own;
    const isFresh = best && Math.abs(now - best.at) < FRESH_MS && best.at > (this.failure?.at ?? 0);
    const waiting = 'The forge has not answered yet. "swarmtop status" asks it, and so does an open dashboard.';
    const stale = { since: best && toIso(best.at), remedy: this.failure?.message ?? waiting };
    return { board: best?.board ?? null, stale: isFresh ? null : stale };
  }

  /** What the next reading builds on. */
  lastBoard(config: Config): Board | null {
    const own = this.latest?.key === cacheKey(config) ? this.latest : null;
    const cached = this.store.read(recordName(config));
    return (cached?.board.sync && cached.at > (own?.at ?? 0) ? cached : (own ?? cached))?.board ?? null;
  }

  /** Never rejects. */
  async refresh(config: Config, signal?: AbortSignal): Promise<void> {
    const at = this.context.now();
    try {
      const [{ connect }, { loadBoard }] = await Promise.all([
        import('./forge/connect.ts'),
        import('./forge/load/load-board.ts'),
      ]);
      // A reading shows its last data rather than wait long for a rate limit.
      const { forge, close } = await connect(this.context, config, { seconds: signal ? 0 : 3 }, signal);
      const purpose = { kind: 'show', background: signal !== undefined } as const;
      const board = await loadBoard(forge, config, at, this.lastBoard(config), purpose).finally(close);
      this.keep(config, board, at);
    } catch (error) {
      const retryAt = (error instanceof ForgeError && error.retryAt) || 0;
      if (!signal?.aborted) this.failure = { at: this.context.now(), message: messageOf(error), retryAt };
    }
  }

  keep(config: Config, board: Board, at: number): void {
    const key = cacheKey(config);
    if (this.latest?.key === key && this.latest.at > at) return;
    this.latest = { key, at, board };
    this.failure = null;
    if (!this.context.readOnly) this.store.tryWrite(recordName(config), this.latest);
  }
}
