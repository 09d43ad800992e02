import { messageOf } from '../../model/errors.ts';
import { newProblem } from '../../model/records.ts';
import type { Problem } from '../../model/snapshot.ts';
import { commitPlan } from '../act/job.ts';
import type { Swarm } from '../swarm.ts';

/** Finishes what a crash cut short, unless `repair` is off, then lists the problems of these sources, errors first. */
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
      repairs.push(
        ...((await commitPlan(swarm, open, attribution, () => ({ summary: '', edits: [] }))).warnings ?? []),
      );
    } catch (error) {
      failures.push(
        newProblem(open.id, {
          path: open.source.scope()?.folder ?? open.location.path,
          severity: 'error',
          message: messageOf(error),
        }),
      );
    }
  }
  // Half a change looks like damage, and a repair by hand would keep it from being finished.
  const whole = sources.filter(({ isMidChange }) => !isMidChange);
  const deeper = await Promise.all(whole.map(({ source }) => source.diagnose?.() ?? []));
  const plain = swarm.snapshot.problems.filter(({ source }) => source === null || ids.includes(source));
  const problems = [...failures, ...plain, ...deeper.flat()];
  return { problems: problems.sort((a, b) => a.severity.localeCompare(b.severity)), repairs };
}
