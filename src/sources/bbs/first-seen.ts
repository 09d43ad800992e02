/** The board keeps no times, and its own moves with every message. So the user's state folder says when each was there. */
import { join } from 'node:path';
import { readBytes } from '../../files/read-bytes.ts';
import { writePrivately } from '../../files/write-file.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { isRecord } from '../../model/json-value.ts';
import { LIMITS } from '../../model/limits.ts';
import { DAY, parseTime } from '../../model/time.ts';
import type { Context } from '../system.ts';
import type { Posting } from './board.ts';

/** A hostile board has 100,000 entries; a real one has seven. */
const MOST_KEPT = 100;

export class FirstSeen {
  private readonly path: string;
  private times: Record<string, unknown> | null = null;

  constructor(
    folder: string,
    private readonly context: Context,
  ) {
    this.path = join(context.stateFolder, 'boards', `${fingerprint(folder)}.json`);
  }

  /** A message is no younger than the board that first showed it, nor than its id's day. */
  timesOf(postings: readonly Posting[], boardMs: number): number[] {
    const known = this.times ?? this.load();
    const dated = postings.map(({ id, summary }) => {
      const key = fingerprint([id, summary]);
      const seen = known[key];
      return [key, Math.floor(Math.min(boardMs, endOfDay(id), typeof seen === 'number' ? seen : boardMs))] as const;
    });
    this.times = Object.fromEntries(dated.slice(-MOST_KEPT));
    if (JSON.stringify(this.times) !== JSON.stringify(known)) this.save();
    return dated.map(([, time]) => time);
  }

  private load(): Record<string, unknown> {
    try {
      const { version, times } = JSON.parse(readBytes(this.path, LIMITS.smallFileBytes)?.toString() ?? '{}');
      return version === 1 && isRecord(times) ? times : {};
    } catch {
      return {};
    }
  }

  /** A state folder that cannot be written must not stop the reading. */
  private save(): void {
    try {
      if (!this.context.readOnly) writePrivately(this.path, JSON.stringify({ version: 1, times: this.times }));
    } catch {}
  }
}

function endOfDay(id: string): number {
  const day = parseTime(/^m-(\d{4})(\d\d)(\d\d)-/.exec(id)?.slice(1).join('-'));
  return day === null ? Number.POSITIVE_INFINITY : day + DAY - 1000;
}
