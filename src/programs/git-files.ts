import type { Runner } from './run.ts';

/** Runs a git command that only reads, and gives what it printed; `null` if it failed. */
export type GitQuery = (...args: string[]) => Promise<string | null>;

const TIMEOUT_MS = 10_000;

/** Paths are taken literally, and no query takes a lock that could make someone else's git command fail. */
export function gitIn(run: Runner, cwd: string): GitQuery {
  // A hook's variables would point git at another repository.
  const env = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
  return async (...args) => {
    const options = { cwd, env, timeoutMs: TIMEOUT_MS };
    const { code, stdout } = await run('git', ['--no-optional-locks', '--literal-pathspecs', ...args], options);
    return code === 0 ? stdout.trim() : null;
  };
}
