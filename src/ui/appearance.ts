import chalk from 'chalk';
import type { Problem } from '../model/snapshot.ts';
import type { Context } from '../swarm/index.ts';
import { configProblem, xdgFolder } from '../swarm/index.ts';
import { colourLevel, hasLightBackground, lacksUtf8 } from './terminal/abilities.ts';
import { COLOURLESS, DARK, findTheme, THEMES, type Theme } from './theme.ts';

export interface Appearance {
  theme: Theme;
  ascii: boolean;
  /** The theme is only a guess, and the terminal may be asked for its background. */
  isGuess: boolean;
  problems: Problem[];
}

/** Chooses the theme and the character set, from the settings and from what the terminal can do. */
export async function appearanceOf({ env, settings }: Context): Promise<Appearance> {
  // Ink colours through chalk, whose own guess turns colour off when `CI` is set. Reverse and bold stay under NO_COLOR.
  chalk.level = colourLevel(env);
  const ascii = settings.ascii === 'auto' ? lacksUtf8(env) : settings.ascii;
  const forBackground = hasLightBackground(env) ? 'light' : 'dark';
  const guess = THEMES[chalk.level === 1 ? '16-colour' : forBackground] ?? DARK;
  const { theme, problems } =
    settings.theme === 'auto'
      ? { theme: null, problems: [] }
      : await findTheme(settings.theme, xdgFolder(env, 'XDG_CONFIG_HOME', '.config'));
  if (!theme && problems.length === 0 && settings.theme !== 'auto') {
    problems.push(
      await configProblem(
        env,
        ['theme'],
        `there is no theme "${settings.theme}"; built in are ${Object.keys(THEMES).join(', ')}`,
      ),
    );
  }
  return {
    theme: env.NO_COLOR ? COLOURLESS : (theme ?? guess),
    ascii,
    isGuess: !theme && !env.NO_COLOR && chalk.level > 1,
    problems,
  };
}
