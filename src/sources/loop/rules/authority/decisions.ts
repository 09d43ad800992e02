/** What an owner can allow, and the sentences in which swarmtop writes it. */
import { toIso } from '../../../../model/time.ts';
import type { Config, TeamKey } from '../../config.ts';

export type ReleaseStep = 'merge' | 'deploy';

/** One team may act on these pull requests until a set time. */
export interface Grant {
  kind: 'grant';
  team: TeamKey;
  steps: ReleaseStep[];
  pulls: number[];
  until: number;
}

/** These pull requests, or this train, may be merged or deployed. With no team, either team may do it. */
export interface PullApproval {
  kind: 'order';
  team: TeamKey | null;
  steps: ReleaseStep[];
  pulls: number[];
  train: string | null;
}

/** This commit may be deployed. `exception` is the reason why it needs no certificate, which may be empty. */
interface CommitApproval {
  kind: 'release';
  commit: string;
  exception: string | null;
}

export type Decision = Grant | PullApproval | CommitApproval;

/** `PRs 41, 42 and 43`. */
export function namePulls(pulls: readonly number[]): string {
  return pulls.length === 1 ? `PR ${pulls[0]}` : `PRs ${pulls.slice(0, -1).join(', ')} and ${pulls.at(-1)}`;
}

export const utcSeconds = (ms: number): string => toIso(ms).replace(/\.\d+Z$/, 'Z');

/** The words that follow `Owner:` in a comment that makes this grant. */
export const grantSentence = ({ teams }: Config, { team, steps, pulls, until }: Grant): string =>
  `${teams[team]} may ${steps.join(' and ')} ${namePulls(pulls)} until ${utcSeconds(until)}`;

export const grantCommand = (team: TeamKey | null, pulls: readonly number[], steps: readonly ReleaseStep[]): string =>
  `swarmtop loop grant --team ${team ?? 'TEAM'} --prs ${pulls.join(' ')} --actions ${steps.join(',')} --until 4h`;
