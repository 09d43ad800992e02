export const MODES = ['commander', 'observer'] as const;
export type Mode = (typeof MODES)[number];

/** Why a task is escalated to the owner. */
export const REASONS = ['timeout', 'max_attempts', 'agent_request', 'deadlock'] as const;
export type Reason = (typeof REASONS)[number];

export type VerdictWord = 'accept' | 'reject';

/** The subject of the inbox item for a finished result, and of the verdict on it. */
export const CANDIDATE_SUBJECT = 'candidate.md';

/** The name under which `swarmtop run` writes to the team's log. */
export const RUNNER = 'run';
