/** The side of a pending question that is blocked until it is answered. See `pending.ts` for the whole exchange. */
import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, utimesSync, watch } from 'node:fs';
import { join } from 'node:path';
import { tryStat } from '../../files/try-stat.ts';
import { tryRemove, writePrivately } from '../../files/write-file.ts';
import { HOUR, SECOND } from '../../model/time.ts';
import { thisProcess } from '../../programs/recorded-process.ts';
import { HEARTBEAT_MS, isWaiting, questionPath, questionsIn, settlementPath } from './pending.ts';
import { readSettlement, settleOnce } from './pending-settlement.ts';

export interface Wait {
  folder: string;
  /** Starts the question's id, which ends in random characters so that no later question has the same. */
  idPrefix: string;
  question: object;
  signal?: AbortSignal;
  /** Asked every second. The wait ends once this is true. */
  shouldGiveUp?(): boolean;
  /** Passes the answer on. The one who answered is told that it arrived only if this resolves. */
  deliver(answer: unknown): Promise<void>;
}

/** `removed` means that someone deleted the question's file. */
export type WaitEnding = 'delivered' | 'gave up' | 'removed';

export async function waitForAnswer(wait: Wait): Promise<WaitEnding> {
  const location = { folder: wait.folder, id: `${wait.idPrefix}-${randomBytes(3).toString('hex')}` };
  const [path, answerPath] = [questionPath(location), settlementPath(location)];
  questionsIn(wait.folder).write(location.id, {
    since: Date.now(),
    waiter: thisProcess(),
    question: { ...wait.question },
  });
  removeLeftovers(wait.folder);
  try {
    await until(wait, path, () => existsSync(answerPath) || !existsSync(path) || Boolean(wait.shouldGiveUp?.()));
    if (!existsSync(path) && !existsSync(answerPath)) return 'removed';
    // An answer that was given first wins over a time-out or a signal.
    const settlement = settleOnce(answerPath, { state: 'withdrawn' }) ? null : readSettlement(answerPath);
    if (settlement?.state !== 'answered') return 'gave up';
    await wait.deliver(settlement.answer);
    writePrivately(answerPath, JSON.stringify({ state: 'delivered' }));
    return 'delivered';
  } finally {
    tryRemove(path);
  }
}

/** Events in the folder make the wait prompt, and looking every second makes it certain. */
async function until({ folder, signal }: Wait, path: string, isOver: () => boolean): Promise<void> {
  let wake = () => {};
  const stopWatching = watchIfPossible(folder, () => wake());
  const timers = [setInterval(() => wake(), SECOND), setInterval(() => touch(path), HEARTBEAT_MS)];
  signal?.addEventListener('abort', () => wake(), { once: true });
  try {
    while (!signal?.aborted && !isOver()) {
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
  } finally {
    stopWatching();
    for (const timer of timers) clearInterval(timer);
  }
}

/** Calls `changed` on any event in the folder, and returns what stops that. The caller must also poll. */
export function watchIfPossible(folder: string, changed: () => void): () => void {
  try {
    const watcher = watch(folder, changed).on('error', () => {});
    return () => watcher.close();
  } catch {
    return () => {};
  }
}

function touch(path: string): void {
  try {
    utimesSync(path, new Date(), new Date());
  } catch {
    // The question has been removed, which the wait notices by itself.
  }
}

/** Removes old receipts, and the questions of processes that were killed. */
function removeLeftovers(folder: string): void {
  for (const name of readdirSync(folder)) {
    const path = join(folder, name);
    const modifiedMs = tryStat(path)?.mtimeMs ?? Date.now();
    if (Date.now() - modifiedMs < HOUR) continue;
    // A process that was suspended for hours still waits.
    const waiter = questionsIn(folder).read(name.replace(/\.\w+$/, ''))?.waiter;
    if (!waiter || !isWaiting(waiter, modifiedMs)) tryRemove(path);
  }
}
