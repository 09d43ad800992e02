import type { Runner } from '../run.ts';
import { readWithGit, whyGitFailed } from './git-files.ts';

export interface Worktree {
  path: string;
  /** `null` where its head is detached. */
  branch: string | null;
}

export type Checkouts =
  /** `worktrees` leaves out the main one and the one that was asked. `branches` are local, and checked out nowhere. */
  | { is: 'listed'; worktrees: Worktree[]; branches: string[] }
  | { is: 'no-repository' }
  | { is: 'failed'; cause: string };

const TIMEOUT_MS = 20_000;
const HEADS = 'refs/heads/';

export async function listCheckouts(run: Runner, cwd: string, signal?: AbortSignal): Promise<Checkouts> {
  const git = (...args: string[]) => readWithGit(run, args, { cwd, signal, timeoutMs: TIMEOUT_MS });
  const [zeroed, refs] = await Promise.all([
    git('worktree', 'list', '--porcelain', '-z'),
    git('for-each-ref', '--format=%(refname)', HEADS),
  ]);
  // Before 2.36 git has no -z, and exits with its usage.
  const listed = zeroed.code === 129 ? await git('worktree', 'list', '--porcelain') : zeroed;
  const failed = [listed, refs].find(({ code }) => code !== 0);
  // git has one exit code for every fatal error, so only its words tell this one apart.
  if (failed?.stderr.includes('not a git repository (or any')) return { is: 'no-repository' };
  if (failed) return { is: 'failed', cause: whyGitFailed(failed) };

  const all: Worktree[] = [];
  for (const field of listed.stdout.split(listed === zeroed ? '\0' : '\n')) {
    const last = all.at(-1);
    if (field.startsWith('worktree ')) all.push({ path: field.slice('worktree '.length), branch: null });
    else if (last && field.startsWith(`branch ${HEADS}`)) last.branch = field.slice(`branch ${HEADS}`.length);
  }
  const names = refs.stdout.split('\n').flatMap((ref) => (ref.startsWith(HEADS) ? ref.slice(HEADS.length) : []));
  return {
    is: 'listed',
    worktrees: all.slice(1).filter(({ path }) => !`${cwd}/`.startsWith(`${path}/`)),
    branches: names.filter((name) => !all.some(({ branch }) => branch === name)),
  };
}

/** The time of a branch's oldest reflog entry, or `null` if it has none. */
export async function branchCreatedMs(
  run: Runner,
  cwd: string,
  branch: string,
  signal?: AbortSignal,
): Promise<number | null> {
  const args = ['reflog', 'show', '--no-show-signature', '--date=unix', '--format=%gd', HEADS + branch, '--'];
  const { stdout } = await readWithGit(run, args, { cwd, signal, timeoutMs: TIMEOUT_MS });
  const seconds = /@\{(\d+)\}\s*$/.exec(stdout)?.[1];
  return seconds === undefined ? null : Number(seconds) * 1000;
}
