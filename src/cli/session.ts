import type { Actor } from '../model/action.ts';
import { SwarmError } from '../model/errors.ts';
import { describeProblem } from '../model/records.ts';
import { OWNER } from '../model/vocabulary.ts';
import { currentIdOf, loadAgentPrograms, type OpenOptions, openSwarm as open, type Swarm } from '../swarm/index.ts';
import { printError } from './print.ts';

/** The flags that every command takes. */
export interface Flags {
  dir?: string[];
  host?: string[];
  source?: string;
  project?: string;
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

/** The variables which show that an agent runs this command, each with that agent's name. The first one counts. */
async function agentsInEnvironment(env: NodeJS.ProcessEnv): Promise<{ name: string; variable: string }[]> {
  const named =
    env.SWARMTOP_AS && !namesOwner(env.SWARMTOP_AS) ? [{ name: env.SWARMTOP_AS.trim(), variable: 'SWARMTOP_AS' }] : [];
  const setBy = (await loadAgentPrograms()).flatMap(({ name, about }) =>
    (about?.variables ?? []).flatMap((variable) => (env[variable] ? { name, variable } : [])),
  );
  return [...named, ...setBy];
}

/** Who acts. In an agent's shell it is that agent, unless `--as` on this very command says otherwise. */
async function namedActor(flags: Flags): Promise<Actor> {
  const { env } = process;
  const given = flags.as?.trim();
  if (given === '') throw new SwarmError('usage', '--as needs a name.');
  const [agent, ...others] = await agentsInEnvironment(env);
  const name = given ?? agent?.name;
  const isOwner = namesOwner(name);
  const isCertain =
    given !== undefined || (agent ? agent.variable === 'SWARMTOP_AS' : Boolean(env.SWARMTOP_AS?.trim()));
  return {
    name: name && !isOwner ? name : OWNER,
    isOwner,
    isCertain,
    agentVariable: agent?.variable,
    otherVariables: others.length > 0 ? others.map(({ variable }) => variable) : undefined,
    through: isOwner ? agent?.name : undefined,
  };
}

/** The dashboard is always the owner's, whatever its terminal has inherited. */
export const DASHBOARD_ACTOR: Actor = { name: OWNER, isOwner: true, isCertain: true };

/** Asking for the terminal loads Node's stream and network modules, so a command that only reads does not call this. */
export async function actorOf(flags: Flags): Promise<Actor> {
  const actor = await namedActor(flags);
  return { ...actor, isCertain: actor.isCertain || (actor.isOwner && hasTerminal()) };
}

/** The options that the flags give. The swarm follows running agents into their projects only where asked to. */
export async function openSwarm(flags: Flags, options: OpenOptions = {}, actor?: Actor): Promise<Swarm> {
  const { dir: folders, host: hosts, source, project, readOnly, dryRun } = flags;
  // Finding out who acts loads every agent program, which the status line does without.
  const who = actor ?? (options.followsAgents || flags.as !== undefined ? await namedActor(flags) : null);
  // An agent's own commands must keep to its own project, whatever else runs on the machine.
  const isOwners = who?.isOwner && who.agentVariable === undefined;
  const namesOtherProject =
    project !== undefined || /^\w+-/.test(source ?? '') || /^\w+-[^:]*:/.test(options.ref ?? '');
  const followsAgents = namesOtherProject || (isOwners && options.followsAgents);
  const swarm = await open({ folders, hosts, source, project, readOnly, dryRun, ...options, followsAgents });
  // From here on, every command can compare `--source` with the ids that it sees.
  if (source !== undefined) flags.source = currentIdOf(swarm, source);
  return swarm;
}

/** For a command that reads once. It waits for every forge and host. */
export async function readSwarm(flags: Flags, options?: OpenOptions): Promise<Swarm> {
  const swarm = await openSwarm(flags, options);
  const isLocal = swarm.sources.some(({ id }) => id === flags.source);
  await swarm.settle({ fetch: () => true, hosts: !isLocal });
  if (flags.project !== undefined && swarm.views.length === 0) {
    throw new SwarmError('usage', `There is no project "${flags.project}" here, and no running agent works in one.`);
  }
  return swarm;
}

/** For `log` and `undo`, which need every machine's journal and no forge. */
export async function readJournals(flags: Flags): Promise<Swarm> {
  const swarm = await openSwarm(flags, { followsAgents: true });
  await swarm.settle({ fetch: () => false, hosts: true });
  for (const problem of swarm.hosts.flatMap(({ isDown, problems }) => (isDown ? problems.slice(-1) : []))) {
    printError(`warning: ${describeProblem(problem)}. Its changes are left out.`);
  }
  return swarm;
}
