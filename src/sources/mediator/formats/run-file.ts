/** `run.json`: what `swarmtop run` must know to go on after it was stopped or killed. The format is our own. */
import * as z from 'zod/mini';
import { ParseError } from '../../../model/errors.ts';

/**
 * Where a task's work stands.
 * - `approved`: the owner has asked for it to start, which also holds in commander mode.
 * - `starting`: its agent has a name, and may or may not have been started.
 * - `working`: its agent was started.
 * - `checking`: its work is being committed, put through the gate and merged.
 * - `failed`: the attempt has been counted, and what follows is not settled yet.
 * - `taken`: the owner works on it.
 * - `merged`: the run's branch has it.
 * - `resting`: nothing is under way. Its worktree stays.
 */
export const STAGES = ['approved', 'starting', 'working', 'checking', 'failed', 'taken', 'merged', 'resting'] as const;
export type Stage = (typeof STAGES)[number];

const maybeText = z.nullable(z.string());
const count = z.int().check(z.positive());

export const runSettingsSchema = z.lazy(() =>
  z.object({
    parallel: count,
    /** For the tasks whose agent names no program. `null` means the first that is installed. */
    program: maybeText,
    gate: maybeText,
    timeoutMinutes: z.number().check(z.positive()),
  }),
);

const workSchema = z.lazy(() =>
  z.object({
    task: z.string(),
    stage: z.enum(STAGES),
    /** Counts up with every change, so that a step which the owner has overtaken changes nothing. */
    revision: z.int(),
    /** The name of the agent that runs for it, or that has yet to be stopped. */
    agent: maybeText,
    /** The branch, its worktree, whether that is ready, and the `start.prepare` that ran there. `null` until the task is first given out. */
    checkout: z.nullable(
      z.object({ branch: z.string(), folder: z.string(), isPrepared: z.boolean(), preparedBy: z.nullish(z.string()) }),
    ),
    /** Whether the run's branch has any work of it. That stays so when the task is reopened. */
    wasMerged: z.boolean(),
    /** What its agent said with `RESULT: done`. It is `null` where the owner has completed the task. */
    report: maybeText,
    /** What went wrong last. After one that `needsOwner`, no further attempt is made unasked. */
    failure: z.nullable(z.object({ error: z.string(), isTimeout: z.boolean(), needsOwner: z.boolean() })),
  }),
);

const runSchema = z.lazy(() =>
  z.object({
    version: z.literal(1),
    /** The run's own branch, and the owner's branch, which the result is for. */
    branch: z.string(),
    target: z.string(),
    /** The commit that has all merged work. The branch follows it, so that a task is done and merged in one write. */
    head: z.string().check(z.regex(/^[\da-f]{40,64}$/)),
    settings: runSettingsSchema,
    runner: z.nullable(z.object({ pid: count, start: maybeText, host: maybeText, namespace: maybeText })),
    /** How many agents it has named. Each name ends in its number, so that none is used twice. */
    agents: z.int(),
    work: z.array(workSchema),
    /** The commit that waits for the owner's verdict. */
    result: maybeText,
    /** The stamps of the ignored files that the result names. A worktree where they differ by then is not removed. */
    ignoredStamps: z.optional(z.array(z.string())),
    /** Whether the owner has rejected a result of it, whose work its branch still has. */
    wasRejected: z.boolean(),
    ending: z.nullable(z.enum(['aborted', 'rejected'])),
  }),
);

export type RunSettings = z.infer<typeof runSettingsSchema>;
export type Work = z.infer<typeof workSchema>;
export type Failure = NonNullable<Work['failure']>;
export type Run = z.infer<typeof runSchema>;

const REMEDY = "Delete it to begin a new run. The work so far stays on git's branches.";

export function parseRun(text: string): Run {
  let stored: { version?: unknown } | null;
  try {
    stored = JSON.parse(text);
  } catch {
    throw new ParseError(null, "the run's record is not valid JSON", REMEDY);
  }
  if (typeof stored?.version === 'number' && stored.version > 1) {
    throw new ParseError(null, `the run's record has version ${stored.version}; this swarmtop reads 1`, 'Upgrade it.');
  }
  const { data, error } = runSchema.safeParse(stored);
  if (data) return data;
  throw new ParseError(null, `the run's ${error.issues[0]?.path.join('.') || 'version'} is missing or wrong`, REMEDY);
}

export const runText = (run: Run): string => `${JSON.stringify(run, null, 2)}\n`;

export const workOn = (run: Run | null, id: string): Work | undefined => run?.work.find(({ task }) => task === id);

/** The run with one task's work changed, or begun. */
export function withWork(run: Run, id: string, change: Partial<Work>): Run {
  const nothing = { agent: null, checkout: null, wasMerged: false, report: null, failure: null };
  const before: Work = workOn(run, id) ?? { task: id, stage: 'resting', revision: 0, ...nothing };
  const after = { ...before, ...change, revision: before.revision + 1 };
  return { ...run, work: [...run.work.filter((work) => work !== before), after] };
}

export const isUnderWay = (stage: Stage | undefined): boolean =>
  stage !== undefined && stage !== 'merged' && stage !== 'resting';

/** While a run is open, it alone hands out the team's tasks. An aborted one is open until its running work has ended. */
export const isOpen = ({ ending, work }: Run): boolean =>
  ending === null || work.some(({ stage, agent }) => agent !== null || isUnderWay(stage));
