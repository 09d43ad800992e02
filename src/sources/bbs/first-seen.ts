/** Dates the messages. The board stores no times, so the user's state folder records when each was first seen. */
import { join } from 'node:path';
import * as z from 'zod/mini';
import { StateStore } from '../../files/state-store.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { DAY, parseTime } from '../../model/time.ts';
import type { Context } from '../system.ts';
import type { BoardMessage } from './formats/board.ts';

/** A hostile board has 100,000 entries; a real one has seven. */
const MOST_KEPT = 100;

const recordSchema = z.object({ times: z.record(z.string(), z.number()) });

export class FirstSeen {
  private readonly store: StateStore<z.infer<typeof recordSchema>>;
  private readonly name: string;
  private times: Record<string, number> | null = null;

  constructor(
    folder: string,
    private readonly context: Context,
  ) {
    this.store = new StateStore(join(context.stateFolder, 'boards'), recordSchema);
    this.name = fingerprint(folder);
  }

  /** A message is no younger than the board that first showed it, nor than its id's day. */
  timesOf(postings: readonly BoardMessage[], boardMs: number): number[] {
    const known = this.times ?? this.store.read(this.name)?.times ?? {};
    const dated = postings.map(({ id, summary }) => {
      const key = fingerprint([id, summary]);
      return [key, Math.floor(Math.min(boardMs, endOfDay(id), known[key] ?? boardMs))] as const;
    });
    this.times = Object.fromEntries(dated.slice(-MOST_KEPT));
    const isNews = JSON.stringify(this.times) !== JSON.stringify(known);
    if (isNews && !this.context.readOnly) this.store.tryWrite(this.name, { times: this.times });
    return dated.map(([, time]) => time);
  }
}

function endOfDay(id: string): number {
  const day = parseTime(/^m-(\d{4})(\d\d)(\d\d)-/.exec(id)?.slice(1).join('-'));
  return day === null ? Number.POSITIVE_INFINITY : day + DAY - 1000;
}
