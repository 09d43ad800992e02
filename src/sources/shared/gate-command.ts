/** Runs a project's gate: the command that its work must pass. */

import type { RunResult } from '../../programs/child-process.ts';
import { GIT_LOCATION_UNSET } from '../../programs/git/git.ts';
import type { Runner, RunOptions } from '../../programs/run.ts';

/** If swarmtop is killed outright, the watcher ends the command's process group, so that no gate runs on unseen. */
const WATCHED = `(while kill -0 $PPID; do sleep 1; done; kill -TERM 0) >/dev/null 2>&1 &
watcher=$!; bash -c "$1"; code=$?; kill $watcher 2>/dev/null; exit $code`;

/** It gives `null` if the gate passed, and otherwise how it ended. */
export async function runGateCommand(run: Runner, command: string, options: RunOptions): Promise<string | null> {
  const env = { ...GIT_LOCATION_UNSET, ...options.env };
  return describeFailure(await run('bash', ['-c', WATCHED, 'gate', command], { ...options, env }));
}

export function describeFailure({ ending, code }: RunResult): string | null {
  if (ending === 'missing') return 'could not start, as bash is not installed';
  if (ending === 'timeout') return 'timed out, and was stopped';
  if (ending === 'cancelled') return 'was cancelled';
  if (code === null) return 'was ended by a signal';
  return code === 0 ? null : `failed with exit code ${code}`;
}
