import { setTimeout as sleep } from 'node:timers/promises';
import { causeOf, errnoOf, SwarmError } from '../model/errors.ts';
import { type Change, isRefusal, type Plan } from '../model/plan.ts';
import { createFolder } from './access.ts';
import { commit, Overtaken } from './commit.ts';
import { FreshFiles, UnreadableFile } from './fresh.ts';
import { branchAt, excludeOwnFiles } from './git-repository.ts';
import type { Intent } from './intent.ts';
import { type LockScope, withLock } from './lock.ts';
import { type Recovery, recover } from './recover.ts';
import { type Step, stepsOf } from './steps.ts';
import { tryStat } from './try-stat.ts';

export interface Planned {
  change: Change;
  steps: Step[];
}

export interface Transaction<T> {
  scope: LockScope;
  waitMs: number;
  stamp(): Pick<Intent, 'at' | 'actor' | 'action'>;
  plan(files: FreshFiles): Plan;
  /** These two run under the lock. */
  committed(planned: Planned): T;
  recovered(recovery: Recovery): void;
}

const ATTEMPTS = { overtaken: 20, unreadable: 4 };

/** Plans without a lock, and writes nothing. */
export function preview(plan: (files: FreshFiles) => Plan): Planned {
  const files = new FreshFiles();
  const change = plan(files);
  if (isRefusal(change)) throw new SwarmError(change.code, change.refusal);
  return { change, steps: stepsOf(change.edits, files) };
}

/** The write protocol: lock, finish what a crash left, read afresh, plan, commit; and again if overtaken. */
export async function transact<T>(transaction: Transaction<T>): Promise<T> {
  const { scope } = transaction;
  const tried = { overtaken: 0, unreadable: 0 };
  for (;;) {
    try {
      if (!tryStat(scope.folder)) {
        // A refusal must not leave a new folder behind.
        preview(transaction.plan);
        createFolder(scope.folder);
      }
      return await withLock(scope, transaction.waitMs, (held) => {
        if (!held.isOurs()) throw new Overtaken(scope.folder);
        recover(held, transaction.recovered);
        const planned = preview(transaction.plan);
        const { steps } = planned;
        if (steps.length > 0) excludeOwnFiles(scope.folder);
        const { summary, subject, memo, tell, quiet } = planned.change;
        const final = quiet ? 'it was only bookkeeping' : planned.change.final;
        const made = () => transaction.committed(planned);
        return steps.length > 0
          ? commit(
              held,
              { ...transaction.stamp(), branch: branchAt(scope.folder), summary, steps, subject, memo, final, tell },
              made,
            )
          : made();
      });
    } catch (error) {
      if (error instanceof Overtaken && ++tried.overtaken < ATTEMPTS.overtaken)
        await sleep((2 + Math.random() * 6) * tried.overtaken);
      else if (error instanceof UnreadableFile && ++tried.unreadable < ATTEMPTS.unreadable)
        await sleep(60 * tried.unreadable);
      else if (errnoOf(error))
        throw new SwarmError('failed', `${scope.folder}: ${causeOf(error)}. Nothing was written.`);
      else throw error;
    }
  }
}
