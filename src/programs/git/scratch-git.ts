/** Git with an index and an object store of its own, so that it can build trees and try merges without a trace. */
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, statSync, utimesSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SwarmError } from '../../model/errors.ts';
import type { Runner } from '../run.ts';
import { type Git, type GitOptions, NO_FETCH, NO_HOOKS, OWN_IDENTITY, splitAtZeros } from './git.ts';
import { WorkGit } from './work-git.ts';

const SETTINGS = [...NO_HOOKS, 'core.splitIndex=false', 'core.safecrlf=false', 'core.preloadIndex=false'];

interface ScratchOptions {
  signal?: AbortSignal;
  /** Runs the repository's filters and merge drivers, as a real commit would. Without it, git runs no other program. */
  asCommitted?: boolean;
}

export class ScratchGit extends WorkGit {
  private constructor(
    run: Runner,
    folder: string,
    options: GitOptions,
    private readonly scratchFolder: string,
  ) {
    super(run, folder, options);
  }

  /** What git writes during `work` is thrown away after it. `folder` is the top of a checkout. */
  static async with<T>(
    run: Runner,
    folder: string,
    { signal, asCommitted }: ScratchOptions,
    work: (git: ScratchGit) => Promise<T>,
  ): Promise<T> {
    const real = new WorkGit(run, folder, { signal });
    const [objects, switchedOff] = await Promise.all([
      real.output(['rev-parse', '--path-format=absolute', '--git-path', 'objects']),
      asCommitted ? [] : withoutPrograms(real),
    ]);
    const own = mkdtempSync(join(tmpdir(), 'swarmtop-git-'));
    try {
      mkdirSync(join(own, 'objects'));
      const settings = [...SETTINGS, `lfs.storage=${join(own, 'lfs')}`, ...switchedOff];
      const env = {
        ...NO_FETCH,
        GIT_OBJECT_DIRECTORY: join(own, 'objects'),
        // The repository's own objects are only read. The list is split at colons, except in a quoted entry.
        GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${objects.slice(0, -1).replace(/["\\]/g, '\\$&')}"`,
      };
      return await work(new ScratchGit(run, folder, { settings, env, signal }, own));
    } finally {
      await rm(own, { recursive: true, force: true });
    }
  }

  /** Without its filter, as in Git LFS, a file can look changed when it is not. Such files are left out. */
  async surelyUncommitted(): Promise<string[]> {
    const files = (await this.uncommitted()).filter((file) => !file.endsWith('/'));
    if (files.length === 0 || !this.options.settings?.some((setting) => setting.startsWith('filter.'))) return files;
    const listed = await this.output(['check-attr', '-z', '--stdin', 'filter'], { input: files.join('\0') });
    const values = listed.split('\0');
    return files.filter((_, index) => ['unspecified', 'unset'].includes(values[3 * index + 2] ?? ''));
  }

  /** The tree that committing every change here would give. Naming the `changed` files saves looking at all the others. */
  async workingTree(changed?: readonly string[]): Promise<string> {
    const real = await this.line(['rev-parse', '--path-format=absolute', '--git-path', 'index']);
    const index = join(mkdtempSync(join(this.scratchFolder, 'index-')), 'index');
    if (existsSync(real)) {
      // git trusts a file's recorded time only if it is older than the index, so the copy must not look newer.
      const { atime, mtimeMs } = statSync(real);
      copyFileSync(real, index);
      utimesSync(index, atime, Math.floor(mtimeMs / 1000));
    }
    const options = { env: { GIT_INDEX_FILE: index } };
    const named = ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'];
    await this.output(changed ? named : ['add', '--all'], { ...options, input: changed?.join('\0') });
    return this.line(['write-tree'], options);
  }

  /** The commit that committing `tree` here would give. */
  async commitOfTree(tree: string): Promise<string> {
    const parents = await Promise.all([this.commitOf('HEAD'), this.commitOf('MERGE_HEAD')]);
    const args = parents.flatMap((parent) => (parent === null ? [] : ['-p', parent]));
    return this.line(['commit-tree', '--no-gpg-sign', '-m', 'scratch', ...args, tree], { env: OWN_IDENTITY });
  }
}

/** Settings that switch off the repository's filters, and put git's own merge in place of its merge drivers. */
async function withoutPrograms(git: Git): Promise<string[]> {
  const keys = splitAtZeros(await git.output(['config', '--list', '--name-only', '--null']));
  return [...new Set(keys)].flatMap((key) => {
    const isFilter = /^filter\..*\.(clean|process|required)$/s.test(key);
    if (!isFilter && !/^merge\..*\.driver$/s.test(key)) return [];
    if (key.includes('=')) throw new SwarmError('refused', `${git.folder}: git's ${key} cannot be switched off.`);
    return `${key}=${isFilter ? '' : 'git merge-file %A %O %B'}`;
  });
}
