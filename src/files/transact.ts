import { setTimeout as sleep } from 'node:timers/promises';
import { causeOf, errnoOf, SwarmError } from '../model/errors.ts';
import { type Change, type Plan, throwIfRefused } from '../model/plan.ts';
import { createFolder } from './access.ts';
import { type CommitMonitor, ConcurrentWriteError, commit } from './commit.ts';
import { FreshFiles, UnreadableFile } from './fresh.ts';
import { branchAt, excludeOwnFiles } from './git-repository.ts';
import type { WriteIntent } from './intent.ts';
import { type LockScope, withLock } from './lock.ts';
import { type Recovery, recover } from './recover.ts';
import type { ReplacedFiles } from './replaced-files.ts';
import { stepsOf, type WriteStep } from './steps.ts';
import { tryStat } from './try-stat.ts';

interface PlannedChange {
  change: Change;
  steps: WriteStep[];
}

export interface Transaction<T> {
  scope: LockScope;
  waitMs: number;
  replaced: ReplacedFiles;
  monitor?: CommitMonitor;
  stamp(): Pick<WriteIntent, 'at' | 'actor' | 'through' | 'action' | 'undoes'>;
  plan(files: FreshFiles): Plan;
  /** The size that the change may not take a file past. */
  limitOf?(path: string): number;
  /** These two run under the lock. */
  committed(planned: PlannedChange): T;
  recovered(recovery: Recovery): void;
}

/** How often a change is planned while another writer keeps overtaking it, or while a file looks half written. */
const ATTEMPTS = { overtaken: 20, unreadable: 4 };

/** Plans without a lock, and writes nothing. */
export function previewChange({ plan, limitOf }: Pick<Transaction<unknown>, 'plan' | 'limitOf'>): PlannedChange {
  const files = new FreshFiles(limitOf);
  const change = throwIfRefused(plan(files));
  return { change, steps: stepsOf(change.edits, files) };
}

/** The write protocol: lock, finish what a crash left, read afresh, plan, commit; and again if overtaken. */
export async function transact<T>(transaction: Transaction<T>): Promise<T> {
  const tried = { overtaken: 0, unreadable: 0 };
  for (;;) {
    try {
      return await attempt(transaction);
    } catch (error) {
      if (errnoOf(error))
        throw new SwarmError('failed', `${transaction.scope.folder}: ${causeOf(error)}. Nothing was written.`);
      if (error instanceof ConcurrentWriteError && ++tried.overtaken < ATTEMPTS.overtaken)
        await sleep((2 + Math.random() * 6) * tried.overtaken);
      else if (error instanceof UnreadableFile && ++tried.unreadable < ATTEMPTS.unreadable)
        await sleep(60 * tried.unreadable);
      else throw error;
    }
  }
}

function attempt<T>(transaction: Transaction<T>): Promise<T> {
  const { folder } = transaction.scope;
  if (!tryStat(folder)) {
    // A refusal must not leave a new folder behind.
    previewChange(transaction);
    createFolder(folder);
  }
  return withLock(transaction.scope, transaction.waitMs, (held) => {
    if (!held.isOurs()) throw new ConcurrentWriteError(folder);
    recover(held, transaction.recovered);
    const planned = previewChange(transaction);
    const { steps, change } = planned;
    if (steps.length === 0) return transaction.committed(planned);
    excludeOwnFiles(folder);
    const { summary, subject, subjects, memo, tell } = change;
    const final = change.quiet ? 'it was only bookkeeping' : change.final;
    const intent = {
      ...transaction.stamp(),
      branch: branchAt(folder),
      summary,
      steps,
      subject,
      subjects,
      memo,
      final,
      tell,
    };
    return commit(held, intent, () => transaction.committed(planned), transaction.replaced, transaction.monitor);
  });
}
