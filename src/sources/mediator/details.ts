import type { View } from '../../model/snapshot.ts';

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
