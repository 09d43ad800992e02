import type { Runner, RunResult } from './run.ts';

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

function gitIn(run: Runner, cwd: string, signal?: AbortSignal) {
  // A hook's variables would point git at another repository.
  const env = { LC_ALL: 'C', GIT_DIR: undefined, GIT_WORK_TREE: undefined };
  return (...args: string[]) => run('git', args, { cwd, env, signal, timeoutMs: TIMEOUT_MS });
}

export async function listCheckouts(run: Runner, cwd: string, signal?: AbortSignal): Promise<Checkouts> {
  const git = gitIn(run, cwd, signal);
  const [zeroed, refs] = await Promise.all([
    git('worktree', 'list', '--porcelain', '-z'),
    git('for-each-ref', '--format=%(refname)', HEADS),
  ]);
  // Before 2.36 git has no -z, and exits with its usage.
  const listed = zeroed.code === 129 ? await git('worktree', 'list', '--porcelain') : zeroed;
  const failed = [listed, refs].find(({ code }) => code !== 0);
  if (failed) return failureOf(failed);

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

function failureOf({ ending, stderr }: RunResult): Checkouts {
  if (ending === 'missing') return { is: 'failed', cause: 'git is not installed' };
  // git has one exit code for every fatal error, so only its words tell this one apart.
  if (stderr.includes('not a git repository (or any')) return { is: 'no-repository' };
  return { is: 'failed', cause: stderr.trim().split('\n')[0] || `git did not finish (${ending})` };
}

/** The time of a branch's oldest reflog entry, or `null` if it has none. */
export async function branchCreatedMs(
  run: Runner,
  cwd: string,
  branch: string,
  signal?: AbortSignal,
): Promise<number | null> {
  const git = gitIn(run, cwd, signal);
  const { stdout } = await git('reflog', 'show', '--date=unix', '--format=%gd', HEADS + branch, '--');
  const seconds = /@\{(\d+)\}\s*$/.exec(stdout)?.[1];
  return seconds === undefined ? null : Number(seconds) * 1000;
}
