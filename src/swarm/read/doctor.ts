import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inEveryWorktree } from '../../files/git-repository.ts';
import { realPath } from '../../files/real-path.ts';
import { whyNotWritable } from '../../files/state-store.ts';
import { messageOf } from '../../model/errors.ts';
import { newProblem } from '../../model/records.ts';
import type { Problem } from '../../model/snapshot.ts';
import { systemOf } from '../../sources/registry.ts';
import { finishCutShort } from '../act/job.ts';
import type { Swarm } from '../swarm.ts';
import type { OpenSource } from './open-source.ts';

/**
 * Lists the problems of these sources, errors first. With `repair`, it first finishes any change that a crash cut
 * short.
 */
export async function diagnose(
  swarm: Swarm,
  ids: readonly string[],
  repair: boolean,
): Promise<{ problems: Problem[]; repairs: string[] }> {
  const repairs: string[] = [];
  const failures: Problem[] = [];
  const attribution = { action: 'doctor', actor: { name: 'doctor', isOwner: true, isCertain: true } };
  const sources = swarm.sources.filter(({ id }) => ids.includes(id));
  for (const open of repair ? sources : []) {
    try {
      repairs.push(...(await finishCutShort(swarm, open, attribution)));
    } catch (error) {
      const path = open.source.scope()?.folder ?? open.location.path;
      failures.push(newProblem(open.id, { path, severity: 'error', message: messageOf(error) }));
    }
  }
  // A half-made change is not checked further. It would look like damage, and a repair by hand would keep it from
  // finishing.
  const whole = sources.filter(({ isMidChange }) => !isMidChange);
  const deeper = await Promise.all(whole.map(({ source }) => source.diagnose?.() ?? []));
  for (const open of whole) deeper.push(await editedCopyProblems(open, swarm));
  const plain = swarm.snapshot.problems.filter(({ source }) => source === null || ids.includes(source));
  const problems = [...failures, ...stateFolderProblems(swarm), ...plain, ...deeper.flat()];
  return { problems: problems.sort((a, b) => a.severity.localeCompare(b.severity)), repairs };
}

/** An agent that edits the files with its own tools may do so in its worktree's copy, which nothing reads. */
async function editedCopyProblems({ id, location, source }: OpenSource, { context }: Swarm): Promise<Problem[]> {
  const folder = systemOf(location.kind)?.folder && source.scope()?.folder;
  // A chat may be kept in the top folder, where git would list all other work too.
  if (!folder || existsSync(join(folder, '.git'))) return [];
  const { readWithGit } = await import('../../programs/git/git.ts');
  const problems: Problem[] = [];
  for (const path of inEveryWorktree(folder)) {
    if (realPath(path) === realPath(folder) || !existsSync(path)) continue;
    if (!(await readWithGit(context.run, path, ['status', '--porcelain', '--ignored', '--', '.']))) continue;
    const message = 'this copy has changes that swarmtop does not show, because it uses one copy for all worktrees';
    const remedy = `Carry them over to ${folder}, and have the agents use swarmtop's commands.`;
    problems.push(newProblem(id, { path, severity: 'warning', message, remedy }));
  }
  return problems;
}

function stateFolderProblems({ context }: Swarm): Problem[] {
  if (context.readOnly || context.dryRun) return [];
  // A folder that is missing is not made just to be checked.
  let path = join(context.stateFolder, 'agents');
  while (!existsSync(path)) path = dirname(path);
  const cause = whyNotWritable(path);
  if (!cause) return [];
  const message = `swarmtop cannot write its own records here: ${cause}`;
  const remedy =
    'Until it can, nothing is typed to an agent, logged or undone. Mend that, or set XDG_STATE_HOME to another folder.';
  return [newProblem(null, { path, severity: 'error', message, remedy })];
}
