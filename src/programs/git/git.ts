/**
 * The one way to run git. `WorkGit`, `ScratchGit`, `DiffGit` and the team loop's `TrainGit` each add the commands of one job.
 * Names that come from outside are full refs or follow `--end-of-options`, so that git never reads one as an option.
 */
import { existsSync } from 'node:fs';
import { SwarmError } from '../../model/errors.ts';
import { oneLine, shorten } from '../../model/text.ts';
import { MINUTE, SECOND } from '../../model/time.ts';
import type { RunResult } from '../child-process.ts';
import type { Environment, Runner, RunOptions } from '../run.ts';

export const HEADS = 'refs/heads/';

/** Git sets these for a hook. Left in place, they would turn a command meant for a worktree on the user's own. */
export const GIT_LOCATION_UNSET: Environment = Object.fromEntries(
  ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_COMMON_DIR', 'GIT_PREFIX'].map((name) => [name, undefined]),
);

/** The author of commits that never reach one of the owner's branches. */
export const OWN_IDENTITY: Environment = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((who) => [
    [`GIT_${who}_NAME`, 'swarmtop'],
    [`GIT_${who}_EMAIL`, 'swarmtop@invalid'],
  ]),
);

export const NO_HOOKS = ['core.hooksPath=/dev/null', 'core.fsmonitor=false'];
/** A partial clone would fetch a missing object, with the commands that its config names. */
export const NO_FETCH: Environment = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '' };
/** Git never prompts, speaks English, and takes no lock that could make someone else's command fail. */
const ENV = { ...GIT_LOCATION_UNSET, GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0', LANGUAGE: 'en' };

/** Each entry is two letters, a space and a path. */
export const STATUS = [
  'status',
  '--porcelain',
  '-z',
  '--no-renames',
  '--untracked-files=all',
  '--ignore-submodules=dirty',
];

export interface GitOptions {
  /** Each is given to git with `-c`. */
  settings?: readonly string[];
  env?: Environment;
  /** The default is long, because a hook may run a whole test suite. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** For looking at a repository that agents write to: git runs none of its programs, and takes paths literally. */
export const ONLY_READING = {
  settings: NO_HOOKS,
  env: { ...NO_FETCH, GIT_LITERAL_PATHSPECS: '1' },
  timeoutMs: 30 * SECOND,
} satisfies GitOptions;

export interface Worktree {
  path: string;
  /** `null` where its head is detached. */
  branch: string | null;
  isBeingMade: boolean;
}

export const splitAtZeros = (output: string): string[] => output.split('\0').filter(Boolean);

/** Git has one exit code for every fatal error, so only its words tell this one apart. */
export const isNoRepository = (words: string): boolean => words.includes('not a git repository');

/** Git in one folder. */
export class Git {
  constructor(
    protected readonly run: Runner,
    readonly folder: string,
    protected readonly options: GitOptions = {},
  ) {}

  /** The same git in another folder. */
  in(folder: string): this {
    return Object.assign(Object.create(Object.getPrototypeOf(this)), this, { folder });
  }

  /** `null` if the revision names no commit. */
  commitOf(revision: string): Promise<string | null> {
    return this.query(['rev-parse', '--quiet', '--verify', '--end-of-options', `${revision}^{commit}`]);
  }

  async hasCommit(commit: string): Promise<boolean> {
    return (await this.commitOf(commit)) !== null;
  }

  treeOf(revision: string): Promise<string> {
    return this.line(['rev-parse', '--verify', '--end-of-options', `${revision}^{tree}`]);
  }

  async isAncestor(commit: string, of: string): Promise<boolean> {
    return (await this.query(['merge-base', '--is-ancestor', '--end-of-options', commit, of])) !== null;
  }

  /** The files and whole folders here that git ignores. */
  ignored(): Promise<string[]> {
    return this.list(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
  }

  /** The files that a merge has left in conflict. */
  conflicts(): Promise<string[]> {
    return this.list(['diff', '--name-only', '-z', '--diff-filter=U']);
  }

  /** The main checkout comes first. */
  async worktrees(): Promise<Worktree[]> {
    const args = ['worktree', 'list', '--porcelain'];
    // Before 2.36 git has no -z.
    const zeroed = await this.tryOutput([...args, '-z']);
    const listed = zeroed ?? (await this.output(args)).replaceAll('\n', '\0');
    const entries = listed.split('\0\0').filter(Boolean);
    return entries.map(splitAtZeros).map((fields) => {
      const after = (start: string) => fields.find((field) => field.startsWith(start))?.slice(start.length) ?? null;
      const isBeingMade = after('locked ') === 'initializing';
      return { path: after('worktree ') ?? '', branch: after(`branch ${HEADS}`), isBeingMade };
    });
  }

  /** Where a branch has been, when it got there and what moved it, oldest first. It is empty for a missing branch. */
  async reflog(branch: string): Promise<{ commit: string; ms: number; subject: string }[]> {
    const options = ['--walk-reflogs', '--no-show-signature', '--date=unix', '--format=%H %gd %gs'];
    const listed = (await this.tryOutput(['log', ...options, HEADS + branch, '--'])) ?? '';
    return [...listed.matchAll(/^(\w+) \S+@\{(\d+)\} ?(.*)$/gm)]
      .map(([, commit = '', seconds, subject = '']) => ({ commit, ms: Number(seconds) * SECOND, subject }))
      .reverse();
  }

  /** What a command printed. It throws if the command failed. */
  async output(args: readonly string[], options?: Partial<RunOptions>): Promise<string> {
    const result = await this.attempt(args, options);
    if (result.code !== 0) throw this.failure(args, result);
    return result.stdout;
  }

  /** What a command printed, or `null` if it failed. It throws unless git ran to its end, so a cancelled check is no "no". */
  async tryOutput(args: readonly string[]): Promise<string | null> {
    const result = await this.attempt(args);
    if (result.ending !== 'exited') throw this.failure(args, result);
    return result.code === 0 ? result.stdout : null;
  }

  protected async line(args: readonly string[], options?: Partial<RunOptions>): Promise<string> {
    return (await this.output(args, options)).replace(/\n$/, '');
  }

  protected async list(args: readonly string[]): Promise<string[]> {
    return splitAtZeros(await this.output(args));
  }

  /** The line that a command printed, or `null` if its answer was no, which is exit code 1. */
  protected async query(args: readonly string[]): Promise<string | null> {
    const result = await this.attempt(args);
    if (result.code !== 0 && result.code !== 1) throw this.failure(args, result);
    return result.code === 0 ? result.stdout.trim() : null;
  }

  protected attempt(args: readonly string[], options: Partial<RunOptions> = {}): Promise<RunResult> {
    const { settings = [], env, timeoutMs = 30 * MINUTE, signal } = this.options;
    const all = { cwd: this.folder, timeoutMs, signal, ...options, env: { ...ENV, ...env, ...options.env } };
    return this.run('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], all);
  }

  protected failure(args: readonly string[], { ending, code, stderr, stdout }: RunResult): SwarmError {
    const command = args.find((word, at) => !word.startsWith('-') && args[at - 1] !== '-c');
    // A remote's address may hold a password.
    const words = (stderr || stdout).replace(/\/\/[^/@\s]+@/g, '//').slice(-1000);
    const cause = {
      missing: existsSync(this.folder) ? 'git is not installed' : 'the folder does not exist',
      timeout: 'it took too long',
      cancelled: 'it was cancelled',
      exited: shorten(oneLine(words), 600).replace(/\.$/, '') || `it, or a hook, exited with ${code}`,
    }[ending];
    return new SwarmError('failed', `git ${command} failed in ${this.folder}: ${cause}.`);
  }
}

/** What a command that only reads printed, or `null` if it failed in any way. */
export const readWithGit = (run: Runner, folder: string, args: readonly string[]): Promise<string | null> =>
  new Git(run, folder, ONLY_READING).output(args).catch(() => null);
