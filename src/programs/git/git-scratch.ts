/** Git with an index and an object store of its own, so that it can build trees and try merges without a trace. */
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, statSync, utimesSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SwarmError } from '../../model/errors.ts';
import type { Runner, RunOptions, RunResult } from '../run.ts';
import { GitWork, splitAtZeros } from './git-work.ts';

const SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'core.safecrlf=false',
  'core.preloadIndex=false',
];
const IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((who) => [
    [`GIT_${who}_NAME`, 'swarmtop'],
    [`GIT_${who}_EMAIL`, 'swarmtop@invalid'],
  ]),
);

interface Scratch {
  folder: string;
  /** The repository's own object store, which is only read. */
  objects: string;
  settings: readonly string[];
}

interface ScratchOptions {
  signal?: AbortSignal;
  /** Runs the repository's filters and merge drivers, as a real commit would. Without it, git runs no other program. */
  asCommitted?: boolean;
}

export class ScratchGit extends GitWork {
  private constructor(
    run: Runner,
    folder: string,
    private readonly scratch: Scratch,
    signal?: AbortSignal,
  ) {
    super(run, folder, signal);
  }

  /** What git writes during `work` is thrown away after it. `folder` is the top of a checkout. */
  static async with<T>(
    run: Runner,
    folder: string,
    { signal, asCommitted }: ScratchOptions,
    work: (git: ScratchGit) => Promise<T>,
  ): Promise<T> {
    const real = new GitWork(run, folder, signal);
    const [objects, switchedOff] = await Promise.all([
      real.output(['rev-parse', '--path-format=absolute', '--git-path', 'objects']),
      asCommitted ? [] : withoutPrograms(real),
    ]);
    const own = mkdtempSync(join(tmpdir(), 'swarmtop-git-'));
    try {
      mkdirSync(join(own, 'objects'));
      const settings = [...SETTINGS, `lfs.storage=${join(own, 'lfs')}`, ...switchedOff];
      return await work(new ScratchGit(run, folder, { folder: own, objects: objects.slice(0, -1), settings }, signal));
    } finally {
      await rm(own, { recursive: true, force: true });
    }
  }

  override in(folder: string): ScratchGit {
    return new ScratchGit(this.run, folder, this.scratch, this.signal);
  }

  /** Without its filter, as in Git LFS, a file can look changed when it is not. Such files are left out. */
  async surelyUncommitted(): Promise<string[]> {
    const files = (await this.uncommitted()).filter((file) => !file.endsWith('/'));
    if (files.length === 0 || !this.scratch.settings.some((setting) => setting.startsWith('filter.'))) return files;
    const listed = await this.output(['check-attr', '-z', '--stdin', 'filter'], { input: files.join('\0') });
    const values = listed.split('\0');
    return files.filter((_, index) => ['unspecified', 'unset'].includes(values[3 * index + 2] ?? ''));
  }

  /** The tree that committing every change here would give. Naming the `changed` files saves looking at all the others. */
  async workingTree(changed?: readonly string[]): Promise<string> {
    const real = await this.line(['rev-parse', '--path-format=absolute', '--git-path', 'index']);
    const index = join(mkdtempSync(join(this.scratch.folder, 'index-')), 'index');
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
    return this.line(['commit-tree', '--no-gpg-sign', '-m', 'scratch', ...args, tree], { env: IDENTITY });
  }

  protected override attempt(args: readonly string[], options: Partial<RunOptions> = {}): Promise<RunResult> {
    const { folder, objects, settings } = this.scratch;
    const env = {
      GIT_OBJECT_DIRECTORY: join(folder, 'objects'),
      // The list is split at colons, except in a quoted entry.
      GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${objects.replace(/["\\]/g, '\\$&')}"`,
      GIT_NO_LAZY_FETCH: '1',
      GIT_ALLOW_PROTOCOL: '',
      ...options.env,
    };
    return super.attempt([...settings.flatMap((setting) => ['-c', setting]), ...args], { ...options, env });
  }
}

/** Settings that switch off the repository's filters, and put git's own merge in place of its merge drivers. */
async function withoutPrograms(git: GitWork): Promise<string[]> {
  const keys = splitAtZeros(await git.output(['config', '--list', '--name-only', '--null']));
  return [...new Set(keys)].flatMap((key) => {
    const isFilter = /^filter\..*\.(clean|process|required)$/s.test(key);
    if (!isFilter && !/^merge\..*\.driver$/s.test(key)) return [];
    if (key.includes('=')) throw new SwarmError('refused', `${git.folder}: git's ${key} cannot be switched off.`);
    return `${key}=${isFilter ? '' : 'git merge-file %A %O %B'}`;
  });
}

/** The tree that committing everything in a checkout would give. The repository does not change. */
export const workingTreeOf = (run: Runner, folder: string, signal?: AbortSignal): Promise<string> =>
  ScratchGit.with(run, folder, { signal, asCommitted: true }, (git) => git.workingTree());
