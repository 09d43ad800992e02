/** Sends one merge to the forge, and finds out what became of it. */
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, SwarmError } from '../../../model/errors.ts';
import { ForgeError, hasStatus, isUncertain, type Pull } from '../forge/forge.ts';
import type { TrainPull } from '../formats/manifest.ts';
import { requireTip } from './checkout.ts';
import type { LoopSession } from './session.ts';

const WAITS_MS = [300, 700, 1000, 2000, 2000, 4000, 5000, 5000];
/** A forge works out in a queue whether a pull request can go in, afresh after each merge, and answers 405 until it knows. */
const BUSY_WAITS_MS = [...WAITS_MS, 10_000, 15_000, 15_000];
const MOST_LOST_REPLIES = 2;

/** A forge gives these the same status as a final refusal, so only its message tells them apart. */
const BUSY = /try again|being checked|was modified|out of date|not mergeable/i;
const IN_PROGRESS = /already in progress|is merging/i;

type Failure = 'lost' | 'in-progress' | 'busy' | 'limited' | 'refused';

function classify(error: unknown): Failure {
  if (isUncertain(error)) return 'lost';
  if (error instanceof ForgeError && error.retryAt !== null) return 'limited';
  if (!hasStatus(error, 405, 409)) throw error;
  if (IN_PROGRESS.test(messageOf(error))) return 'in-progress';
  return BUSY.test(messageOf(error)) ? 'busy' : 'refused';
}

/** `undefined` once the attempts are used up. */
const waitBeforeRetry = (failure: Failure, attempt: number) => (failure === 'busy' ? BUSY_WAITS_MS : WAITS_MS)[attempt];

/** The forge may still be at work on a request whose reply was lost, so one look is not enough. */
const waitsBeforeLookups = (failure: Failure, wait: number) => (failure === 'lost' ? [150, 600] : [wait]);

const unknownResult = (number: number, why: string) =>
  new SwarmError(
    'failed',
    `Whether #${number} merges is not known yet. ${why} Look at it, then run the same command to go on.`,
  );

/** Looks after each of the waits, and gives the pull request once it has merged. */
async function awaitMerged(
  session: LoopSession,
  { number, head }: TrainPull,
  waits: readonly number[],
): Promise<Pull | null> {
  const forge = await session.forge();
  for (const wait of waits) {
    await sleep(wait);
    const pull = await forge.pull(number).catch((error) => {
      throw unknownResult(number, `It cannot be looked up, so it was not sent again. ${messageOf(error)}`);
    });
    if (pull.state === 'merged' && pull.head === head) return pull;
  }
  return null;
}

/**
 * `check` runs before every attempt, and throws to stop it. A merge whose reply was lost may still be under way, so
 * from then on no refusal is taken to mean that nothing merged. Gives the merge commit, where that is known.
 */
export async function mergeOne(
  session: LoopSession,
  trainPull: TrainPull,
  check: (afterLostReply: boolean) => Promise<void>,
): Promise<string | null> {
  const forge = await session.forge();
  const { number, head } = trainPull;
  let lostReplies = 0;
  for (let attempt = 0; ; attempt++) {
    const stop = await check(lostReplies > 0).catch((error: unknown) => ({ error }));
    if (stop) return settle(session, trainPull, stop.error, lostReplies > 0);
    session.hasWritten = true;
    const reply = await forge.merge(number, head).catch((error: unknown) => ({ error, kind: classify(error) }));
    if (reply === null || typeof reply === 'string') return reply;
    lostReplies += Number(reply.kind === 'lost');
    const isFinal = ['refused', 'in-progress'].includes(reply.kind) || lostReplies === MOST_LOST_REPLIES;
    const wait = waitBeforeRetry(reply.kind, attempt);
    if (isFinal || wait === undefined)
      return settle(session, trainPull, reply.error, lostReplies > 0 || reply.kind === 'in-progress');
    const pull = await awaitMerged(session, trainPull, waitsBeforeLookups(reply.kind, wait));
    if (pull) return pull.mergeCommit;
  }
}

/** Ends the attempts. If a merge may be under way, it is watched before anything is said about it. */
async function settle(session: LoopSession, trainPull: TrainPull, error: unknown, mayBeUnderWay: boolean) {
  const { number } = trainPull;
  if (!mayBeUnderWay)
    throw error instanceof ForgeError
      ? new SwarmError('refused', `The forge would not merge #${number}. ${error.message}`)
      : error;
  session.job.progress(`Waiting for the forge to finish the merge of #${number}`);
  const pull = await awaitMerged(session, trainPull, [0, ...WAITS_MS]);
  if (pull) return pull.mergeCommit;
  throw unknownResult(number, messageOf(error));
}

/** The branch's commit after a merge. The forge can still show the former one for a moment. */
export async function tipAfter(session: LoopSession, before: string): Promise<string> {
  const forge = await session.forge();
  for (const wait of [0, ...WAITS_MS]) {
    await sleep(wait);
    const tip = requireTip(session, await forge.branchTip(session.config.branch));
    if (tip !== before) return tip;
  }
  return before;
}
