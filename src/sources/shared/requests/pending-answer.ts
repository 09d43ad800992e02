/** The side of a pending question that answers it. See `pending.ts` for the whole exchange. */
import { setTimeout as sleep } from 'node:timers/promises';
import { SwarmError } from '../../../model/errors.ts';
import { SECOND } from '../../../model/time.ts';
import { isWaiting, type PendingQuestion, questionsIn, settlementsIn } from './pending.ts';

const RECEIPT_WAIT_MS = 5 * SECOND;

/** `lost`: the process ended without passing the answer on. `unread`: it still runs, and has not read it yet. */
export type AnswerDelivery = 'delivered' | 'lost' | 'unread';

/** Gives the answer, and waits for the receipt. Throws a refusal if the question was settled or has gone. */
export async function answerPending(pending: PendingQuestion, answer: unknown): Promise<AnswerDelivery> {
  const { folder, id } = pending;
  const settlements = settlementsIn(folder);
  if (!isStillAsked(pending) || !settlements.create(id, { state: 'answered', answer })) {
    throw new SwarmError('refused', 'It has been answered already, or is no longer asked. Nothing was sent.');
  }
  // The waiting process watches only its question, so this is what wakes it.
  questionsIn(folder).touch(id);
  for (const deadline = Date.now() + RECEIPT_WAIT_MS; Date.now() < deadline; await sleep(20)) {
    // The receipt is written before the question goes, so these two are read in the opposite order.
    const isAsked = isStillAsked(pending);
    if (settlements.read(id)?.state === 'delivered') return 'delivered';
    if (!isAsked) return 'lost';
  }
  return 'unread';
}

function isStillAsked({ folder, id, waiter }: PendingQuestion): boolean {
  const touchedMs = questionsIn(folder).modifiedMs(id);
  return touchedMs !== null && isWaiting(waiter, touchedMs);
}
