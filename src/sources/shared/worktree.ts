/** The checkouts that swarmtop makes: for an agent, or to try a merge in. */
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { projectAt } from '../../files/git-repository.ts';
import type { ActionChannel } from '../../model/action.ts';
import { messageOf, SwarmError } from '../../model/errors.ts';
import { oneLine } from '../../model/text.ts';
import { GIT_LOCATION_UNSET, Git } from '../../programs/git/git.ts';
import type { WorkGit } from '../../programs/git/work-git.ts';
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

/**
 * A merge commit is made without a checkout, where git runs no hook. So if the repository has a `pre-merge-commit` hook, the
 * same merge is staged in a temporary worktree for that hook to judge. It throws if the hook refuses, or if
 * `target` has left `ours` meanwhile, since the hook has then judged another merge.
 */
export async function checkMergeHook(
  context: Context,
  git: WorkGit,
  { target, ours, theirs }: { target: string; ours: string; theirs: string },
  channel: Pick<ActionChannel, 'signal' | 'output'>,
): Promise<void> {
  const worktrees = await git.worktrees();
  const owners = git.in((worktrees.find(({ branch }) => branch === target) ?? worktrees[0])?.path ?? git.folder);
  const hooks = (await owners.output(['rev-parse', '--path-format=absolute', '--git-path', 'hooks'])).slice(0, -1);
  if (!existsSync(join(hooks, 'pre-merge-commit'))) return;
  // A fast-forward makes no merge commit.
  if ([ours, theirs].includes((await git.mergeBase(ours, theirs)) ?? '')) return;
  const folder = worktreePathFor(git.folder, `merge-${randomBytes(4).toString('hex')}`);
  try {
    await git.output(['worktree', 'add', '--quiet', '--detach', '--', folder, ours]);
    await git.in(folder).output(['merge', '--quiet', '--no-commit', '--no-ff', '--end-of-options', theirs]);
    await prepareWorktree(context, folder, channel);
    await git
      .in(folder)
      .output(['-c', `core.hooksPath=${hooks}`, 'hook', 'run', '--ignore-missing', 'pre-merge-commit']);
  } catch (error) {
    throw new SwarmError('failed', `The pre-merge-commit hook did not pass. ${messageOf(error)} Nothing was merged.`);
  } finally {
    await new Git(context.run, git.folder).tryOutput(['worktree', 'remove', '--force', '--', folder]);
  }
  if ((await git.tipOf(target)) !== ours)
    throw new SwarmError(
      'refused',
      `${target} moved while its pre-merge-commit hook ran. Nothing was merged; try again.`,
    );
}
