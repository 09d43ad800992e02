import type { Task, View } from '../../../model/snapshot.ts';
import { type Config, TEAM_KEYS, type TeamKey } from '../config.ts';

/** A train that passed its gate and can still be merged. */
export interface WaitingTrain {
  name: string;
  pulls: number[];
  builtAt: number;
}

/** What `loop confirm` would post for an inbox item, and the owner's words that led to it. */
export interface Confirmation {
  id: string;
  pulls: number[];
  sentences: string[];
  words: string[];
  /** Changes with anything that the prompt shows. */
  revision: string;
}

/** What offers need besides the tasks. It travels in `source.details`. */
export type LoopDetails = Pick<
  Config,
  'teams' | 'repository' | 'branch' | 'gateCommand' | 'deployCommand' | 'wipLimit'
> & {
  tip: string | null;
  frozen: number[];
  held: number[];
  /** The restart list; `null` when there is no pause. */
  resumed: number[] | null;
  trains: WaitingTrain[];
  /** The trains that passed in another clone. An older swarmtop sends none of the optional fields. */
  elsewhere: { team?: TeamKey; pulls: number[]; name?: string }[];
  /** For the prompts: lines about each pull request that waits for a merge or a deploy, and its head. */
  evidence?: Record<string, { lines: string[]; head?: string; warning?: string }>;
  /** The revision of the evidence for each train, by its name. */
  revisions?: Record<string, string>;
  /** What a deploy would bring. */
  undeployed?: { pulls: number[]; checks: string; revision: string };
  confirmations?: Confirmation[];
  /** The number of the coordination issue. */
  coordination?: number;
  /** The commits from no pull request that a deploy has found at `tip`. */
  direct?: string[];
  /** For each item that needs the owner, the id of the comment that asks. */
  asked: Record<string, string>;
};

/** `null` until the config has been read. */
export const detailsOf = ({ source }: View): LoopDetails | null =>
  'teams' in source.details ? (source.details as LoopDetails) : null;

/** The first release sends a task's kind and route only as facts, so the offers read them from there. */
export const factOf = (task: Task, label: 'Kind' | 'Routed') => task.facts.find((fact) => fact.label === label)?.value;
export const isPullTask = (task: Task): boolean => factOf(task, 'Kind') === 'pull request';

/** The keys of the teams that may claim it. */
export function routedTeams(task: Task, { teams }: LoopDetails): string[] {
  const routed = factOf(task, 'Routed');
  return TEAM_KEYS.filter((key) => routed === teams[key] || routed === `${teams.a} or ${teams.b}`);
}
