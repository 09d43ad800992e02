/** The git repository around a file, with its worktrees and branches. Git's own files are never parsed: git is asked. */
import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { askGit, stampOf } from './git-answers.ts';
import { realPath } from './real-path.ts';
import { tryStat } from './try-stat.ts';
import { appendOnce } from './write-file.ts';

export interface Repository {
  /** The top folder of the working tree. */
  root: string;
  /** The folder that all worktrees share, which holds the objects. */
  commonFolder: string;
  /** The working tree was made by `git worktree add`. */
  isLinked: boolean;
}

export interface Worktree {
  root: string;
  /** The name of the branch that is checked out, or the commit's id if none is. */
  branch: string;
}

/** Stands for the branch where git is missing, or too old for the repository. No branch can have this name. */
export const UNKNOWN_BRANCH = '(unknown branch)';

/** Patterns for every file of its own that swarmtop puts among the agents' files. */
const OWN_FILES = ['.swarmtop-*', '.*.swarmtop-tmp'];
const REFTABLE = 'reftable/tables.list';

/** The linked worktrees that git has listed. One listing saves asking about each of them. */
const listed = new Map<string, { stamp: string; commonFolder: string }>();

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
  if (!stats?.isFile())
    return stats && tryStat(join(dotGit, 'HEAD')) && { root, commonFolder: dotGit, isLinked: false };
  // In a linked worktree or a submodule, `.git` is a file that names the real folder.
  const known = listed.get(root);
  if (known?.stamp === stampOf(dotGit)) return { root, commonFolder: known.commonFolder, isLinked: true };
  const [own, common] = askGit(dotGit, ['rev-parse', '--git-dir', '--git-common-dir'], [dotGit])?.split('\n') ?? [];
  if (!common || !tryStat(common)) return null;
  return { root, commonFolder: realPath(common), isLinked: own !== common };
}

/** The main working tree, which a bare repository lacks. */
export function mainRootOf({ root, commonFolder, isLinked }: Repository): string | null {
  // Only a repository with a working tree has an index, so the usual case needs no question.
  if (!isLinked && commonFolder === join(root, '.git') && tryStat(join(commonFolder, 'index'))) return root;
  const setting = (...args: string[]) =>
    askGit(commonFolder, ['config', '--local', '--default=', ...args], [join(commonFolder, 'config')])?.trim();
  if (setting('--type=bool', 'core.bare') === 'true') return null;
  if (!isLinked) return root;
  if (basename(commonFolder) === '.git') return dirname(commonFolder);
  // A submodule's own folder is inside its superproject's, and a setting names its working tree.
  const named = setting('core.worktree');
  return named ? resolve(commonFolder, named) : null;
}

/** The working trees that exist: the main one, and then the linked ones from the oldest. Empty if git cannot say. */
export function worktreesOf(repository: Repository): Worktree[] {
  const { commonFolder } = repository;
  const linkedFolders = pathsIn(join(commonFolder, 'worktrees'));
  const files = [commonFolder, ...linkedFolders].flatMap((folder) =>
    ['HEAD', 'gitdir', REFTABLE].map((name) => `${folder}/${name}`),
  );
  const output = askGit(commonFolder, ['worktree', 'list', '--porcelain'], files) ?? '';
  const [main, ...linked] = [...output.matchAll(/^worktree ([\s\S]+?)\n(?:bare|HEAD (\w+)\n(?:branch (.+))?)/gm)].map(
    ([, root = '', commit = UNKNOWN_BRANCH, ref]) => ({ root, branch: ref?.replace(/^refs\/heads\//, '') ?? commit }),
  );
  const present = linked.flatMap(({ root: path, branch }) => {
    const dotGit = join(path, '.git');
    const stats = tryStat(dotGit);
    if (!stats?.isFile()) return [];
    const root = realPath(path);
    listed.set(root, { stamp: stampOf(dotGit), commonFolder });
    return { root, branch, madeMs: stats.birthtimeMs || stats.mtimeMs };
  });
  const mainRoot = mainRootOf(repository);
  return [
    ...(main && mainRoot ? [{ root: mainRoot, branch: main.branch }] : []),
    ...present.sort((a, b) => a.madeMs - b.madeMs).map(({ root, branch }) => ({ root, branch })),
  ];
}

/** The same place as `folder` in each working tree of its repository, in the order of `worktreesOf`. */
export function inEveryWorktree(folder: string): string[] {
  const repository = findRepository(folder);
  if (!repository || !tryStat(join(repository.commonFolder, 'worktrees'))) return [folder];
  const inside = relative(repository.root, realPath(folder));
  const places = worktreesOf(repository).map(({ root }) => join(root, inside));
  return [...new Set([...places, realPath(folder)])];
}

/** The branch of the repository around `path`. Undefined outside git. */
export function branchAt(path: string, list = worktreesOf): string | undefined {
  const repository = findRepository(path);
  if (!repository) return undefined;
  return list(repository).find(({ root }) => root === repository.root)?.branch ?? UNKNOWN_BRANCH;
}

/** Whether a file has content that its repository has never stored. One that a checkout has brought back does not. */
export function isNewlyWritten(path: string): boolean {
  const git = findRepository(path)?.commonFolder;
  if (!git) return true;
  // A checkout makes the file empty first.
  const blob = tryStat(path)?.size
    ? askGit(git, ['hash-object', '--no-filters', '--', path], [path])?.trim()
    : undefined;
  return blob !== undefined && askGit(git, ['cat-file', '-t', blob], [path]) === null;
}

/** The branches below `prefix`, such as `agent-team`, each as its full name and its commit. */
export function branchesBelow(path: string, prefix: string): [ref: string, commit: string][] {
  const git = findRepository(path)?.commonFolder;
  if (!git) return [];
  const loose = [join(git, 'refs/heads', prefix)];
  for (const entry of loose) loose.push(...pathsIn(entry));
  const args = ['for-each-ref', '--format=%(refname) %(objectname)', `refs/heads/${prefix}/`];
  const output = askGit(git, args, [join(git, 'packed-refs'), join(git, REFTABLE), ...loose]) ?? '';
  return [...output.matchAll(/^(\S+) (\w+)$/gm)].map(([, ref = '', commit = '']) => [ref, commit]);
}

function pathsIn(folder: string): string[] {
  try {
    return tryStat(folder)?.isDirectory() ? readdirSync(folder).map((name) => `${folder}/${name}`) : [];
  } catch {
    return [];
  }
}

/**
 * Keeps swarmtop's own files out of `git status`, `git add` and `git stash -u`. The patterns go in `info/exclude`,
 * which belongs to this clone and is never committed.
 */
export function excludeOwnFiles(folder: string): void {
  const repository = findRepository(folder);
  if (!repository) return;
  const path = join(repository.commonFolder, 'info/exclude');
  try {
    const text = tryStat(path)?.isFile() ? readFileSync(path, 'utf8') : '';
    const missing = OWN_FILES.filter((pattern) => !text.split(/\r?\n/).includes(pattern));
    if (missing.length === 0) return;
    appendOnce(path, Buffer.from(`${/[^\n]$/.test(text) ? '\n' : ''}# swarmtop's own files\n${missing.join('\n')}\n`));
  } catch {
    // The repository may belong to another user. Its files then show as untracked for as long as they last.
  }
}

interface Project {
  /** The name of its repository's folder. */
  name: string;
  /** The top folder of its main working tree; for a bare repository, the folder that it is named after. */
  root: string;
}

/** The project that a folder belongs to. A linked worktree belongs to its main one. It is `null` outside git. */
export function projectAt(folder: string): Project | null {
  const repository = findRepository(folder);
  if (!repository) return null;
  const { commonFolder } = repository;
  const main = mainRootOf(repository);
  if (main) return { name: basename(main), root: main };
  // A bare clone is `shop.git`, or a hidden folder such as `shop/.bare`.
  const root = basename(commonFolder).startsWith('.') ? dirname(commonFolder) : commonFolder;
  return { name: basename(root, '.git'), root };
}
