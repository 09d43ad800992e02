/** What the loop's offers need besides the tasks. It travels in `source.details`. */

import * as z from 'zod/mini';
import { memoize } from '../../../model/memoize.ts';
import type { Task, View } from '../../../model/snapshot.ts';
import { TEAM_KEYS } from '../config.ts';

const team = z.enum(TEAM_KEYS);
const numbers = z.array(z.number());
const lines = z.array(z.string());

/** A train that passed its gate and can still be merged. */
const waitingTrain = z.object({ name: z.string(), pulls: numbers, builtAt: z.number() });

const detailsSchema = z.object({
  teams: z.record(team, z.string()),
  repository: z.string(),
  branch: z.string(),
  gateCommand: z.string(),
  deployCommand: z.string(),
  wipLimit: z.number(),
  tip: z.nullable(z.string()),
  /** The number of the coordination issue. */
  coordination: z.optional(z.number()),
  /** The tasks that are pull requests. */
  pulls: numbers,
  /** The open issues that each team may claim. */
  routed: z.record(team, numbers),
  frozen: numbers,
  held: numbers,
  /** The closed items that still have state labels. */
  untidy: numbers,
  /** The restart list; `null` when there is no pause. */
  resumed: z.nullable(numbers),
  trains: z.array(waitingTrain),
  /** The trains that passed in another clone. */
  elsewhere: z.array(z.object({ team: z.optional(team), name: z.string(), pulls: numbers })),
  /** What a prompt shows of each pull request. `revision` changes when that does in a way that could change a decision. */
  evidence: z.record(z.string(), z.object({ lines, warning: z.optional(z.string()), revision: z.string() })),
  /** What a deploy would bring. `direct` are the commits from no pull request, once a deploy has looked for them. */
  undeployed: z.object({ pulls: numbers, checks: z.string(), direct: lines }),
  /** The inbox items that `loop confirm` answers, with the owner's words in full. */
  confirmable: z.array(z.object({ id: z.string(), pulls: numbers, words: lines })),
});

export type WaitingTrain = z.infer<typeof waitingTrain>;
export type LoopDetails = z.infer<typeof detailsSchema>;

/** The dashboard asks for offers in every frame, so each reading is parsed once. */
const parsed = memoize((details: object) => detailsSchema.safeParse(details));

/** `undefined` until the config has been read. */
export const detailsOf = ({ source }: View): LoopDetails | undefined => parsed(source.details).data;

export const isPullTask = ({ pulls }: LoopDetails, { id }: Task): boolean => pulls.includes(Number(id));

/** The teams that may claim it. */
export const routedTeams = ({ routed }: LoopDetails, { id }: Task) =>
  TEAM_KEYS.filter((key) => routed[key].includes(Number(id)));
