import type { Task, View } from '../../../model/snapshot.ts';
import type { Config, TeamKey } from '../config/config.ts';

/** A train that passed its gate and can still be merged. */
export interface WaitingTrain {
  name: string;
  pulls: number[];
  builtAt: number;
}

/** What offers need besides the tasks. It travels in `source.details`. */
export type Details = Pick<Config, 'teams' | 'repository' | 'branch' | 'gateCommand' | 'deployCommand' | 'wipLimit'> & {
  tip: string | null;
  frozen: number[];
  held: number[];
  /** The restart list; `null` when there is no pause. */
  resumed: number[] | null;
  trains: WaitingTrain[];
  /** The trains that passed in a team's clone. */
  elsewhere: { team: TeamKey; pulls: number[] }[];
  /** The commits from no pull request that a deploy has found at `tip`. */
  direct?: string[];
  /** For each item that needs the owner, the id of the comment that asks. */
  asked: Record<string, string>;
};

/** `null` until the config has been read. */
export const detailsOf = ({ source }: View): Details | null =>
  'teams' in source.details ? (source.details as Details) : null;

export const factOf = (task: Task, label: string) => task.facts.find((fact) => fact.label === label)?.value;
export const isPullTask = (task: Task): boolean => factOf(task, 'Kind') === 'pull request';
