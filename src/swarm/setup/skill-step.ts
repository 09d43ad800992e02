import { delimiter, dirname, join } from 'node:path';
import { FreshFiles } from '../../files/fresh.ts';
import { tryStat } from '../../files/try-stat.ts';
import { shellQuote } from '../../model/text.ts';
import { loadAgentPrograms } from '../../sources/registry.ts';
import type { Context } from '../../sources/system.ts';
import { onlyMissingFiles, planFiles, type SetupStep } from './step.ts';

export const isOnPath = (command: string, { env }: Context): boolean =>
  (env.PATH ?? '').split(delimiter).some((folder) => folder !== '' && tryStat(join(folder, command))?.isFile());

/** A program that is started through an alias is not on the PATH, but it has its folder in HOME. */
export const isInstalled = (command: string, context: Context): boolean =>
  isOnPath(command, context) || tryStat(join(context.home, `.${command}`)) !== null;

/** Installs the skill for each program that is present, or for most of them if none is yet. */
export async function skillStep(skill: string, project: string, context: Context): Promise<SetupStep> {
  const all = (await loadAgentPrograms()).map(({ name, about }) => ({
    name,
    title: about?.title ?? name,
    skills: about?.skills,
  }));
  const present = all.filter(({ name }) => isInstalled(name, context));
  // With none present, a folder that only one more program reads would be clutter.
  const programs = present.length > 0 ? present : all.filter(({ skills }, index) => index === 0 || !skills);
  const paths = [
    ...new Set(programs.map(({ skills }) => join(project, skills ?? '.agents/skills', 'swarmtop/SKILL.md'))),
  ];
  const plan = () => {
    const others = paths.filter((path) => (new FreshFiles().text(path) ?? skill) !== skill);
    const texts = Object.fromEntries(paths.map((path) => [path, skill]));
    return planFiles((files) => onlyMissingFiles(texts, files), others.map(keptWarning));
  };
  const names = new Intl.ListFormat('en-GB').format(programs.map(({ title }) => title));
  return { part: 'skill', name: `the skill that teaches swarmtop to ${names}`, plan };
}

const keptWarning = (path: string) =>
  `${path} has other text, which was kept. To replace it: swarmtop skill --install ${shellQuote(dirname(dirname(path)))} --yes`;
