/** The `doctor` command. */

import { describeProblem } from '../model/records.ts';
import type { Problem } from '../model/snapshot.ts';
import { oneLine, plural } from '../model/text.ts';
import { type Context, configProblem, loadDoctor, viewsNamed } from '../swarm/index.ts';
import { print, printJson } from './print.ts';
import { type Flags, readSwarm } from './session.ts';

/** The faults of the theme and the keys, which only the dashboard's code can judge. It is loaded if they are set. */
async function dashboardProblems(context: Context): Promise<Problem[]> {
  const { env, settings } = context;
  const ofTheme =
    settings.theme === 'auto' ? [] : (await (await import('../ui/appearance.ts')).appearanceOf(context)).problems;
  if (Object.keys(settings.keys).length === 0) return ofTheme;
  const [{ Keymap }, { COMMANDS }] = await Promise.all([
    import('../ui/input/keymap.ts'),
    import('../ui/input/commands.ts'),
  ]);
  const { faults } = new Keymap(COMMANDS, settings.keys);
  return [...ofTheme, ...faults.map(({ name, cause }) => configProblem(env, ['keys', name], cause))];
}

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
