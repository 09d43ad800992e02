import { graphOf } from '../../model/graph.ts';
import { isRecord } from '../../model/json-value.ts';
import type { Task, View } from '../../model/snapshot.ts';
import { describeQuality } from './formats/candidate-file.ts';
import type { Team } from './read.ts';
import { CANDIDATE_SUBJECT } from './vocabulary.ts';

export interface AgentProfile {
  name: string;
  write: string[];
  capabilities: string[];
}

/** The facts that offers need and the snapshot lacks. They are sent in `source.details`. */
export type MediatorDetails = {
  /** The agents that have a definition. */
  profiles: AgentProfile[];
  /** For each failed task, the agents that it was taken from before. */
  tried: [string, string[]][];
  hasCandidate: boolean;
  /** The result that the scheduler has yet to apply or discard. */
  candidate: { revision: string; quality: string } | null;
  /** The running tasks that have stalled, or whose agent is gone. */
  abandoned: string[];
  /** A verdict's follow-up lasts only while the result that it is for is there. */
  revisions: Record<string, string | null>;
};

export function detailsFor(team: Team, tasks: readonly Task[], abandoned: readonly Task[]): MediatorDetails {
  const tried: MediatorDetails['tried'] = [];
  for (const [id, decisions] of team.log.decisions) {
    const agents = decisions.flatMap(({ action, from }) => (action === 'swap_agent' && from) || []);
    if (agents.length > 0 && graphOf(tasks).task(id)?.status === 'failed') tried.push([id, agents]);
  }
  const profiles = team.agents.map(({ name, write, capabilities }) => ({ name, write, capabilities }));
  const result = team.candidate;
  return {
    profiles,
    tried,
    hasCandidate: result !== null,
    candidate: result ? { revision: result.revision, quality: describeQuality(result.value) } : null,
    abandoned: abandoned.map(({ id }) => id),
    revisions: { [CANDIDATE_SUBJECT]: result?.revision ?? null },
  };
}

const isTexts = (value: unknown) => Array.isArray(value) && value.every((each) => typeof each === 'string');

/** Reads the details. Another machine may run another version, so a value of the wrong shape is left out. */
export function detailsOf({ source: { details } }: View): Omit<MediatorDetails, 'revisions'> {
  const { profiles, tried, candidate, abandoned } = details;
  return {
    profiles: (Array.isArray(profiles) ? profiles : []).filter(
      (each) => typeof each?.name === 'string' && isTexts(each.write) && isTexts(each.capabilities),
    ),
    tried: (Array.isArray(tried) ? tried : []).filter((each) => Array.isArray(each) && isTexts(each[1])),
    hasCandidate: details.hasCandidate === true,
    candidate: isRecord(candidate)
      ? { revision: String(candidate.revision), quality: String(candidate.quality) }
      : null,
    abandoned: Array.isArray(abandoned) ? abandoned : [],
  };
}
