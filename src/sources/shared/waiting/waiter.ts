/**
 * Waits for the answer to a question that is kept in the agents' files. Only a record ends the wait: a decision made
 * through swarmtop, an abort report or a reply. Any other change, by hand or by git, is for the owner to pass on.
 */
import type { Outcome } from '../../../model/action.ts';
import { causeOf, SwarmError } from '../../../model/errors.ts';
import { SECOND } from '../../../model/time.ts';
import type { Job } from '../../system.ts';
import { waitUntil } from './wait-until.ts';
import { type MarkFields, removeDeadMarks, WaiterMark } from './waiter-marks.ts';

/** With no answer yet, `isMissing` says that the question is not in the files, as after a deletion or a `git stash`. */
export type Look<Answer> = { answer: Answer } | { isMissing: boolean };

export type WaitingJob = Omit<Job, 'inputs'> & { inputs: { timeout?: number } };

interface WaiterOptions {
  /** The source's folder. */
  folder: string;
  /** A fingerprint of the question, which is the same whenever the same command runs. */
  key: string;
  /** Whether it keeps a mark all the time. A source whose own files name the waiter needs one only while they are missing. */
  isAlwaysMarked: boolean;
}

interface Wait<Answer> {
  /** The line to show once the wait has begun. */
  waiting: string;
  /** What the inbox needs to show the question while it is missing. */
  copy: unknown;
  paths(): string[];
  look(): Look<Answer>;
}

/** A file that has been taken away gives no event when it comes back, so it is looked for more often. */
const POLL_MS = { there: 3 * SECOND, missing: SECOND / 2 };

export class Waiter {
  private readonly mark: WaiterMark;
  private readonly markFields: MarkFields;

  constructor(
    private readonly job: WaitingJob,
    private readonly options: WaiterOptions,
  ) {
    this.mark = new WaiterMark(options.folder);
    this.markFields = { key: options.key, id: null };
  }

  /** Runs the whole wait, from asking to printing. The mark comes before the question, so no answer can come between. */
  async run(work: () => Promise<Outcome>): Promise<Outcome> {
    const { folder, isAlwaysMarked } = this.options;
    removeDeadMarks(folder);
    try {
      if (isAlwaysMarked) this.mark.write(this.markFields);
    } catch (error) {
      this.mark.remove();
      throw new SwarmError('failed', `${folder}: ${causeOf(error)}. Nothing was written.`);
    }
    try {
      return await work();
    } finally {
      this.mark.remove();
    }
  }

  /** Waits until `look` finds the answer to the question with this id. */
  until<Answer>(id: string, { waiting, copy, paths, look }: Wait<Answer>): Promise<Answer> {
    const { job } = this;
    let hasBegun = false;
    this.updateMark({ id });
    return waitUntil<Answer>({
      signal: job.signal,
      timeout: job.inputs.timeout,
      paths,
      look: async () => {
        const found = look();
        if ('answer' in found) return found;
        if (!hasBegun) {
          hasBegun = true;
          job.forget();
          job.progress(waiting);
        }
        if (found.isMissing !== (this.markFields.missing !== undefined)) {
          this.updateMark({ missing: found.isMissing ? copy : undefined });
          const news = found.isMissing ? 'has left the files. That is no answer' : 'is back';
          job.progress(`The question ${news}; still waiting`);
        }
        return { againInMs: found.isMissing ? POLL_MS.missing : POLL_MS.there };
      },
    });
  }

  /** Prints the answer, and only then counts the agent as told. Throws if nobody reads this process's output any more. */
  async tell(outcome: Outcome): Promise<Outcome> {
    const { printResult } = this.job;
    try {
      await printResult?.(outcome);
    } catch {
      throw new SwarmError(
        'failed',
        'The answer could not be printed, as the output is closed. The same command gets it.',
      );
    }
    this.updateMark({ told: true });
    return printResult ? { ...outcome, printed: true } : outcome;
  }

  private updateMark(fields: Partial<MarkFields>): void {
    Object.assign(this.markFields, fields);
    try {
      if (this.options.isAlwaysMarked || this.markFields.missing) this.mark.write(this.markFields);
      else this.mark.remove();
    } catch {
      // Git may have removed the folder. The mark is made again once that is back.
    }
  }
}
