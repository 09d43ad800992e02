/**
 * Waits for the answer to a question that is kept in the agents' files, where git can change it too. A source puts its
 * question in its files, names the few files that could come to hold the answer, and says what each version of them means.
 */
import { join } from 'node:path';
import { findRepository } from '../../../files/git-repository.ts';
import { StateStore } from '../../../files/state-store.ts';
import type { Outcome } from '../../../model/action.ts';
import { causeOf, SwarmError } from '../../../model/errors.ts';
import { fingerprint } from '../../../model/fingerprint.ts';
import { SECOND } from '../../../model/time.ts';
import type { Context, Job } from '../../system.ts';
import { GitCleanSentinel } from './clean-sentinel.ts';
import { collectGarbage } from './collect-garbage.ts';
import { GitActivity, type GitState } from './git-activity.ts';
import { type QuestionNote, questionNoteSchema } from './question-note.ts';
import { waitUntil } from './wait-until.ts';
import { type MarkFields, removeDeadMarks, WaiterMark } from './waiter-marks.ts';
import { type FileVersion, WatchedFile } from './watched-file.ts';

export type QuestionStatus<Answer> =
  | { state: 'open' }
  /** Git has taken the question out of the files, as a stash or a branch switch does. The wait goes on. */
  | { state: 'displaced' }
  | { state: 'answered'; answer: Answer };

export type WaitingJob = Omit<Job, 'inputs'> & { inputs: { timeout?: number } };

interface WaiterOptions {
  /** The source's folder. */
  folder: string;
  /** A fingerprint of the question, which is the same whenever the same command runs. */
  key: string;
  /** Who waits, and for what: `backend waits for a decision on 02-api`. */
  description: string;
  /** The folder for its note, in the user's state folder. */
  notes: string;
  /** Whether it keeps a mark all the time. A source whose own files name the waiter needs one only for a warning. */
  isAlwaysMarked: boolean;
  /** A file that asking changes and no answer changes back, such as a log. If it is reverted too, git was at work. */
  witness?: string;
}

/** A file that git has taken away gives no event when it comes back, so it is looked for more often. */
const POLL_MS = { open: 3 * SECOND, displaced: SECOND / 2 };

export class Waiter {
  /** The note of an earlier run of the same command, which ended without its answer. */
  readonly earlier: QuestionNote | null;
  isDisplaced = false;
  private readonly notes: StateStore<QuestionNote>;
  private readonly noteName: string;
  private readonly mark: WaiterMark;
  private readonly markFields: MarkFields;
  private readonly sentinel: GitCleanSentinel;
  private readonly git: GitActivity | null;
  private readonly gitAtStart: GitState | undefined;
  private readonly files: WatchedFile[] = [];
  private note: QuestionNote | null = null;
  /** The branches on which the question has been seen open, the latest last. */
  private readonly branches: (string | undefined)[];

  constructor(
    private readonly job: WaitingJob,
    context: Context,
    private readonly options: WaiterOptions,
  ) {
    const { folder, key, notes } = options;
    this.notes = new StateStore(join(context.stateFolder, notes), questionNoteSchema);
    this.noteName = fingerprint([folder, key]);
    this.earlier = this.notes.read(this.noteName);
    this.mark = new WaiterMark(folder);
    this.markFields = { key, id: null };
    this.sentinel = new GitCleanSentinel(folder);
    const repository = findRepository(folder);
    this.git = repository && new GitActivity(repository, this.sentinel, context.run, options.witness);
    this.gitAtStart = this.git?.state();
    this.branches = [this.gitAtStart?.branch];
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
    if (this.git) this.sentinel.create();
    try {
      return await work();
    } finally {
      this.sentinel.remove();
      this.mark.remove();
    }
  }

  /**
   * Whether git made this file as it is now, or removed it. `meaningOf` gives the part of a text that could be an answer:
   * an edit that left that part as git had it changes nothing.
   */
  async isLeftByGit(path: string, meaningOf: (version: FileVersion) => unknown = () => null): Promise<boolean> {
    if (!this.git) return false;
    const versions = await new WatchedFile(path, this.git, this.git.state(), this.earlier?.files?.[path]).look();
    const [latest] = versions
      .slice(-1)
      .map((version) => (version.content.state === 'missing' ? null : fingerprint(meaningOf(version))));
    return latest === null || versions.some((version) => version.byGit && fingerprint(meaningOf(version)) === latest);
  }

  /** Whether a stash has been made since the earlier run asked. Asking again would then make `git stash pop` fail. */
  async mayBeStashed(): Promise<boolean> {
    const known = this.earlier?.stashes;
    return known !== undefined && ((await this.git?.stashes()) ?? []).some((stash) => !known.includes(stash));
  }

  /** Records which question this waits for. With `isStashed`, it is the earlier run's, and is not in the files now. */
  async asked(id: string, { details, isStashed = false }: { details?: unknown; isStashed?: boolean } = {}) {
    this.updateMark({ id });
    const { stashes, files } = isStashed
      ? (this.earlier ?? {})
      : { stashes: await this.git?.stashes(), files: this.earlier?.files };
    this.note = { id, details, stashes, files };
    this.notes.tryWrite(this.noteName, this.note);
  }

  watch(path: string): WatchedFile {
    const file = new WatchedFile(path, this.git, this.gitAtStart, this.earlier?.files?.[path]);
    this.files.push(file);
    return file;
  }

  /** An edit on another branch is an edit of another file, which only has the same path. */
  isOnQuestionsBranch({ branch }: FileVersion): boolean {
    return this.branches.includes(branch);
  }

  /** Waits until `check` finds an answer. `waiting` is the line to show once the wait has begun. */
  until<Answer>(waiting: string, check: () => Promise<QuestionStatus<Answer>>): Promise<Answer> {
    const { job, git } = this;
    let hasBegun = false;
    return waitUntil<Answer>({
      signal: job.signal,
      timeout: job.inputs.timeout,
      // Git's folder is watched too, so that what git did a moment ago is not blamed for a person's next edit.
      paths: () => [...this.files.map(({ path }) => path), ...(git ? [git.repository.commonFolder] : [])],
      look: async () => {
        const branch = git?.state().branch;
        const status = await check();
        if (status.state === 'answered') return status;
        if (status.state === 'open') this.rememberOpen(branch);
        if (!hasBegun) {
          hasBegun = true;
          job.forget();
          await collectGarbage();
          job.progress(waiting);
        }
        this.setDisplaced(status.state === 'displaced');
        if (git) this.sentinel.restore();
        return { againInMs: POLL_MS[status.state] };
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
    this.notes.remove(this.noteName);
    return printResult ? { ...outcome, printed: true } : outcome;
  }

  private rememberOpen(branch: string | undefined): void {
    if (this.branches.at(-1) !== branch) this.branches.push(branch);
    const files = Object.fromEntries(this.files.flatMap(({ path, identity }) => (identity ? [[path, identity]] : [])));
    if (!this.git || !this.note || fingerprint(files) === fingerprint(this.note.files)) return;
    this.note = { ...this.note, files };
    this.notes.tryWrite(this.noteName, this.note);
  }

  private setDisplaced(isDisplaced: boolean): void {
    if (isDisplaced === this.isDisplaced) return;
    this.isDisplaced = isDisplaced;
    const displaced = `${this.options.description}, but git has changed the files that held the question`;
    this.updateMark({
      displaced: isDisplaced ? displaced : undefined,
      branch: this.branches.at(-1),
      details: this.note?.details,
    });
    this.job.progress(
      isDisplaced
        ? 'Git has changed the files that held the question. That is no answer; still waiting'
        : 'The question is back; still waiting',
    );
  }

  private updateMark(fields: Partial<MarkFields>): void {
    Object.assign(this.markFields, fields);
    try {
      if (this.options.isAlwaysMarked || this.markFields.displaced) this.mark.write(this.markFields);
      else this.mark.remove();
    } catch {
      // Git may have removed the folder. The mark is made again once that is back.
    }
  }
}
