import { resolve } from 'node:path';
import { SwarmError } from '../../model/errors.ts';
import { oneLine, shorten } from '../../model/text.ts';
import { MINUTE } from '../../model/time.ts';
import type { Environment, Runner, RunResult } from '../run.ts';

const TIMEOUT_MS = 10 * MINUTE;

/** Git sets these for a hook. Left in place, they would turn a command meant for a worktree on the user's own. */
export const GIT_LOCATION_UNSET: Environment = Object.fromEntries(
  ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_COMMON_DIR', 'GIT_PREFIX'].map((name) => [name, undefined]),
);

/** No hook runs, nothing prompts, and nothing is left running in the background. */
const QUIET = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'gc.auto=0',
  'maintenance.auto=false',
  'rerere.enabled=false',
];
const MERGER = { NAME: 'swarmtop', EMAIL: 'swarmtop@invalid' };

/** Git in one folder. Names that come from outside follow `--end-of-options` or are full refs, never options. */
export class Git {
  constructor(
    private readonly run: Runner,
    readonly folder: string,
    private readonly options: { env?: Environment; signal?: AbortSignal } = {},
  ) {}

  in(folder: string): Git {
    return new Git(this.run, folder, this.options);
  }

  /** The repository's own folder, and the path from the top of the work tree to here. */
  async locate(): Promise<{ commonDir: string; prefix: string }> {
    const [commonDir = '', prefix = ''] = (await this.must(['rev-parse', '--git-common-dir', '--show-prefix'])).split(
      '\n',
    );
    return { commonDir: resolve(this.folder, commonDir), prefix };
  }

  async remotes(): Promise<{ name: string; url: string }[]> {
    const { stdout } = await this.attempt(['config', '--get-regexp', String.raw`^remote\..*\.url$`]);
    return [...stdout.matchAll(/^remote\.(\S+)\.url (.+)$/gm)].map(([, name = '', url = '']) => ({ name, url }));
  }

  /** The branch that a remote's HEAD was last seen to name. */
  async defaultBranch(remote: string): Promise<string | null> {
    const { code, stdout } = await this.attempt(['symbolic-ref', '--quiet', `refs/remotes/${remote}/HEAD`]);
    return code === 0 ? stdout.trim().slice(`refs/remotes/${remote}/`.length) : null;
  }

  commitOf = (revision: string): Promise<string> => this.parse(`${revision}^{commit}`);
  treeOf = (revision: string): Promise<string> => this.parse(`${revision}^{tree}`);

  async hasCommit(commit: string): Promise<boolean> {
    return (await this.attempt(['cat-file', '-e', '--end-of-options', `${commit}^{commit}`])).code === 0;
  }

  async isAncestor(commit: string, of: string): Promise<boolean> {
    return (await this.attempt(['merge-base', '--is-ancestor', '--end-of-options', commit, of])).code === 0;
  }

  /** The branch's own commits from `commit` back, newest first, without what `known` already has. */
  async mainLine(commit: string, known?: string): Promise<{ commit: string; subject: string }[]> {
    const range = known ? `${known}..${commit}` : commit;
    const args = ['log', '--first-parent', '--no-show-signature', '-z', '--format=%H %s', '--end-of-options'];
    return split(await this.must([...args, range, '--'])).map((entry) => {
      const at = entry.indexOf(' ');
      return { commit: entry.slice(0, at), subject: entry.slice(at + 1) };
    });
  }

  /** Every commit that `head` has and `base` lacks. */
  async commitsBetween(base: string, head: string): Promise<string[]> {
    return (await this.must(['rev-list', '--end-of-options', `${base}..${head}`, '--'])).split('\n').filter(Boolean);
  }

  /** What differs from HEAD, by path from the top of the work tree. */
  async changes(): Promise<{ path: string; isTracked: boolean }[]> {
    const args = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignore-submodules=none'];
    return split(await this.must(args)).map((entry) => ({ path: entry.slice(3), isTracked: !entry.startsWith('??') }));
  }

  /** What `head` changes since it parted from `base`, with both names of a renamed file. */
  async filesChanged(base: string, head: string): Promise<string[]> {
    const args = [
      'diff',
      '--name-only',
      '-z',
      '--no-renames',
      '--no-relative',
      '--end-of-options',
      `${base}...${head}`,
      '--',
    ];
    return split(await this.must(args));
  }

  /** Brings the objects and moves no ref, not even FETCH_HEAD. */
  async fetchObjects(remote: string, refs: readonly string[], env: Environment = {}): Promise<void> {
    const args = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--refmap='];
    await this.must([...args, '--end-of-options', remote, ...refs], env);
  }

  async remoteTip(remote: string, ref: string, env: Environment = {}): Promise<string | null> {
    return /^\w+/.exec(await this.must(['ls-remote', '--end-of-options', remote, ref], env))?.[0] ?? null;
  }

  async addWorktree(folder: string, commit: string): Promise<void> {
    await this.must(['worktree', 'add', '--quiet', '--detach', '--end-of-options', folder, commit]);
  }

  /** Also when it is dirty, locked, or already gone from the disk. */
  async removeWorktree(folder: string): Promise<void> {
    await this.attempt(['worktree', 'remove', '--force', '--force', '--end-of-options', folder]);
  }

  /** With a merge commit. Gives the files in conflict, so none when it went in. */
  async merge(commit: string): Promise<string[]> {
    const identity = Object.entries(MERGER).flatMap(([part, value]) =>
      [`GIT_AUTHOR_${part}`, `GIT_COMMITTER_${part}`].map((name) => [name, value]),
    );
    const args = [
      'merge',
      '--quiet',
      '--no-ff',
      '--no-edit',
      '--no-gpg-sign',
      '--no-verify-signatures',
      '--end-of-options',
      commit,
    ];
    const result = await this.attempt(args, Object.fromEntries(identity));
    if (result.code === 0) return [];
    const conflicts = split(await this.must(['diff', '--name-only', '-z', '--diff-filter=U']));
    if (conflicts.length === 0) throw this.failure('merge', result);
    return conflicts;
  }

  private async parse(revision: string): Promise<string> {
    return (await this.must(['rev-parse', '--verify', '--end-of-options', revision])).trim();
  }

  private async must(args: string[], env?: Environment): Promise<string> {
    const result = await this.attempt(args, env);
    if (result.code !== 0) throw this.failure(String(args[0]), result);
    return result.stdout;
  }

  /** Throws unless git ran to its end, so that a cancelled check never reads as "no". */
  private async attempt(args: string[], env?: Environment): Promise<RunResult> {
    const result = await this.run('git', [...QUIET.flatMap((setting) => ['-c', setting]), ...args], {
      cwd: this.folder,
      env: { ...GIT_LOCATION_UNSET, GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0', ...this.options.env, ...env },
      timeoutMs: TIMEOUT_MS,
      signal: this.options.signal,
    });
    if (result.ending !== 'exited') throw this.failure(String(args[0]), result);
    return result;
  }

  private failure(command: string, { ending, stderr, stdout }: RunResult): SwarmError {
    const said = shorten(oneLine(stderr || stdout), 400).replace(/\/\/[^/@\s]+@/g, '//');
    const cause = {
      missing: 'git is not installed',
      timeout: 'it took too long',
      cancelled: 'it was cancelled',
      exited: said,
    }[ending];
    return new SwarmError('failed', `git ${command} failed in ${this.folder}: ${cause.replace(/\.$/, '')}.`);
  }
}

const split = (output: string) => output.split('\0').filter(Boolean);
