/**
 * Decides which pane belongs to which agent of a team. A wrong match would send a line to a stranger, so a doubtful
 * one matches nothing.
 */

import { newAgent } from '../../../model/records.ts';
import type { Agent, SourceInfo, View } from '../../../model/snapshot.ts';
import { isWithin, sameName } from '../../../model/text.ts';
import { isShellName } from '../../../programs/pane-processes.ts';
import type { ObservedSwarm } from '../../system.ts';
import type { Pane } from './pane-scanner.ts';

export interface PaneMatch {
  pane: Pane;
  by: 'its option' | 'its process' | 'its recorded id' | 'its title' | 'its folder';
}

export interface Projects extends Pick<ObservedSwarm, 'sourcesAround'> {
  /** The top folder of a source's project. */
  rootOf(source: SourceInfo): string;
}

interface Candidate {
  agent: Agent;
  source: SourceInfo;
  /** The folder that it works in, or else its project's. */
  folder: string;
}

type Rule = [by: PaneMatch['by'], fits: (candidate: Candidate, pane: Pane, projects: Projects) => boolean];

export const isSwarmtop = ({ command, title, running }: Pane): boolean =>
  !running && (command === 'swarmtop' || /^(\(\d+\) )?swarmtop\b/.test(title));

const isCalled = ({ id, name }: Agent, text: string) => text !== '' && (sameName(id, text) || sameName(name, text));
/** Agents put a spinner or an `@` before their name. */
const titleOf = ({ title }: Pane) => title.replace(/^[^\p{L}\p{N}]+/u, '').trim();
const worksIn = (candidate: Candidate, pane: Pane) => isWithin(pane.folder, candidate.folder);

/** Every tmux server starts its pane ids from `%0`, so a recorded id alone proves nothing. */
function isRecorded({ agent }: Candidate, pane: Pane): boolean {
  if (agent.pane !== pane.id) return false;
  if (agent.lastSeen !== null && Date.parse(agent.lastSeen) < pane.serverStartedAt) return false;
  return isCalled(agent, titleOf(pane)) || (agent.folder !== null && isWithin(pane.folder, agent.folder));
}

/**
 * Whether the pane works in this source's project, in another that has its own source of the kind, or in neither.
 * Most teams have a `scheduler` and many a `backend`, and one team's decisions must never be typed to another's.
 */
function relationTo({ kind, path }: SourceInfo, pane: Pane, projects: Projects): 'own' | 'other' | 'none' {
  const peers = projects.sourcesAround(pane.folder).filter((location) => location.kind === kind);
  if (peers.length === 0) return 'none';
  return peers.some((location) => location.path === path) ? 'own' : 'other';
}

/** The name that a pane's option gives it in this source. An option is `NAME`, `KIND:NAME` or `SOURCE:NAME`. */
function taggedName(source: SourceInfo, pane: Pane, projects: Projects): string | null {
  const [, prefix, name = pane.tag] = /^([^:]+):(.*)/s.exec(pane.tag) ?? [];
  if (name === '' || (prefix !== undefined && prefix !== source.kind && prefix !== source.id)) return null;
  if (prefix !== undefined && prefix !== source.kind) return name;
  const relation = relationTo(source, pane, projects);
  const isOnlyOneOrPlain = source.id === source.kind || prefix === undefined;
  return relation === 'own' || (relation === 'none' && isOnlyOneOrPlain) ? name : null;
}

const isTagged = ({ agent, source }: Candidate, pane: Pane, projects: Projects) =>
  [agent.id, agent.name].some((name) => pane.tag.toLowerCase().endsWith(name.toLowerCase())) &&
  isCalled(agent, taggedName(source, pane, projects) ?? '');

const isTitled = ({ agent, source }: Candidate, pane: Pane, projects: Projects) =>
  isCalled(agent, titleOf(pane)) && relationTo(source, pane, projects) !== 'other';

const hasProcess = ({ agent }: Candidate, { processes }: Pane) =>
  processes.some(({ pid, isForeground }) => isForeground && pid === agent.pid);

const isInOwnFolder = ({ agent }: Candidate, pane: Pane) =>
  agent.pane === null && agent.pid === null && agent.folder === pane.folder && !isShellName(pane.command);

/** The surest rule is first. Each takes only the panes and agents that those before it left. */
const RULES: Rule[] = [
  ['its option', isTagged],
  ['its process', hasProcess],
  ['its recorded id', isRecorded],
  ['its title', isTitled],
  ['its folder', isInOwnFolder],
];

/** The agents that no file lists, such as a scheduler, and that a pane's option declares as `SOURCE:NAME`. */
export function agentsDeclaredByPanes({ source, agents }: View, panes: readonly Pane[], projects: Projects): Agent[] {
  const tags = panes.filter(({ tag }) => tag.includes(':')).flatMap((pane) => taggedName(source, pane, projects) ?? []);
  return [...new Set(tags)]
    .filter((id) => !agents.some((agent) => isCalled(agent, id)))
    .map((id) => newAgent(source.id, { id, state: 'idle' }));
}

/** The matches, by the agent's `ref`. */
export function matchPanes(views: readonly View[], panes: readonly Pane[], projects: Projects): Map<string, PaneMatch> {
  const matches = new Map<string, PaneMatch>();
  const everyone = views.flatMap(({ agents, source }) =>
    agents.map((agent) => ({ agent, source, folder: agent.folder ?? projects.rootOf(source) })),
  );
  const taken = new Set(panes.filter(isSwarmtop));
  for (const rule of RULES) {
    const [by] = rule;
    const isStated = by === 'its option';
    const isExact = isStated || by === 'its process';
    const candidates = everyone.filter(({ agent }) => !matches.has(agent.ref) && (isStated || agent.state !== 'gone'));
    // An agent program can be both a team's scheduler, by its option, and the owner of a task list, by its process.
    const free = panes.filter((pane) => by === 'its process' || (!taken.has(pane) && (isExact || pane.tag === '')));
    for (const [{ agent }, pane] of applyRule(rule, candidates, free, projects)) {
      matches.set(agent.ref, { pane, by });
      taken.add(pane);
    }
  }
  return matches;
}

function applyRule(
  [by, fits]: Rule,
  candidates: readonly Candidate[],
  panes: readonly Pane[],
  projects: Projects,
): [Candidate, Pane][] {
  const found = new Map<Candidate, Pane[]>();
  for (const pane of panes) {
    const fitting = candidates.filter((candidate) => fits(candidate, pane, projects));
    const near = fitting.filter((candidate) => worksIn(candidate, pane));
    const owners = near.length > 0 ? near : fitting;
    // One agent can be in several systems under one name. Two names that fit one pane are two agents.
    const isDoubtful =
      by !== 'its process' && owners.some(({ agent }) => !sameName(agent.id, owners[0]?.agent.id ?? ''));
    for (const owner of isDoubtful ? [] : owners) found.set(owner, [...(found.get(owner) ?? []), pane]);
  }
  return [...found].flatMap(([candidate, fitting]): [Candidate, Pane][] => {
    const pane = onlyPaneFor(candidate, fitting);
    return pane ? [[candidate, pane]] : [];
  });
}

/** Of several panes that fit, it is the only one with the agent's title, or else the only one in its folder. */
function onlyPaneFor(candidate: Candidate, panes: readonly Pane[]): Pane | undefined {
  const titled = panes.filter((pane) => isCalled(candidate.agent, titleOf(pane)));
  const near = panes.filter((pane) => worksIn(candidate, pane));
  return [panes, near, titled].find(({ length }) => length === 1)?.[0];
}
