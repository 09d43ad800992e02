import type { Runner } from './run.ts';

export interface Worktree {
  path: string;
  /** `null` where its head is detached. */
  branch: string | null;
}

/** `worktrees` leaves out the main one and the one that was asked. `branches` are local, and checked out nowhere. */
export type Checkouts = { worktrees: Worktree[]; branches: string[] } | { failure: string };

const TIMEOUT_MS = 20_000;
const HEADS = 'refs/heads/';

export async function listCheckouts(run: Runner, cwd: string, signal?: AbortSignal): Promise<Checkouts> {
  // A hook's variables would point git at another repository.
  const env = { LC_ALL: 'C', GIT_DIR: undefined, GIT_WORK_TREE: undefined };
  const git = (...args: string[]) => run('git', args, { cwd, env, signal, timeoutMs: TIMEOUT_MS });
  const [zeroed, refs] = await Promise.all([
    git('worktree', 'list', '--porcelain', '-z'),
    git('for-each-ref', '--format=%(refname)', HEADS),
  ]);
  // Before 2.36 git has no -z, and exits with its usage.
  const listed = zeroed.code === 129 ? await git('worktree', 'list', '--porcelain') : zeroed;
  const failed = [listed, refs].find(({ code }) => code !== 0);
  if (failed?.ending === 'missing') return { failure: 'git is not installed' };
  if (failed) return { failure: failed.stderr.trim().split('\n')[0] || `git did not finish (${failed.ending})` };

  const all: Worktree[] = [];
  for (const field of listed.stdout.split(listed === zeroed ? '\0' : '\n')) {
    const last = all.at(-1);
    if (field.startsWith('worktree ')) all.push({ path: field.slice('worktree '.length), branch: null });
    else if (last && field.startsWith(`branch ${HEADS}`)) last.branch = field.slice(`branch ${HEADS}`.length);
  }
  const names = refs.stdout.split('\n').flatMap((ref) => (ref.startsWith(HEADS) ? ref.slice(HEADS.length) : []));
  return {
    worktrees: all.slice(1).filter(({ path }) => !`${cwd}/`.startsWith(`${path}/`)),
    branches: names.filter((name) => !all.some(({ branch }) => branch === name)),
  };
}
