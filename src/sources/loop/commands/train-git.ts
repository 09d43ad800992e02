/** The git commands of the team loop, which fetch commits and merge them in temporary worktrees. */
import { resolve } from 'node:path';
import { MINUTE } from '../../../model/time.ts';
import { Git, type GitOptions, NO_HOOKS, OWN_IDENTITY } from '../../../programs/git/git.ts';
import type { Environment, Runner } from '../../../programs/run.ts';

/** No hook runs, and nothing is left running in the background. */
const QUIET = [...NO_HOOKS, 'gc.auto=0', 'maintenance.auto=false', 'rerere.enabled=false'];

export class TrainGit extends Git {
  constructor(run: Runner, folder: string, options: Pick<GitOptions, 'env' | 'signal'> = {}) {
    super(run, folder, { ...options, settings: QUIET, timeoutMs: 10 * MINUTE });
  }

  /** The repository's own folder, and the path from the top of the work tree to here. */
  async locate(): Promise<{ commonDir: string; prefix: string }> {
    const lines = await this.output(['rev-parse', '--git-common-dir', '--show-prefix']);
    const [commonDir = '', prefix = ''] = lines.split('\n');
    return { commonDir: resolve(this.folder, commonDir), prefix };
  }

  async remotes(): Promise<{ name: string; url: string }[]> {
    const listed = (await this.tryOutput(['config', '--get-regexp', String.raw`^remote\..*\.url$`])) ?? '';
    return [...listed.matchAll(/^remote\.(\S+)\.url (.+)$/gm)].map(([, name = '', url = '']) => ({ name, url }));
  }

  /** The branch that a remote's HEAD was last seen to name. */
  async defaultBranch(remote: string): Promise<string | null> {
    const prefix = `refs/remotes/${remote}/`;
    return (await this.tryOutput(['symbolic-ref', '--quiet', `${prefix}HEAD`]))?.trim().slice(prefix.length) ?? null;
  }

  /** It throws if the revision names no commit. */
  requireCommit(revision: string): Promise<string> {
    return this.line(['rev-parse', '--verify', '--end-of-options', `${revision}^{commit}`]);
  }

  /** A commit that the forge names may not be in the clone, and is then no ancestor. */
  override async isAncestor(commit: string, of: string): Promise<boolean> {
    return (await this.tryOutput(['merge-base', '--is-ancestor', '--end-of-options', commit, of])) !== null;
  }

  /** The branch's own commits from `commit` back, newest first, without what `known` already has. */
  async mainLine(commit: string, known?: string): Promise<{ commit: string; subject: string }[]> {
    const range = known ? `${known}..${commit}` : commit;
    const args = ['log', '--first-parent', '--no-show-signature', '-z', '--format=%H %s', '--end-of-options'];
    return (await this.list([...args, range, '--'])).map((entry) => {
      const at = entry.indexOf(' ');
      return { commit: entry.slice(0, at), subject: entry.slice(at + 1) };
    });
  }

  /** Every commit that `head` has and `base` lacks. */
  async commitsBetween(base: string, head: string): Promise<string[]> {
    return (await this.output(['rev-list', '--end-of-options', `${base}..${head}`, '--'])).split('\n').filter(Boolean);
  }

  /** What differs from HEAD, by path from the top of the work tree. */
  async changes(): Promise<{ path: string; isTracked: boolean }[]> {
    const args = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignore-submodules=none'];
    return (await this.list(args)).map((entry) => ({ path: entry.slice(3), isTracked: !entry.startsWith('??') }));
  }

  /** What `head` changes since it parted from `base`, with both names of a renamed file. */
  filesChanged(base: string, head: string): Promise<string[]> {
    const options = ['--name-only', '-z', '--no-renames', '--no-relative'];
    return this.list(['diff', ...options, '--end-of-options', `${base}...${head}`, '--']);
  }

  /** Brings the objects and moves no ref, not even FETCH_HEAD. */
  async fetchObjects(remote: string, refs: readonly string[], env: Environment): Promise<void> {
    const args = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--refmap='];
    await this.output([...args, '--end-of-options', remote, ...refs], { env });
  }

  async remoteTip(remote: string, ref: string, env: Environment): Promise<string | null> {
    return /^\w+/.exec(await this.output(['ls-remote', '--end-of-options', remote, ref], { env }))?.[0] ?? null;
  }

  async addWorktree(folder: string, commit: string): Promise<void> {
    await this.output(['worktree', 'add', '--quiet', '--detach', '--end-of-options', folder, commit]);
  }

  /** It also removes one that is dirty, locked, or already gone from the disk. */
  async removeWorktree(folder: string): Promise<void> {
    await this.tryOutput(['worktree', 'remove', '--force', '--force', '--end-of-options', folder]);
  }

  /** Merges with a merge commit. It gives the files in conflict, so none when the commit went in. */
  async merge(commit: string): Promise<string[]> {
    const options = ['--quiet', '--no-ff', '--no-edit', '--no-gpg-sign', '--no-verify-signatures'];
    const args = ['merge', ...options, '--end-of-options', commit];
    const result = await this.attempt(args, { env: OWN_IDENTITY });
    if (result.code === 0) return [];
    const conflicts = result.ending === 'exited' ? await this.conflicts() : [];
    if (conflicts.length === 0) throw this.failure(args, result);
    return conflicts;
  }
}
