import { graphOf } from '../../model/graph.ts';
import type { Task, View } from '../../model/snapshot.ts';
import type { Team } from './read.ts';

export interface Profile {
  name: string;
  write: string[];
  capabilities: string[];
}

/** What offers need besides the snapshot. It travels in `source.details`. */
export type Details = {
  /** The agents that have a definition. */
  profiles: Profile[];
  /** For each failed task, the agents that it was taken from before. */
  tried: [string, string[]][];
  hasCandidate: boolean;
};

export function detailsFor(team: Team, tasks: readonly Task[]): Details {
  const tried: Details['tried'] = [];
  for (const [id, decisions] of team.log.decisions) {
    const agents = decisions.flatMap(({ action, from }) => (action === 'swap_agent' && from) || []);
    if (agents.length > 0 && graphOf(tasks).task(id)?.status === 'failed') tried.push([id, agents]);
  }
  const profiles = team.agents.map(({ name, write, capabilities }) => ({ name, write, capabilities }));
  return { profiles, tried, hasCandidate: team.candidate !== null };
}

const isTexts = (value: unknown) => Array.isArray(value) && value.every((each) => typeof each === 'string');

/** Another machine may run another version, so what does not fit is left out. */
export function detailsOf({ source: { details } }: View): Details {
  const { profiles, tried } = details;
  return {
    profiles: (Array.isArray(profiles) ? profiles : []).filter(
      (each) => typeof each?.name === 'string' && isTexts(each.write) && isTexts(each.capabilities),
    ),
    tried: (Array.isArray(tried) ? tried : []).filter((each) => Array.isArray(each) && isTexts(each[1])),
    hasCandidate: details.hasCandidate === true,
  };
}
