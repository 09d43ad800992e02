/**
 * Diffs of an agent's git repository. Only plumbing is used, so nothing is written or locked there, and every setting
 * through which the repository could name a program is overridden.
 */
import { SwarmError } from '../model/errors.ts';
import { readWithGit, whyGitFailed } from './git-files.ts';
import type { Runner, RunOptions, RunResult } from './run.ts';

const TIMEOUT_MS = 30_000;
/** git looks for changes inside a submodule by running itself there, with that repository's config. */
const PATCH = [
  '--patch',
  '--find-renames',
  '--no-ext-diff',
  '--no-textconv',
  '--no-color',
  '--ignore-submodules=dirty',
];
const DEFAULT_BRANCHES = ['refs/remotes/origin/HEAD', 'refs/heads/main', 'refs/heads/master', 'refs/heads/trunk'];
const HEADS = 'refs/heads/';

interface PatchLimits {
  /** A larger file is listed as a binary one. */
  fileBytes: number;
  /** git is stopped once it has printed this much. */
  characters: number;
}

/** Starting git costs more than most of its answers, so the branches are read once, together. */
interface Refs {
  /** By full name: the local branches, and the remote's default one. */
  commits: Map<string, string>;
  /** The branch that is checked out. */
  branch: string | null;
}

/** A checkout, as its `.git` describes it. */
export interface Checkout {
  top: string;
  /** Whether it is a linked worktree. */
  isLinked: boolean;
}

function parseRefs(listed: string): Refs {
  const rows = [...listed.matchAll(/^(\w+) (\S+) ?(\*?)/gm)];
  const commits = new Map(rows.map(([, commit = '', name = '']) => [name, commit]));
  return { commits, branch: rows.find((row) => row[3] === '*')?.[2]?.slice(HEADS.length) ?? null };
}

export class Repository {
  private constructor(
    private readonly run: Runner,
    private readonly signal: AbortSignal,
    readonly checkout: Checkout,
    private readonly settings: readonly string[],
    private readonly refs: Refs,
  ) {}

  /** `checkout` is the one that holds `folder`. It gives `null` if git finds no repository there after all. */
  static async open(run: Runner, folder: string, checkout: Checkout, signal: AbortSignal): Promise<Repository | null> {
    const probe = new Repository(run, signal, { ...checkout, top: folder }, [], parseRefs(''));
    const [refs, filters] = await Promise.all([
      probe.call(['for-each-ref', '--format=%(objectname) %(refname) %(HEAD)', HEADS, 'refs/remotes/origin/HEAD']),
      probe.query('config', '--null', '--name-only', '--get-regexp', String.raw`^filter\.`),
    ]);
    // git has one exit code for every fatal error, so only its words tell this one apart.
    if (refs.stderr.includes('not a git repository')) return null;
    const names = new Set((filters ?? '').split('\0').flatMap((key) => /^(filter\..*)\.\w+$/s.exec(key)?.[1] ?? []));
    if ([...names].some((name) => name.includes('='))) {
      throw new SwarmError(
        'refused',
        `${folder}: its git config has a filter with "=" in its name, which cannot be switched off.`,
      );
    }
    const noFilters = [...names].flatMap((name) => [`${name}.clean=`, `${name}.process=`, `${name}.required=false`]);
    return new Repository(run, signal, checkout, noFilters, parseRefs(probe.outputOf(refs)));
  }

  tipOf = (branch: string): string | null => this.refs.commits.get(HEADS + branch) ?? null;

  /** What is checked out. The branch is `null` on a detached head, and both are before the first commit. */
  async head(): Promise<{ tip: string | null; branch: string | null }> {
    const { branch } = this.refs;
    return {
      branch,
      tip: branch === null ? await this.query('rev-parse', '--quiet', '--verify', 'HEAD') : this.tipOf(branch),
    };
  }

  /**
   * The commit at which the work on a branch began: where it left the main checkout's branch or the default branch.
   * For one of those themselves, it is where the branch left its upstream. `null` if there is nothing to compare with.
   */
  async forkPoint(tip: string, branch: string | null): Promise<string | null> {
    const { commits } = this.refs;
    const isMainCheckouts = !this.checkout.isLinked && branch === this.refs.branch;
    const isDefault = isMainCheckouts && DEFAULT_BRANCHES.includes(HEADS + branch);
    const defaults = DEFAULT_BRANCHES.filter((name) => !isDefault && name !== HEADS + branch && commits.has(name));
    // The main checkout may be bare or have no commit yet, and then this fails.
    const fromMain = isMainCheckouts ? null : await this.query('merge-base', tip, 'main-worktree/HEAD', ...defaults);
    if (fromMain !== null) return fromMain;
    if (defaults.length > 0) return this.query('merge-base', tip, ...defaults);
    return branch === null ? null : this.query('merge-base', tip, `${branch}@{upstream}`);
  }

  /** Where a branch was made, by its reflog, if only commits have moved it since. It outlasts a merge of the branch. */
  async startOf(branch: string): Promise<string | null> {
    const options = ['--walk-reflogs', '--no-show-signature', '--format=%H %gs'];
    const log = await this.query('log', ...options, HEADS + branch, '--');
    const [first, ...later] = log?.split('\n').reverse() ?? [];
    return first && later.every((entry) => /^\w+ commit/.test(entry)) ? (first.split(' ', 1)[0] ?? null) : null;
  }

  /** The tree to compare with before the first commit. */
  emptyTree = async (): Promise<string> =>
    this.outputOf(await this.call(['hash-object', '-t', 'tree', '/dev/null'])).trim();

  /** From a commit to another, or to the tracked files on disk. The text may run past the limit and end anywhere. */
  async patch(from: string, to: string | null, path: string, limits: PatchLimits): Promise<string> {
    const command = to === null ? ['diff-index', ...PATCH, from] : ['diff-tree', '-r', ...PATCH, from, to];
    const enough = new AbortController();
    let length = 0;
    const result = await this.call(['-c', `core.bigFileThreshold=${limits.fileBytes}`, ...command, '--', path], {
      signal: AbortSignal.any([this.signal, enough.signal]),
      onOutput(chunk) {
        length += chunk.length;
        if (length > limits.characters) enough.abort();
      },
    });
    return enough.signal.aborted ? result.stdout : this.outputOf(result);
  }

  /** The files that git neither tracks nor ignores, from the top folder. A repository inside ends in a slash. */
  async untracked(path: string): Promise<string[]> {
    const listed = await this.call(['ls-files', '-z', '--others', '--exclude-standard', '--', path]);
    return this.outputOf(listed).split('\0').filter(Boolean);
  }

  /** The files and whole folders that git ignores, from the top folder. */
  async ignored(): Promise<string[]> {
    const listed = await this.call(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
    return this.outputOf(listed).split('\0').filter(Boolean);
  }

  private call(args: readonly string[], options: Partial<RunOptions> = {}): Promise<RunResult> {
    const { run, checkout, signal } = this;
    const settings = ['core.quotePath=false', ...this.settings].flatMap((setting) => ['-c', setting]);
    return readWithGit(run, [...settings, ...args], { cwd: checkout.top, timeoutMs: TIMEOUT_MS, signal, ...options });
  }

  /** What a command printed, or `null` if its answer was no. */
  private async query(...args: string[]): Promise<string | null> {
    const result = await this.call(args);
    return result.ending === 'exited' && result.code !== 0 ? null : this.outputOf(result).trim();
  }

  private outputOf(result: RunResult): string {
    if (result.code === 0) return result.stdout;
    throw new SwarmError('failed', `${this.checkout.top}: ${whyGitFailed(result)}.`);
  }
}
