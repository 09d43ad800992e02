import { tryStat } from '../files/try-stat.ts';
import { SwarmError } from '../model/errors.ts';
import { expandHome } from '../model/text.ts';
import { loadSettings } from './config/config.ts';
import { createContext, homeOf } from './context.ts';
import type { SearchScope } from './read/discover.ts';
import { parseLongId, sourcePartOf } from './read/source-ids.ts';
import { Swarm } from './swarm.ts';

export interface OpenOptions extends Pick<SearchScope, 'alsoUsual' | 'project' | 'followsAgents'> {
  /** From `--dir`. */
  folders?: readonly string[];
  /** From `--host`. The config's hosts join them when no folder is given. `false` leaves out both. */
  hosts?: readonly string[] | false;
  /** The `--source` and the REF of a command. A long id in either brings its source in from anywhere. */
  source?: string;
  ref?: string;
  /** The folder need not exist, because the command will create it. */
  mayBeMissing?: boolean;
  readOnly?: boolean;
  dryRun?: boolean;
}

/** Reads the config and finds the sources. It connects to no host: `subscribe` or `settle` does. */
export async function openSwarm(options: OpenOptions): Promise<Swarm> {
  const { env } = process;
  const { hosts = [], source = '', ref = '', project, followsAgents } = options;
  const folders = (options.folders ?? []).map((folder) => expandHome(folder, homeOf(env)));
  const missing = folders.find((folder) => !tryStat(folder)?.isDirectory());
  if (missing !== undefined && !options.mayBeMissing) throw new SwarmError('usage', `${missing} is not a folder.`);
  const { settings, problems } = await loadSettings(env);
  const context = createContext(env, process.cwd(), settings, options.readOnly);
  const scope: SearchScope = {
    folders: [...folders, ...[source, sourcePartOf(ref)].filter((name) => parseLongId(name) !== null)],
    alsoUsual: options.alsoUsual || folders.length === 0,
    hosts: hosts ? [...hosts, ...(folders.length === 0 ? settings.hosts : [])] : [],
    project,
    followsAgents,
  };
  const swarm = await Swarm.open(context, scope, options.dryRun);
  swarm.problems.push(...problems);
  return swarm;
}
