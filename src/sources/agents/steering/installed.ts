/** Which agent programs can be started on this machine, and with which command. */
import { accessSync, constants } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { tryStat } from '../../../files/try-stat.ts';
import { expandHome } from '../../../model/text.ts';
import type { Environment } from '../../../programs/run.ts';
import type { Context } from '../../system.ts';
import { type AgentProgram, knownPrograms } from '../programs/index.ts';

/** The words that start a program: its entry in `start.commands`, or else its usual command. */
export function commandOf({ settings, home }: Context, { name, commands }: AgentProgram): string[] {
  const [file = commands[0] ?? name, ...flags] = settings.start.commands[name] ?? [];
  return [expandHome(file, home), ...flags];
}

export function findExecutable(file: string, { PATH = '' }: Environment): string | undefined {
  const places = isAbsolute(file) ? [file] : PATH.split(delimiter).map((folder) => join(folder, file));
  return places.filter(isAbsolute).find((path) => {
    try {
      return tryStat(path)?.isFile() && accessSync(path, constants.X_OK) === undefined;
    } catch {
      return false;
    }
  });
}

/** The names of the programs that can be started here. The default one is first. */
export function installedPrograms(context: Context): string[] {
  const names = knownPrograms(context.settings)
    .filter((program) => findExecutable(commandOf(context, program)[0] ?? '', context.env))
    .map(({ name }) => name);
  const preferred = context.settings.start.program;
  return [...names.filter((name) => name === preferred), ...names.filter((name) => name !== preferred)];
}
