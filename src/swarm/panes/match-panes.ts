/** Which pane is whose. A wrong match would send a line to a stranger, so what is doubtful matches nothing. */
import { newAgent } from '../../model/records.ts';
import type { Agent, View } from '../../model/snapshot.ts';
import type { Pane } from '../../programs/tmux.ts';

export interface Match {
  pane: Pane;
  by: 'its option' | 'its recorded id' | 'its title' | 'its folder';
}

interface Candidate {
  agent: Agent;
  /** Its source's folder. */
  home: string;
}

export const isShell = ({ command }: Pane): boolean => /^-?(a|ba|da|z|k|mk|c|tc|fi|pw|xon|elvi)?sh$|^nu$/.test(command);

const isSwarmtop = ({ command, title }: Pane) => command === 'swarmtop' || /^(\(\d+\) )?swarmtop\b/.test(title);
const isWithin = (inner: string, outer: string) => outer !== '' && `${inner}/`.startsWith(`${outer}/`);
const same = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();
const isCalled = ({ id, name }: Agent, text: string) => text !== '' && (same(id, text) || same(name, text));
/** Agents put a spinner or an `@` before their name. */
const titleOf = ({ title }: Pane) => title.replace(/^[^\p{L}\p{N}]+/u, '').trim();

const worksIn = ({ agent, home }: Candidate, { folder }: Pane) =>
  isWithin(folder, agent.folder ?? home.replace(/\/(\.agent-team|docs\/bbs)(\/.*)?$/, ''));

/** Ids are reused by the next server, and a team may have run on another one, so the id alone proves nothing. */
function isRecorded({ agent }: Candidate, pane: Pane): boolean {
  if (agent.pane !== pane.id) return false;
  if (agent.lastSeen !== null && Date.parse(agent.lastSeen) < pane.serverStartedAt) return false;
  return isCalled(agent, titleOf(pane)) || (agent.folder !== null && isWithin(pane.folder, agent.folder));
}

/** Surest first. Each takes only the panes and agents that those before it left. */
const RULES: [Match['by'], (candidate: Candidate, pane: Pane) => boolean][] = [
  [
    'its option',
    ({ agent }, { claim }) =>
      isCalled(agent, claim.startsWith(`${agent.source}:`) ? claim.slice(agent.source.length + 1) : claim),
  ],
  ['its recorded id', isRecorded],
  ['its title', ({ agent }, pane) => isCalled(agent, titleOf(pane))],
  ['its folder', ({ agent }, pane) => agent.pane === null && agent.folder === pane.folder && !isShell(pane)],
];

/** Agents that no file lists, such as a scheduler, and that a pane's option declares as `SOURCE:NAME`. */
export function guestsOf({ source, agents }: View, panes: readonly Pane[]): Agent[] {
  const claims = panes.filter(({ claim }) => claim.startsWith(`${source.id}:`));
  return [...new Set(claims.map(({ claim }) => claim.slice(source.id.length + 1)))]
    .filter((id) => id !== '' && !agents.some((agent) => isCalled(agent, id)))
    .map((id) => newAgent(source.id, { id, state: 'idle' }));
}

/** By the agent's `ref`. */
export function matchPanes(views: readonly View[], all: readonly Pane[], ownPane?: string): Map<string, Match> {
  const matches = new Map<string, Match>();
  const everyone = views.flatMap(({ agents, source }) => agents.map((agent) => ({ agent, home: source.path })));
  let panes = all.filter((pane) => pane.id !== ownPane && !isSwarmtop(pane));
  for (const [by, fits] of RULES) {
    const isStated = by === 'its option';
    const candidates = everyone.filter(({ agent }) => !matches.has(agent.ref) && (isStated || agent.state !== 'gone'));
    const found = new Map<Candidate, Pane[]>();
    for (const pane of panes) {
      if (!isStated && pane.claim !== '') continue;
      const fitting = candidates.filter((candidate) => fits(candidate, pane));
      const near = fitting.filter((candidate) => worksIn(candidate, pane));
      const owners = near.length > 0 ? near : fitting;
      // One agent can be in several systems, under one name. Two names in one folder are two agents.
      if (owners.some(({ agent }) => !same(agent.id, owners[0]?.agent.id ?? ''))) continue;
      for (const owner of owners) found.set(owner, [...(found.get(owner) ?? []), pane]);
    }
    for (const [candidate, fitting] of found) {
      const [pane, another] = fitting.length > 1 ? fitting.filter((one) => worksIn(candidate, one)) : fitting;
      if (pane && !another) matches.set(candidate.agent.ref, { pane, by });
    }
    const taken = new Set([...matches.values()].map(({ pane }) => pane));
    panes = panes.filter((pane) => !taken.has(pane));
  }
  return matches;
}
