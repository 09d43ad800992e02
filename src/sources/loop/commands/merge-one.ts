/** Sends one merge to the forge, and finds out what became of it. */
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../model/errors.ts';
import { hasStatus, type Pull } from '../forge/forge.ts';
import { once } from '../forge/once.ts';
import type { Car } from '../records/manifest.ts';
import { requireTip } from './checkout.ts';
import { refused, type Session } from './session.ts';

/** After each merge a forge works out afresh whether the next one can go in, and answers 405 until it knows. */
const BUSY_WAITS_MS = [300, 700, 1000, 2000, 2000, 4000, 5000, 5000];

/** `check` runs before every attempt, and throws to stop it. */
export async function mergeOne(
  session: Session,
  { number, head }: Car,
  check: () => Promise<void>,
): Promise<Pull | null> {
  const forge = await session.forge();
  const lookUp = async () => {
    const pull = await forge.pull(number);
    return pull.state === 'merged' && pull.head === head ? pull : undefined;
  };
  const send = async () => {
    // A request that seemed lost may have landed after all.
    const landed = await lookUp();
    if (landed) return landed;
    await check();
    session.hasWritten = true;
    await forge.merge(number, head);
    return null;
  };
  for (let attempt = 0; ; attempt++) {
    try {
      return await once<Pull | null>(`the merge of #${number}`, send, lookUp);
    } catch (error) {
      if (!hasStatus(error, 405, 409)) throw error;
      const wait = /try again|being checked|was modified|out of date|not mergeable/i.test(messageOf(error))
        ? BUSY_WAITS_MS[attempt]
        : undefined;
      if (wait === undefined) throw refused(`The forge would not merge #${number}. ${messageOf(error)}`);
      await sleep(wait);
    }
  }
}

/** The branch's address can trail a merge by a moment. */
export async function tipAfter(session: Session, before: string, pull: Pull | null): Promise<string> {
  const forge = await session.forge();
  for (const wait of [0, ...BUSY_WAITS_MS]) {
    await sleep(wait);
    const tip = requireTip(session, await forge.branchTip(session.config.branch));
    if (tip !== before) return tip;
  }
  return pull?.mergeCommit ?? before;
}
