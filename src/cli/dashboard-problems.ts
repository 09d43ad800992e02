import type { Problem } from '../model/snapshot.ts';
import type { Context } from '../swarm/index.ts';
import { configProblem } from '../swarm/index.ts';

/** The faults of the theme and the keys, which only the dashboard's code can judge. It is loaded if they are set. */
export async function dashboardProblems(context: Context): Promise<Problem[]> {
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
