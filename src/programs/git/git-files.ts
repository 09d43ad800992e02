/** The git commands that only read. */

import type { Runner, RunOptions, RunResult } from '../run.ts';
import { GIT_LOCATION_UNSET } from './git.ts';

/** Runs a git command that only reads, and gives what it printed; `null` if it failed. */
export type GitQuery = (...args: string[]) => Promise<string | null>;

/** A partial clone fetches a missing object with the commands that its config names. */
const ENV = { ...GIT_LOCATION_UNSET, LC_ALL: 'C', GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '' };
const NO_PROGRAMS = ['--no-pager', '-c', 'core.fsmonitor=', '-c', 'core.hooksPath=/dev/null'];

/** Paths are taken literally, and no lock is taken that could make someone else's git command fail. */
export const readWithGit = (run: Runner, args: readonly string[], options: RunOptions): Promise<RunResult> =>
  run('git', ['--no-optional-locks', '--literal-pathspecs', ...NO_PROGRAMS, ...args], { ...options, env: ENV });

export function whyGitFailed({ ending, stderr }: RunResult): string {
  if (ending === 'missing') return 'git is not installed';
  return stderr.trim().split('\n')[0] || `git did not finish (${ending})`;
}

export function gitIn(run: Runner, cwd: string): GitQuery {
  return async (...args) => {
    const { code, stdout } = await readWithGit(run, args, { cwd, timeoutMs: 10_000 });
    return code === 0 ? stdout.trim() : null;
  };
}
