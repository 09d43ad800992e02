/** The evidence that tells what git did to a file from what a person did. docs/guarantees.md gives the rules. */
import { readdirSync, type Stats } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { branchAt, type Repository } from '../../../files/git-repository.ts';
import { realPath } from '../../../files/real-path.ts';
import { tryStat } from '../../../files/try-stat.ts';
import { type GitQuery, gitIn } from '../../../programs/git-files.ts';
import type { Runner } from '../../../programs/run.ts';
import type { GitCleanSentinel } from './clean-sentinel.ts';

/** Compare two of these to learn what git has done in between. */
export interface GitState {
  /** When git last took or released a lock, which every command but `git clean` does when it writes files. */
  lastRunMs: number;
  branch: string;
}

export class GitActivity {
  private readonly git: GitQuery;
  private known: GitState | undefined;

  constructor(
    readonly repository: Repository,
    private readonly sentinel: GitCleanSentinel,
    run: Runner,
    /** A file that asking the question changed, and that no one would change back in order to answer it. */
    private readonly witness?: string,
  ) {
    this.git = gitIn(run, repository.root);
  }

  /** It costs one `stat` while git does nothing. */
  state(): GitState {
    const { commonFolder } = this.repository;
    const lastRunMs = tryStat(commonFolder)?.mtimeMs ?? 0;
    // File times move in steps, so a very recent one does not show that nothing has happened since.
    if (this.known?.lastRunMs === lastRunMs && Date.now() - lastRunMs > 2000) return this.known;
    this.known = { lastRunMs, branch: branchAt(this.repository.root) ?? '' };
    return this.known;
  }

  isRunning(): boolean {
    try {
      return readdirSync(this.repository.commonFolder).some((name) => /^(?:index|HEAD)\b.*\.lock$/.test(name));
    } catch {
      return false;
    }
  }

  hasRunSince(fileTimeMs: number): boolean {
    const hasClockGoneBack = fileTimeMs > Date.now() + 1000;
    return this.isRunning() || this.state().lastRunMs >= fileTimeMs || hasClockGoneBack;
  }

  /** `git apply -R` and `git checkout -p` take no lock. They show in the witness, which is as git tracks it again. */
  async hasRevertedOthers(): Promise<boolean> {
    if (this.witness === undefined) return false;
    const name = this.nameOf(this.witness);
    const [tracked, actual] = await Promise.all([
      this.git('rev-parse', `:${name}`),
      this.git('hash-object', '--', name),
    ]);
    return tracked !== null && tracked === actual && !this.wasWitnessAdded(tracked);
  }

  /** The witness also equals git's copy after it has been added, but then git's object is the younger of the two. */
  private wasWitnessAdded(blob: string): boolean {
    return this.objectBornAt(blob) >= (tryStat(this.witness ?? '')?.ctimeMs ?? 0);
  }

  /** 0 for an object that is packed, and so not new. */
  private objectBornAt(id: string): number {
    return tryStat(join(this.repository.commonFolder, 'objects', id.slice(0, 2), id.slice(2)))?.birthtimeMs ?? 0;
  }

  /** Whether git may have written this file: it has run since, and it had this very content beforehand. */
  async mayHaveWritten(path: string, { ctimeMs, birthtimeMs }: Stats): Promise<boolean> {
    if (!this.hasRunSince(birthtimeMs || ctimeMs)) return false;
    const blob = await this.git('hash-object', '--', this.nameOf(path));
    // If git cannot be asked, the change is in doubt, and so it is no answer.
    if (blob === null) return true;

    if ((await this.git('cat-file', '-e', blob)) === null) return (await this.git('rev-parse', '--git-dir')) === null;
    // An object that is younger than the file was made from it, by a `git add` after the edit.
    return this.objectBornAt(blob) <= ctimeMs;
  }

  /** Whether `git clean` may have removed this file. It takes no lock, and leaves no trace in git's folder. */
  async mayHaveCleaned(path: string): Promise<boolean> {
    const name = this.nameOf(path);
    const tracked = await this.git('ls-files', '-z', '--', dirname(name));
    if (tracked === null) return true;
    if (tracked.split('\0').includes(name)) return false;
    // Without `-d` it spares the sentinel, but then it enters only folders that hold tracked files.
    return tracked !== '' || !this.sentinel.isIntact();
  }

  /** The file as a checkout, a reset or a stash leaves it; `null` if git does not track it. */
  trackedText(path: string): Promise<string | null> {
    return this.git('cat-file', 'blob', `:${this.nameOf(path)}`);
  }

  async stashes(): Promise<string[]> {
    return (await this.git('stash', 'list', '--format=%H'))?.match(/\w+/g) ?? [];
  }

  private nameOf(path: string): string {
    return relative(this.repository.root, realPath(path));
  }
}
