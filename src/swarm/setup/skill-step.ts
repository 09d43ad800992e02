import { delimiter, dirname, join } from 'node:path';
import { FreshFiles } from '../../files/fresh.ts';
import { tryStat } from '../../files/try-stat.ts';
import { shellQuote } from '../../model/text.ts';
import { AGENT_PROGRAMS } from '../../programs/agent-programs.ts';
import type { Context } from '../../sources/system.ts';
import { onlyMissingFiles, planFiles, type SetupStep } from './step.ts';

export const isOnPath = (command: string, { env }: Context): boolean =>
  (env.PATH ?? '').split(delimiter).some((folder) => folder !== '' && tryStat(join(folder, command))?.isFile());

/** A program that is started through an alias is not on the PATH, but it has its folder in HOME. */
export const isInstalled = (command: string, context: Context): boolean =>
  isOnPath(command, context) || tryStat(join(context.home, `.${command}`)) !== null;

/** Installs the skill for each program that is present, or for all of them if none is yet. */
export function skillStep(skill: string, project: string, context: Context): SetupStep {
  const present = AGENT_PROGRAMS.filter(({ command }) => isInstalled(command, context));
  const programs = present.length > 0 ? present : AGENT_PROGRAMS;
  const paths = [...new Set(programs.map(({ skills }) => join(project, skills, 'swarmtop/SKILL.md')))];
  const plan = () => {
    const others = paths.filter((path) => (new FreshFiles().text(path) ?? skill) !== skill);
    const texts = Object.fromEntries(paths.map((path) => [path, skill]));
    return planFiles((files) => onlyMissingFiles(texts, files), others.map(keptWarning));
  };
  const names = new Intl.ListFormat('en-GB').format(programs.map(({ name }) => name));
  return { part: 'skill', name: `the skill that teaches swarmtop to ${names}`, plan };
}

const keptWarning = (path: string) =>
  `${path} has other text, which was kept. To replace it: swarmtop skill --install ${shellQuote(dirname(dirname(path)))} --yes`;
