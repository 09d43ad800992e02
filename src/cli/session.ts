import { tryStat } from '../files/try-stat.ts';
import type { Actor } from '../model/action.ts';
import { SwarmError } from '../model/errors.ts';
import { describeProblem } from '../model/records.ts';
import { OWNER, type SourceKind } from '../model/vocabulary.ts';
import { currentIdOf } from '../swarm/act/select.ts';
import { loadSettings } from '../swarm/config/config.ts';
import { createContext, expandHome, homeOf } from '../swarm/context.ts';
import { parseLongId, sourcePartOf } from '../swarm/read/source-ids.ts';
import { Swarm } from '../swarm/swarm.ts';
import { printError } from './print.ts';

/** The flags that every command takes. */
export interface Flags {
  dir?: string[];
  host?: string[];
  source?: string;
  as?: string;
  json?: boolean;
  yes?: boolean;
  dryRun?: boolean;
  readOnly?: boolean;
  theme?: string;
  ascii?: boolean;
  /** `false` after `--no-mouse`. */
  mouse?: boolean;
}

export const hasTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stderr.isTTY);

const namesOwner = (name: string | undefined) => !name?.trim() || ['owner', OWNER].includes(name.trim().toLowerCase());

/** The variables that Claude Code, Codex and Gemini CLI set for the commands that they run. */
const AGENT_VARIABLES = [
  'CLAUDECODE',
  'CODEX_THREAD_ID',
  'CODEX_SANDBOX',
  'CODEX_SANDBOX_NETWORK_DISABLED',
  'CODEX_CI',
  'GEMINI_CLI',
];

export function actorOf(flags: Flags): Actor {
  const { env } = process;
  const given = (flags.as ?? env.SWARMTOP_AS)?.trim();
  if (flags.as?.trim() === '') throw new SwarmError('usage', '--as needs a name.');
  const isOwner = namesOwner(given);
  const agentVariable = namesOwner(env.SWARMTOP_AS) ? AGENT_VARIABLES.find((name) => env[name]) : 'SWARMTOP_AS';
  return {
    name: given && !isOwner ? given : OWNER,
    isOwner,
    isCertain: Boolean(given) || hasTerminal(),
    agentVariable,
  };
}

/** It connects to no host: `goLive` or `settle` does. */
export async function openSwarm(
  flags: Flags,
  { mayBeMissing = false, hosts = true, alsoUsual = false, ref = '' } = {},
): Promise<Swarm> {
  const folders = (flags.dir ?? []).map((folder) => expandHome(folder, homeOf(process.env)));
  const missing = folders.find((folder) => !tryStat(folder)?.isDirectory());
  if (missing !== undefined && !mayBeMissing) throw new SwarmError('usage', `${missing} is not a folder.`);
  const { settings, problems } = await loadSettings(process.env);
  const context = createContext(process.env, process.cwd(), settings, flags.readOnly);
  const named = [...(flags.host ?? []), ...(folders.length === 0 ? settings.hosts : [])];
  // A long id brings its source within searchScope, beside whatever would have been found without it.
  const longIds = [flags.source ?? '', sourcePartOf(ref)].filter((name) => parseLongId(name) !== null);
  const searchScope = { folders: [...folders, ...longIds], alsoUsual: alsoUsual || folders.length === 0 };
  const swarm = await Swarm.open(context, { ...searchScope, hosts: hosts ? named : [] }, flags.dryRun);
  // From here on, every command can compare `--source` with the ids that it sees.
  if (flags.source !== undefined) flags.source = currentIdOf(swarm, flags.source);
  swarm.problems.push(...problems);
  return swarm;
}

/**
 * For a command that reads once, and waits for every forge and host. With `fetch` it waits for no host, and only
 * for the kinds that `fetch` accepts.
 */
export async function readSwarm(flags: Flags, fetch?: (kind: SourceKind) => boolean): Promise<Swarm> {
  const swarm = await openSwarm(flags);
  const isLocal = swarm.sources.some(({ id }) => id === flags.source);
  await swarm.settle(fetch ? { fetch } : { fetch: () => true, hosts: !isLocal });
  return swarm;
}

/** For `log` and `undo`, which need every machine's journal and no forge. */
export async function readJournals(flags: Flags): Promise<Swarm> {
  const swarm = await openSwarm(flags);
  await swarm.settle({ fetch: () => false, hosts: true, panes: false });
  for (const problem of swarm.hosts.flatMap(({ isDown, problems }) => (isDown ? problems.slice(-1) : []))) {
    printError(`warning: ${describeProblem(problem)}. Its changes are left out.`);
  }
  return swarm;
}
