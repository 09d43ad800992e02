import { describeProblem } from '../model/records.ts';
import { oneLine, plural } from '../model/text.ts';
import { loadDoctor, viewsNamed } from '../swarm/index.ts';
import { dashboardProblems } from './dashboard-problems.ts';
import { print, printJson } from './print.ts';
import { type Flags, readSwarm } from './session.ts';

export async function showDiagnosis(flags: Flags): Promise<void> {
  const swarm = await readSwarm(flags);
  swarm.problems.push(...(await dashboardProblems(swarm.context)));
  swarm.changed();
  const ids = viewsNamed(swarm, flags.source ?? null)
    .filter((view) => swarm.views.includes(view))
    .map(({ source }) => source.id);
  const { problems, repairs } = await (await loadDoctor()).diagnose(swarm, ids, !flags.readOnly && !flags.dryRun);
  const errors = problems.filter(({ severity }) => severity === 'error').length;
  if (errors > 0) process.exitCode = 1;
  if (flags.json) return printJson({ ok: errors === 0, problems, repairs });
  for (const repair of repairs) print(oneLine(repair));
  for (const problem of problems) {
    print(
      `${problem.severity}: ${oneLine(describeProblem(problem))}${problem.remedy ? `\n  ${oneLine(problem.remedy)}` : ''}`,
    );
  }
  print(`${plural(ids.length, 'source')}, ${plural(errors, 'error')}, ${plural(problems.length - errors, 'warning')}.`);
}
