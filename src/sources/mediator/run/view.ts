/** How a run shows in the snapshot: its workers, its badge, its inbox items and the details that offers need. */

import * as z from 'zod/mini';
import { graphOf } from '../../../model/graph.ts';
import { newAgent, newInboxItem } from '../../../model/records.ts';
import type { Agent, Badge, InboxItem, Task } from '../../../model/snapshot.ts';
import { oneLine, plural, sameName, shorten } from '../../../model/text.ts';
import { isFinished, OWNER } from '../../../model/vocabulary.ts';
import { processState } from '../../../programs/recorded-process.ts';
import { taskItem } from '../../shared/task-item.ts';
import { isOpen, type Run, runSettingsSchema, STAGES } from '../formats/run-file.ts';
import type { Team } from '../read.ts';

export const runDetailsSchema = z.lazy(() =>
  z.object({
    isOpen: z.boolean(),
    /** The process that plays the scheduler, as in `process 4242 on build-box`. */
    runner: z.nullable(z.string()),
    branch: z.string(),
    target: z.string(),
    result: z.nullable(z.string()),
    wasRejected: z.boolean(),
    settings: runSettingsSchema,
    /** The tasks that it has given out, with each one's stage and worktree. */
    work: z.array(
      z.object({ task: z.string(), stage: z.enum(STAGES), folder: z.nullable(z.string()), wasMerged: z.boolean() }),
    ),
  }),
);

export type RunDetails = z.infer<typeof runDetailsSchema>;

export function runDetailsOf(run: Run): RunDetails {
  const { runner, branch, target, result, wasRejected, settings } = run;
  const state = runner && processState(runner);
  return {
    isOpen: isOpen(run),
    runner:
      runner && state !== 'ended' ? `process ${runner.pid}${state === 'unknown' ? ` on ${runner.host}` : ''}` : null,
    branch,
    target,
    result,
    wasRejected,
    settings,
    work: run.work.map(({ task, stage, checkout, wasMerged }) => ({
      task,
      stage,
      folder: checkout?.folder ?? null,
      wasMerged,
    })),
  };
}

export function runBadge({ runner, result }: RunDetails, tasks: readonly Task[]): Badge {
  const progress = `${tasks.filter(({ status }) => isFinished(status)).length}/${tasks.length}`;
  if (result !== null) return { text: `run ${progress}, result waits`, tone: 'warn' };
  return runner ? { text: `run ${progress}`, tone: 'good' } : { text: `run ${progress} paused`, tone: 'warn' };
}

/** Each worker is listed under its own name, by which its pane is found, since one definition may have several at once. */
export function withWorkers(
  source: string,
  defined: readonly Agent[],
  run: Run,
  isWorker: boolean,
  tasks: readonly Task[],
): Agent[] {
  const workers = run.work.flatMap(({ task: id, agent, checkout }) => {
    const task = graphOf(tasks).task(id);
    if (!agent || !task) return [];
    const about = {
      name: shorten(oneLine(task.title), 60),
      role: task.agent,
      task: id,
      folder: checkout?.folder ?? null,
    };
    // With no runner to notice its end, only a program that is seen running counts as working.
    return newAgent(source, {
      id: agent,
      state: isWorker ? 'active' : 'idle',
      isWorker,
      lastSeen: task.updatedAt,
      ...about,
    });
  });
  const isAtWork = ({ id }: Agent) => workers.some(({ role }) => sameName(role, id));
  // A definition stays listed, since a task can be swapped to it. Its workers show the work.
  const atRest = { state: 'idle', task: null, activity: null } as const;
  return [...workers, ...defined.map((agent) => (isAtWork(agent) ? { ...agent, ...atRest } : agent))];
}

export function runItems(
  source: string,
  { run, mode, layout }: Team,
  details: RunDetails,
  tasks: readonly Task[],
): InboxItem[] {
  if (!run || !details.isOpen) return [];
  const unfinished = tasks.filter(({ status }) => !isFinished(status));
  if (details.runner === null) {
    if (run.result !== null && unfinished.length === 0) return [];
    const advice = { run: 'it goes on where it was', abort: 'end it; nothing is removed', snooze: 'leave it for now' };
    const cause = run.runner ? 'Its runner ended without warning' : 'No runner is running';
    return [
      newInboxItem(source, {
        tier: run.runner ? 1 : 2,
        kind: 'paused',
        subject: 'run',
        subjectType: 'source',
        title: `The run has stopped, with ${plural(unfinished.length, 'task')} to go`,
        why: `${cause}, so no task is started, checked or merged.`,
        options: Object.keys(advice),
        advice,
        path: layout.run,
      }),
    ];
  }
  const approved = new Set(run.work.flatMap(({ task, stage }) => (stage === 'approved' ? task : [])));
  const waiting =
    run.ending === null ? unfinished.filter(({ id, status }) => status === 'open' && !approved.has(id)) : [];
  return waiting.flatMap((task) => {
    const skip = 'leave it out';
    if (task.agent === OWNER)
      return taskItem(task, 1, 'ready', 'It is yours, and it is ready.', {
        claim: 'get a worktree for it',
        swap: 'give it to an agent',
        skip,
      });
    const why = 'It is ready. In commander mode, no task starts until you say so.';
    return mode === 'commander'
      ? taskItem(task, 1, 'ready', why, { claim: 'start it now', skip, observer: 'let the run start tasks by itself' })
      : [];
  });
}
