/** Giving an agent a checkout of its own. */
import { dirname, join } from 'node:path';
import { projectAt } from '../../files/project.ts';
import type { ActionChannel } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import { oneLine } from '../../model/text.ts';
import { GIT_LOCATION_UNSET } from '../../programs/git/git.ts';
import type { Context } from '../system.ts';

/** Where the worktree of a branch goes: beside the repository, as `shop-coupons` is beside `shop`. */
export function worktreePathFor(folder: string, branch: string): string {
  const project = projectAt(folder);
  if (!project) throw new SwarmError('refused', `${folder} is not in a git repository, so it can have no worktree.`);
  return join(dirname(project.root), `${project.name}-${branch.replace(/[^\p{L}\p{N}_.-]+/gu, '-')}`);
}

/** Runs the setting `start.prepare` in a new worktree, and throws if it fails. */
export async function prepareWorktree(
  { run, settings }: Context,
  path: string,
  { signal, output }: Pick<ActionChannel, 'signal' | 'output'>,
): Promise<void> {
  if (settings.start.prepare === null) return;
  const { code, ending, stdout, stderr } = await run('sh', ['-c', settings.start.prepare], {
    cwd: path,
    env: { ...GIT_LOCATION_UNSET, SWARMTOP_PROJECT: projectAt(path)?.root },
    timeoutMs: Number.POSITIVE_INFINITY,
    signal,
    onOutput: output,
  });
  if (code === 0) return;
  const how = ending === 'cancelled' ? 'was cancelled' : `failed with exit code ${code}`;
  const said = oneLine((stderr || stdout).slice(-300));
  throw new SwarmError('failed', `The command of start.prepare ${how} in ${path}${said && `: ${said}`}.`);
}
