/** What can be learnt about the git repository around a file without starting git. */
import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { realPath } from './real-path.ts';
import { tryStat } from './try-stat.ts';
import { appendOnce } from './write-file.ts';

export interface Repository {
  /** The top folder of the working tree. */
  root: string;
  /** The folder that holds this working tree's `HEAD` and index. */
  gitFolder: string;
  /** The folder that all linked worktrees share, which holds the objects. */
  commonFolder: string;
}

/** Patterns for every file of its own that swarmtop puts among the agents' files. */
const OWN_FILES = ['.swarmtop-*', '.*.swarmtop-tmp'];

function readText(path: string): string {
  try {
    return tryStat(path)?.isFile() ? readFileSync(path, 'utf8') : '';
  } catch {
    return '';
  }
}

/** The repository whose working tree holds `path`, once links are followed. The path need not exist. */
export function findRepository(path: string): Repository | null {
  for (let root = realPath(path); ; root = dirname(root)) {
    const repository = repositoryAt(root);
    if (repository || dirname(root) === root) return repository;
  }
}

function repositoryAt(root: string): Repository | null {
  const dotGit = join(root, '.git');
  const stats = tryStat(dotGit);
  if (!stats) return null;
  // In a linked worktree or a submodule, `.git` is a file that names the real folder.
  const gitFolder = stats.isFile() ? resolve(root, /^gitdir: (.+)/.exec(readText(dotGit))?.[1] ?? dotGit) : dotGit;
  if (!tryStat(join(gitFolder, 'HEAD'))) return null;
  return { root, gitFolder, commonFolder: resolve(gitFolder, readText(join(gitFolder, 'commondir')).trim()) };
}

/** The name of the branch that is checked out, or the commit's id if none is. */
export const branchIn = ({ gitFolder }: Repository): string =>
  readText(join(gitFolder, 'HEAD'))
    .trim()
    .replace(/^ref: (?:refs\/heads\/)?/, '');

/** The branch of the repository around `path`. Undefined outside git. */
export function branchAt(path: string): string | undefined {
  const repository = findRepository(path);
  return repository ? branchIn(repository) : undefined;
}

/** Whether a stash, reset, merge or rebase has run since that time. Each of them writes `ORIG_HEAD`. */
export function hasGitResetSince(path: string, timeMs: number): boolean {
  const repository = findRepository(path);
  return repository !== null && (tryStat(join(repository.gitFolder, 'ORIG_HEAD'))?.mtimeMs ?? 0) >= timeMs;
}

/**
 * Keeps swarmtop's own files out of `git status`, `git add` and `git stash -u`. The patterns go in `info/exclude`,
 * which belongs to this clone and is never committed.
 */
export function excludeOwnFiles(folder: string): void {
  const repository = findRepository(folder);
  if (!repository) return;
  const path = join(repository.commonFolder, 'info/exclude');
  const text = readText(path);
  const missing = OWN_FILES.filter((pattern) => !text.split(/\r?\n/).includes(pattern));
  if (missing.length === 0) return;
  try {
    appendOnce(path, Buffer.from(`${/[^\n]$/.test(text) ? '\n' : ''}# swarmtop's own files\n${missing.join('\n')}\n`));
  } catch {
    // The repository may belong to another user. Its files then show as untracked for as long as they last.
  }
}
