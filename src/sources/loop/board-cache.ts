/** Keeps the last board that the forge gave, in memory and in a private file, and says how far to trust it. */
import { FreshFiles } from '../../files/fresh.ts';
import type { Reader } from '../../files/reader.ts';
import { messageOf } from '../../model/errors.ts';
import { isRecord } from '../../model/json-value.ts';
import type { SourceInfo } from '../../model/snapshot.ts';
import { SECOND, toIso } from '../../model/time.ts';
import type { Context } from '../system.ts';
import type { Config } from './config.ts';
import { cacheKey, cachePath } from './paths.ts';
import type { Board } from './rules/board.ts';

export const POLL_MS = 30 * SECOND;
const FRESH_MS = 3 * POLL_MS;

interface Fetched {
  version: 1;
  key: string;
  at: number;
  board: Board;
}

/** A damaged cache is no cache: the next fetch replaces it. */
function parseCache(text: string): Fetched | null {
  try {
    const cache: unknown = JSON.parse(text);
    if (!isRecord(cache) || cache.version !== 1 || typeof cache.at !== 'number' || !isRecord(cache.board)) return null;
    const { items, comments, admins } = cache.board;
    return [items, comments, admins].every(Array.isArray) ? (cache as unknown as Fetched) : null;
  } catch {
    return null;
  }
}

export class BoardCache {
  /** Why the latest fetch failed. */
  failure: { at: number; message: string; retryAt: number } | null = null;
  /** What a deploy found that only git can tell, for the next prompt. */
  direct: { tip: string; commits: string[] } | null = null;
  private latest: Fetched | null = null;

  constructor(private readonly context: Context) {}

  /** The newer of what this process fetched and what any other left. */
  read(config: Config, reader: Reader, now: number): { board: Board | null; stale: SourceInfo['stale'] } {
    const cached = reader.file(cachePath(this.context, config, 'board'), parseCache)?.value;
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
    try {
      const cached = new FreshFiles().parse(cachePath(this.context, config, 'board'), parseCache);
      return (cached?.board.sync && cached.at > (own?.at ?? 0) ? cached : (own ?? cached))?.board ?? null;
    } catch {
      return own?.board ?? null;
    }
  }

  /** Never rejects. */
  async refresh(config: Config, signal?: AbortSignal): Promise<void> {
    const at = this.context.now();
    try {
      const [{ connect }, { loadBoard }] = await Promise.all([
        import('./forge/connect.ts'),
        import('./forge/load-board.ts'),
      ]);
      // A reading shows its last data rather than wait long for a rate limit.
      const { forge, close } = await connect(this.context, config, { seconds: signal ? 0 : 3 }, signal);
      const purpose = { kind: 'show', background: signal !== undefined } as const;
      const board = await loadBoard(forge, config, at, this.lastBoard(config), purpose).finally(close);
      await this.keep(config, board, at);
    } catch (error) {
      const retryAt = isRecord(error) && typeof error.retryAt === 'number' ? error.retryAt : 0;
      if (!signal?.aborted) this.failure = { at: this.context.now(), message: messageOf(error), retryAt };
    }
  }

  /** `at` is when the reading began, so that a slow one never replaces a later one. */
  async keep(config: Config, board: Board, at: number): Promise<void> {
    const key = cacheKey(config);
    if (this.latest?.key === key && this.latest.at > at) return;
    this.latest = { version: 1, key, at, board };
    this.failure = null;
    if (this.context.readOnly) return;
    const { writePrivately } = await import('../../files/write-file.ts');
    try {
      writePrivately(cachePath(this.context, config, 'board'), JSON.stringify(this.latest));
    } catch {
      // Without the file only the next start is emptier.
    }
  }
}
