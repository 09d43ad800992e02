/** Turns what an action does to a task into edits of the task files, and the notice that tells of it. */

import { relative } from 'node:path';
import { ConcurrentWriteError } from '../../../files/commit.ts';
import { type FreshFiles, UnreadableFile } from '../../../files/fresh.ts';
import { tryStat } from '../../../files/try-stat.ts';
import type { Actor, Outcome, Selection } from '../../../model/action.ts';
import { ParseError } from '../../../model/errors.ts';
import { graphOf } from '../../../model/graph.ts';
import { textOf } from '../../../model/json-value.ts';
import {
  type Change,
  type Edit,
  isRefusal,
  type Plan,
  type Refusal,
  refuse,
  refuseAsUsageError,
} from '../../../model/plan.ts';
import type { Task, View } from '../../../model/snapshot.ts';
import { oneLine, sameName, shorten } from '../../../model/text.ts';
import { planEachTask, summarise } from '../../shared/actions/plan-each-task.ts';
import type { Job } from '../../system.ts';
import { type Entry, idsOf, parseEntries, setFields } from '../formats/task-file.ts';
import type { Board } from '../read.ts';
import type { PondSource } from '../source.ts';
import { agentNamed, isRosterKnown } from '../team/roster.ts';
import { othersTaskRefusal, type TaskChange } from './assign.ts';
import { labelOf, type Transition, transitionRefusal } from './transitions.ts';

interface PlanContext extends Pick<Board, 'paths' | 'idInFile'> {
  files: FreshFiles;
  view: View;
  actor: Actor;
  now: number;
}

type PondJob = Omit<Job, 'inputs'>;

/** Makes a plan under the lock, from the files as they are then, writes it and sends its notices. */
export function commitPondPlan(
  job: PondJob,
  { board, instance, context }: PondSource,
  plan: (context: PlanContext) => Plan,
) {
  // The lock's scope is fixed before the plan runs, so a file that appears later is not part of this change.
  const { paths, idInFile } = board;
  let isAbsent = !job.dryRun && !tryStat(paths[0]);
  return job.commit(
    (files, view) => {
      if (isAbsent && files.text(paths[0]) !== null) {
        // The file was made after we looked for one to lock, so start again and hold its flock.
        isAbsent = false;
        throw new ConcurrentWriteError(paths[0]);
      }
      return plan({ files, view, actor: job.actor, paths, idInFile, now: context.now() });
    },
    async (change) => (await import('./notices.ts')).sendNotices(change, instance, context),
  );
}

/** What an action does to one task, and that task as it was. */
type ChangedTask = TaskChange & { id: string; task: Task };

/** Changes the job's task, or each of a batch. `describe` is called once the transition is known to apply. */
export async function changeTask(
  job: PondJob & { selection: Selection },
  source: PondSource,
  transition: Transition,
  describe: (task: Task, view: View) => TaskChange | Refusal,
): Promise<Outcome> {
  let made = { changes: [] as ChangedTask[], at: 0 };
  const planOne = (context: PlanContext, id: string) => {
    const task = graphOf(context.view.tasks).task(id);
    if (!task?.path) return refuseAsUsageError(`There is no task "${id}".`);
    // A file that has gone bad still shows its last good tasks, and those must not be acted on.
    entriesIn(task.path, context);
    const change = refusalOf(transition, task, job.actor) ?? describe(task, context.view);
    return isRefusal(change) ? change : { ...change, id, task };
  };
  const outcome = await commitPondPlan(job, source, (context) =>
    planEachTask(
      job.selection,
      (id) => planOne(context, id),
      (changes) => {
        made = { changes, at: context.now };
        const edits = updateEdits(changes, context);
        const [first, second] = changes;
        return second
          ? planOf(asOneChange(transition, changes), edits, context, null)
          : planOf(first, edits, context, first.task);
      },
    ),
  );
  if (job.dryRun) return outcome;
  // A claim or a swap passes the hint on, unless it brings its own. Any other action ends the try that it was for.
  const passesHintOn = ({ hint, task }: ChangedTask) => ['claim', 'swap'].includes(transition) && hint === task.hint;
  const warnings = made.changes
    .filter((change) => !passesHintOn(change))
    .flatMap(({ id, hint, task }) =>
      source.hints.keep(id, hint ? { text: hint, at: made.at, before: task.updatedAt } : null),
    );
  const [only, another] = made.changes;
  const summary =
    only?.hint && !another && passesHintOn(only) ? `${outcome.summary}. Hint: ${oneLine(only.hint)}` : outcome.summary;
  return { ...outcome, summary, warnings: [...(outcome.warnings ?? []), ...warnings] };
}

/** A batch sends one notice. Advice that is not the same for all of its tasks says which task it is for. */
function asOneChange(transition: Transition, changes: [ChangedTask, ...ChangedTask[]]): TaskChange {
  const common = changes[0].advice.filter((words) => changes.every(({ advice }) => advice.includes(words)));
  const own = changes.flatMap(({ id, advice }) =>
    advice.flatMap((words) => (words && !common.includes(words) ? `${id}: ${words}` : [])),
  );
  const summary = summarise(transition, changes);
  const ids = changes.map(({ id }) => id).join(', ');
  const isAllNamed = summary.includes(ids);
  return {
    summary,
    fields: changes[0].fields,
    audience: changes.flatMap(({ audience }) => audience),
    advice: [
      ...common.map((words) => words && `For each: ${words}`),
      own.join(' '),
      isAllNamed ? '' : `The tasks: ${ids}`,
    ],
  };
}

function refusalOf(transition: Transition, task: Task, actor: Actor): Refusal | null {
  const refusal = transitionRefusal(transition, task);
  if (refusal) return refuse(refusal);
  // The leader may retry and swap, but not against the owner's skip.
  if (task.status === 'skipped' && !actor.isOwner)
    return refuse(`${labelOf(task)} was skipped, and only the owner can bring it back.`);
  return othersTaskRefusal(task, task.status === 'open' ? null : task.agent, actor);
}

/** A task file's entries as they are now. It throws for a file that is not whole. */
export function entriesIn(path: string, { files, view }: PlanContext): unknown[] {
  const entries = files.parse(path, parseEntries) ?? [];
  if (entries.length > 0 || !view.tasks.some((task) => task.path === path)) return entries;
  throw new UnreadableFile(path, new ParseError(null, 'it has just been emptied', 'An agent may still be saving it.'));
}

/** One edit for each file that holds any of the tasks. */
export function updateEdits(updates: readonly { task: Task; fields: Entry }[], context: PlanContext): Edit[] {
  const paths = new Set(updates.flatMap(({ task }) => task.path ?? []));
  const updatesIn = (path: string) => updates.filter(({ task }) => task.path === path);
  return [...paths].map((path) => updateEdit(path, updatesIn(path), context));
}

function updateEdit(path: string, updates: readonly { task: Task; fields: Entry }[], context: PlanContext): Edit {
  const { files, idInFile, now } = context;
  const entries = entriesIn(path, context);
  const indexes = new Map(idsOf(entries).map((id, index) => [id, index]));
  const changes = updates.map(({ task: { id, nativeStatus, agent }, fields }) => {
    const index = indexes.get(idInFile(id));
    if (index === undefined) throw new UnreadableFile(path, new ParseError(null, `task ${id} has just gone from it`));
    // The change was worked out from the view, which was read a moment before this text.
    const entry = entries[index] as Entry;
    if (textOf(entry.status) !== nativeStatus || textOf(entry.claimedByAgentId) !== agent)
      throw new ConcurrentWriteError(path);
    return [index, { ...fields, updatedAtMs: now }] as const;
  });
  return { op: 'write', path, text: setFields(files.text(path) ?? '', new Map(changes)) };
}

export function planOf(
  change: TaskChange,
  edits: Edit[],
  context: PlanContext,
  task: Pick<Task, 'id' | 'agent'> | null,
): Change {
  const { view, actor } = context;
  const { summary, fields, advice, hint } = change;
  const exists = (name: string | null) => agentNamed(view, name)?.id ?? (isRosterKnown(view) ? null : name) ?? [];
  const recipients = [...new Set(change.audience.flatMap(exists))].filter((name) => !sameName(name, actor.name));
  const where = edits.map(({ path }) => relative(view.source.path, path)).join(', ');
  const sentences = [
    `[swarmtop] ${actor.isOwner ? 'The owner' : actor.name} ${summary.replace(/^./, (first) => first.toLowerCase())}.`,
    ...advice.flatMap((words) => (words ? withFullStop(shorten(words, 4000)) : [])),
    `See ${task ? `task ${task.id} in ` : ''}${where}.`,
  ];
  const line = oneLine(sentences.join(' '));
  const isStranger = !actor.isOwner && isRosterKnown(view) && !agentNamed(view, actor.name);
  const agent = 'claimedByAgentId' in fields ? fields.claimedByAgentId : task?.agent;
  return {
    summary,
    edits,
    subject: task?.id,
    data: { ...(task && { nativeStatus: fields.status, agent: agent ?? null }), hint, recipients },
    tell: recipients[0] === undefined ? undefined : { agent: recipients[0], line },
    warnings: isStranger ? [`"${actor.name}" is not on the roster. Check --as.`] : [],
  };
}

const withFullStop = (words: string) => (/[.!?…。！？]$/.test(words) ? words : `${words}.`);
