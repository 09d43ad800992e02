/** The side of a pending question that is blocked until it is answered. See `pending.ts` for the whole exchange. */
import { randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { tryStat } from '../../../files/try-stat.ts';
import { tryRemove } from '../../../files/write-file.ts';
import { HOUR, SECOND } from '../../../model/time.ts';
import { thisProcess } from '../../../programs/recorded-process.ts';
import { type WaitOptions, waitUntil } from '../waiting/wait-until.ts';
import { HEARTBEAT_MS, isWaiting, questionsIn, settlementsIn } from './pending.ts';

interface PendingWait extends Pick<WaitOptions<unknown>, 'signal' | 'timeout'> {
  folder: string;
  /** Starts the question's id, which ends in random characters so that no later question has the same. */
  idPrefix: string;
  question: object;
  /** Asked every second. The wait ends once this is true. */
  shouldGiveUp?(): boolean;
  /** Passes the answer on. The one who answered is told that it arrived only if this resolves. */
  deliver(answer: unknown): Promise<void>;
}

/** Says whether an answer was delivered. None is if the question is removed or given up. A time-out or a signal throws. */
export async function waitForAnswer({ folder, signal, timeout, ...wait }: PendingWait): Promise<boolean> {
  const [questions, settlements] = [questionsIn(folder), settlementsIn(folder)];
  const id = `${wait.idPrefix}-${randomBytes(3).toString('hex')}`;
  questions.write(id, { since: Date.now(), waiter: thisProcess(), question: { ...wait.question } });
  removeLeftovers(folder);
  const heartbeat = setInterval(() => questions.touch(id), HEARTBEAT_MS);
  const isOver = () =>
    settlements.modifiedMs(id) !== null || questions.modifiedMs(id) === null || wait.shouldGiveUp?.();
  // This fails if an answer was given first, and that answer then counts.
  const withdraw = () => settlements.create(id, { state: 'withdrawn' });
  try {
    const look = async () => (isOver() ? { answer: null } : { againInMs: SECOND });
    await waitUntil({ signal, timeout, paths: () => [questions.pathOf(id)], look }).catch((error) => {
      if (withdraw()) throw error;
    });
    const settlement = withdraw() ? null : settlements.read(id);
    if (settlement?.state !== 'answered') return false;
    await wait.deliver(settlement.answer);
    settlements.write(id, { state: 'delivered' });
    return true;
  } finally {
    clearInterval(heartbeat);
    questions.remove(id);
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
