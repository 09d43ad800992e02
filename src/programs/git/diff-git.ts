/**
 * Diffs of an agent's git repository. Nothing is written or locked there, and every setting
 * through which the repository could name a program is overridden.
 */
import { SwarmError } from '../../model/errors.ts';
import type { Runner } from '../run.ts';
import { Git, HEADS, isNoRepository, ONLY_READING, STATUS, splitAtZeros } from './git.ts';

/** git would look inside a submodule by running itself there with that repository's config, so each is opened apart. */
const PATCH = ['--patch', '--no-ext-diff', '--no-textconv', '--no-color', '--ignore-submodules=dirty'];
const DEFAULT_BRANCHES = ['refs/remotes/origin/HEAD', 'refs/heads/main', 'refs/heads/master', 'refs/heads/trunk'];
const FILTER_OFF = ['clean=', 'process=', 'required=false'];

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
  /** For a submodule: its path from the outermost checkout, with a slash at the end. */
  prefix?: string;
}

function parseRefs(listed: string): Refs {
  const rows = [...listed.matchAll(/^(\w+) (\S+) ?(\*?)/gm)];
  const commits = new Map(rows.map(([, commit = '', name = '']) => [name, commit]));
  return { commits, branch: rows.find((row) => row[3] === '*')?.[2]?.slice(HEADS.length) ?? null };
}

export class DiffGit extends Git {
  private constructor(
    run: Runner,
    private readonly signal: AbortSignal,
    readonly checkout: Checkout,
    /** The filters that its config names, such as `lfs`. None of them is run. */
    readonly filters: readonly string[],
    private readonly refs: Refs,
  ) {
    const noFilters = filters.flatMap((name) => FILTER_OFF.map((setting) => `filter.${name}.${setting}`));
    const settings = [...ONLY_READING.settings, 'core.quotePath=false', ...noFilters];
    super(run, checkout.top, { ...ONLY_READING, settings, signal });
  }

  /** `checkout` is the one that holds `folder`. It gives `null` if git finds no repository there after all. */
  static async open(run: Runner, folder: string, checkout: Checkout, signal: AbortSignal): Promise<DiffGit | null> {
    const probe = new DiffGit(run, signal, { ...checkout, top: folder }, [], parseRefs(''));
    const listRefs = ['for-each-ref', '--format=%(objectname) %(refname) %(HEAD)', HEADS, 'refs/remotes/origin/HEAD'];
    const [refs, filters] = await Promise.all([
      probe.attempt(listRefs),
      probe.ask('config', '--null', '--name-only', '--get-regexp', String.raw`^filter\.`),
    ]);
    if (isNoRepository(refs.stderr)) return null;
    if (refs.code !== 0) throw probe.failure(listRefs, refs);
    const names = new Set(splitAtZeros(filters ?? '').flatMap((key) => /^filter\.(.*)\.\w+$/s.exec(key)?.[1] ?? []));
    if ([...names].some((name) => name.includes('='))) {
      throw new SwarmError(
        'refused',
        `${folder}: its git config has a filter with "=" in its name, which cannot be switched off.`,
      );
    }
    return new DiffGit(run, signal, checkout, [...names], parseRefs(refs.stdout));
  }

  tipOf(branch: string): string | null {
    return this.refs.commits.get(HEADS + branch) ?? null;
  }

  /** What is checked out. The branch is `null` on a detached head, and both are before the first commit. */
  async head(): Promise<{ tip: string | null; branch: string | null }> {
    const { branch } = this.refs;
    return {
      branch,
      tip: branch === null ? await this.ask('rev-parse', '--quiet', '--verify', 'HEAD') : this.tipOf(branch),
    };
  }

  /**
   * The commit at which the work on a branch began: where it left the branch that it was made from, the main
   * checkout's branch or the default branch. For one of the last two themselves, it is where the branch left its
   * upstream. `null` if there is nothing to compare with.
   */
  async forkPoint(tip: string, branch: string | null): Promise<string | null> {
    const { commits } = this.refs;
    const isMainCheckouts = !this.checkout.isLinked && branch === this.refs.branch;
    const isDefault = isMainCheckouts && DEFAULT_BRANCHES.includes(HEADS + branch);
    const defaults = DEFAULT_BRANCHES.filter((name) => !isDefault && name !== HEADS + branch && commits.has(name));
    if (branch !== null && !isDefault) defaults.push(...(await this.madeFrom(branch)));
    // The main checkout may be bare or have no commit yet, and then this fails.
    const fromMain = isMainCheckouts ? null : await this.ask('merge-base', tip, 'main-worktree/HEAD', ...defaults);
    if (fromMain !== null) return fromMain;
    if (defaults.length > 0) return this.ask('merge-base', tip, ...defaults);
    return branch === null ? null : this.ask('merge-base', tip, `${branch}@{upstream}`);
  }

  /**
   * What a branch was made from, by its reflog: the branch that was named, or else the commit that was checked out if a
   * remote has it. A commit that no remote has may be the agent's own, and the remote's copy of this branch is.
   */
  private async madeFrom(branch: string): Promise<string[]> {
    const [{ commit, subject } = { commit: '', subject: '' }] = await this.reflog(branch);
    const name = /^branch: Created from (\S+)$/.exec(subject)?.[1];
    if (!name) return [];
    const isOther = (ref: string) =>
      /^refs\/(heads|remotes)\//.test(ref) && ref.replace(/^refs\/remotes\/[^/]+\//, HEADS) !== HEADS + branch;
    const list = async (...args: string[]) =>
      ((await this.ask('for-each-ref', '--format=%(refname)', ...args)) ?? '').split('\n').filter(isOther);
    if (name !== 'HEAD') return list(...['', HEADS, 'refs/remotes/'].map((start) => start + name).filter(isOther));
    return (await list(`--contains=${commit}`, 'refs/remotes')).length > 0 ? [commit] : [];
  }

  /** Where the work at `tip` left a revision that the user has named. */
  async forkFrom(revision: string, tip: string): Promise<string> {
    const fork = await this.ask('merge-base', '--end-of-options', revision, tip);
    if (fork !== null) return fork;
    throw new SwarmError(
      'usage',
      `--base: ${this.checkout.top} has no branch or commit "${revision}" in common with this work.`,
    );
  }

  /** The short name of the branch that `forkPoint` found this commit on. */
  async nameOfFork(commit: string, branch: string | null): Promise<string | null> {
    const [parents, main] = await Promise.all([
      branch === null ? [] : this.madeFrom(branch),
      this.ask('symbolic-ref', '--quiet', 'main-worktree/HEAD'),
    ]);
    const others = [...parents, main ?? '', ...DEFAULT_BRANCHES.toReversed(), `${branch}@{upstream}`];
    for (const name of new Set(others.filter((each) => each !== HEADS + branch && !/^\w*$/.test(each)))) {
      if (name.startsWith(HEADS) && !this.refs.commits.has(name)) continue;
      if ((await this.ask('merge-base', '--is-ancestor', commit, name)) === null) continue;
      return name.startsWith(HEADS) ? name.slice(HEADS.length) : this.ask('rev-parse', '--abbrev-ref', name);
    }
    return null;
  }

  async countCommits(from: string, to: string): Promise<number> {
    return Number(await this.ask('rev-list', '--count', `${from}..${to}`, '--'));
  }

  /** The files below `path` that differ from HEAD or are new, except for those in Git LFS. */
  async uncommitted(path: string): Promise<string[]> {
    const listed = await this.list(['--no-literal-pathspecs', ...STATUS, '--', ...this.withoutLfs(path)]);
    return listed.map((entry) => entry.slice(3));
  }

  private withoutLfs(path: string): string[] {
    return [`:(literal)${path}`, ...(this.filters.includes('lfs') ? [':(exclude,attr:filter=lfs)'] : [])];
  }

  /** Where a branch was made, by its reflog, if only commits have moved it since. It outlasts a merge of the branch. */
  async startOf(branch: string): Promise<string | null> {
    const [first, ...later] = await this.reflog(branch);
    return first && later.every(({ subject }) => subject.startsWith('commit')) ? first.commit : null;
  }

  /** The tree to compare with before the first commit. */
  emptyTree(): Promise<string> {
    return this.line(['hash-object', '-t', 'tree', '/dev/null']);
  }

  /**
   * From a commit to another, or to the tracked files on disk. The text may run past the limit and end anywhere. On disk
   * it leaves out the files in Git LFS, which git cannot compare without that filter.
   */
  async patch(from: string, to: string | null, path: string, limits: PatchLimits): Promise<string> {
    const { prefix } = this.checkout;
    // git puts no prefix in the lines that describe a rename.
    const names = prefix ? [`--src-prefix=a/${prefix}`, `--dst-prefix=b/${prefix}`] : ['--find-renames'];
    const command =
      to === null ? ['diff-index', ...PATCH, ...names, from] : ['diff-tree', '-r', ...PATCH, ...names, from, to];
    const paths = to === null ? this.withoutLfs(path) : [`:(literal)${path}`];
    const options = ['--no-literal-pathspecs', '-c', `core.bigFileThreshold=${limits.fileBytes}`];
    const enough = new AbortController();
    let length = 0;
    const args = [...options, ...command, '--', ...paths];
    const result = await this.attempt(args, {
      signal: AbortSignal.any([this.signal, enough.signal]),
      onOutput(chunk) {
        length += chunk.length;
        if (length > limits.characters) enough.abort();
      },
    });
    if (result.code !== 0 && !enough.signal.aborted) throw this.failure(args, result);
    return result.stdout;
  }

  /** The files with this filter that may differ on disk from a commit, each with its blob there. */
  async filteredFiles(filter: string, from: string, path: string): Promise<{ name: string; blob: string }[]> {
    const paths = `:(literal,attr:filter=${filter.replace(/[^\w-]/g, '\\$&')})${path}`;
    const raw = await this.ask(
      '--no-literal-pathspecs',
      'diff-index',
      '--raw',
      '-z',
      '--ignore-submodules',
      from,
      '--',
      paths,
    );
    return [...(raw ?? '').matchAll(/:\d+ \d+ (\w+) \w+ \w+\0([^\0]+)/g)].map(([, blob = '', name = '']) => ({
      name,
      blob,
    }));
  }

  /** What each of these blobs says that its file's SHA-256 and size are, if it is a pointer of Git LFS. */
  async lfsPointers(blobs: readonly string[]): Promise<Map<string, { sha256: string; size: number }>> {
    const read = (option: string, names: readonly string[]) =>
      this.output(['cat-file', option], { input: names.map((name) => `${name}\n`).join('') });
    const small = [...(await read('--batch-check', blobs)).matchAll(/^(\w+) blob \d{1,3}$/gm)].map(
      ([, blob = '']) => blob,
    );
    const pointers = (await read('--batch', small)).matchAll(
      /^(\w+) blob \d+\nversion .*\noid sha256:(\w+)\nsize (\d+)$/gm,
    );
    return new Map([...pointers].map(([, blob = '', sha256 = '', size]) => [blob, { sha256, size: Number(size) }]));
  }

  /** The paths that `.gitmodules` lists, each with the commit that `from` records for it, if it does. */
  async submodules(from: string): Promise<{ path: string; commit: string | null }[]> {
    const listed = await this.ask(
      'config',
      '--null',
      '--file',
      '.gitmodules',
      '--get-regexp',
      String.raw`^submodule\..*\.path$`,
    );
    const paths = (listed ?? '').split('\0').flatMap((entry) => /\n(.+)/s.exec(entry)?.[1] ?? []);
    const tree = paths.length > 0 ? await this.ask('ls-tree', '-z', from, '--', ...paths) : null;
    const links = [...(tree ?? '').matchAll(/160000 commit (\w+)\t([^\0]+)/g)];
    return paths.map((path) => ({ path, commit: links.find((link) => link[2] === path)?.[1] ?? null }));
  }

  /** The files that git neither tracks nor ignores, from the top folder. A repository inside ends in a slash. */
  untracked(path: string): Promise<string[]> {
    return this.list(['ls-files', '-z', '--others', '--exclude-standard', '--', path]);
  }

  /** The line that a command printed, or `null` if it failed, as it does for a name that this repository lacks. */
  private async ask(...args: string[]): Promise<string | null> {
    return (await this.tryOutput(args))?.trim() ?? null;
  }
}
