import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { whyNotWritable } from '../../files/state-store.ts';
import { messageOf } from '../../model/errors.ts';
import { newProblem } from '../../model/records.ts';
import type { Problem } from '../../model/snapshot.ts';
import { commitPlan } from '../act/job.ts';
import type { Swarm } from '../swarm.ts';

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
  for (const open of sources) {
    if (!repair || !open.isMidChange) continue;
    try {
      const { warnings = [] } = await commitPlan(swarm, open, attribution, () => ({ summary: '', edits: [] }));
      repairs.push(...warnings);
    } catch (error) {
      const path = open.source.scope()?.folder ?? open.location.path;
      failures.push(newProblem(open.id, { path, severity: 'error', message: messageOf(error) }));
    }
  }
  // A half-made change is not checked further. It would look like damage, and a repair by hand would keep it from
  // finishing.
  const whole = sources.filter(({ isMidChange }) => !isMidChange);
  const deeper = await Promise.all(whole.map(({ source }) => source.diagnose?.() ?? []));
  const plain = swarm.snapshot.problems.filter(({ source }) => source === null || ids.includes(source));
  const problems = [...failures, ...stateFolderProblems(swarm), ...plain, ...deeper.flat()];
  return { problems: problems.sort((a, b) => a.severity.localeCompare(b.severity)), repairs };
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
