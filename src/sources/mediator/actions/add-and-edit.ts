/** Adding a task, and editing its fields. */

import { join } from 'node:path';
import { SwarmError } from '../../../model/errors.ts';
import { shownOf } from '../../../model/fingerprint.ts';
import { graphOf } from '../../../model/graph.ts';
import { LIMITS } from '../../../model/limits.ts';
import {
  type Change,
  type Edit,
  isRefusal,
  type Plan,
  refuse,
  refuseAsUsageError,
  throwIfRefused,
} from '../../../model/plan.ts';
import { resolveRef } from '../../../model/references.ts';
import { isSameList } from '../../../model/same-list.ts';
import type { Task } from '../../../model/snapshot.ts';
import { oneLine } from '../../../model/text.ts';
import { defineHandler, type JobFor } from '../../handler.ts';
import { nameTasks } from '../../shared/actions/plan-each-task.ts';
import { ADD, EDIT, NOBODY_YET } from '../../shared/actions/task-actions.ts';
import { commitTeamPlan } from '../changes/commit-plan.ts';
import {
  agentNamed,
  freshTask,
  indexEdits,
  logEdit,
  openRunOf,
  othersTaskRefusal,
  type PlanContext,
  rowOf,
} from '../changes/plan-context.ts';
import { cleanBody, setBody, setFields, setList, withReport, yamlList, yamlValue } from '../formats/edit-fields.ts';
import { parseTaskFile } from '../formats/task-file.ts';
import { slugOf } from '../layout.ts';
import { actorRefusalInRun } from '../run/decisions.ts';
import type { MediatorSource } from '../source.ts';
import { resolverOf } from '../view/dependencies.ts';

// Checks of what is typed for a task's fields. Each throws a usage error.

const LONGEST_TITLE = 1000;

function checkedTitle(given: string): string {
  const title = oneLine(given);
  if (title === '') throw new SwarmError('usage', 'A task needs a title.');
  if (title.length > LONGEST_TITLE) throw new SwarmError('usage', `A title has at most ${LONGEST_TITLE} characters.`);
  return title;
}

/** The ids of the named tasks. One value may hold several names, with commas between them. */
function dependenciesNamed(given: readonly string[], tasks: readonly Task[]): string[] {
  const resolve = resolverOf(new Map(tasks.map((task) => [task.id, task])));
  const names = given.flatMap((name) => (resolve(name) ? name : name.split(','))).map((name) => name.trim());
  return [...new Set(names.filter(Boolean).map((name) => resolve(name) ?? resolveRef(tasks, name, 'task').id))];
}

export const add = defineHandler(ADD, {
  offer({ view }) {
    const present = view.agents.filter(({ state, isWorker }) => state !== 'gone' && isWorker === undefined);
    const agent = [NOBODY_YET, ...present.map(({ id, role }) => ({ value: id, note: role ?? '' }))];
    return { effect: `Add a pending task to ${view.source.name}.`, basis: [], choices: { agent } };
  },
  run: (job, source: MediatorSource) =>
    commitTeamPlan(
      job,
      source,
      (context) =>
        (openRunOf(context) && actorRefusalInRun('add', context.actor)) ?? planNewTasks(context, [job.inputs]),
    ),
});

export type NewTask = JobFor<typeof ADD>['inputs'] & {
  /** The positions of the tasks before it in the same change that it waits for. */
  afterEarlier?: number[];
};

export function planNewTasks(context: PlanContext, given: readonly NewTask[]): Change {
  const { view, team, files } = context;
  // A number that another task depends on is taken too, or a new task would become that dependency.
  const taken = [...files.list(team.layout.tasks), ...view.tasks.flatMap(({ id, dependsOn }) => [id, ...dependsOn])];
  const highest = taken.reduce((most, name) => {
    const number = BigInt(/^\d{1,40}/.exec(name)?.[0] ?? 0);
    return number > most ? number : most;
  }, 0n);
  const ids = given.map(
    ({ title }, at) => `${String(highest + BigInt(at + 1)).padStart(2, '0')}-${slugOf(checkedTitle(title))}`,
  );
  const tasks = given.map((task, at) => {
    const id = ids[at] ?? '';
    const title = checkedTitle(task.title);
    const owner = task.agent === undefined ? null : throwIfRefused(agentNamed(context, task.agent));
    const after = [
      ...dependenciesNamed(task.after ?? [], view.tasks),
      ...ids.filter((_, each) => task.afterEarlier?.includes(each)),
    ];
    const path = join(team.layout.tasks, `${id}.md`);
    if (files.text(path) !== null) throw new SwarmError('usage', `${path} exists already.`);
    return { id, title, owner, after, path, text: taskText(id, title, owner, after, task.body) };
  });
  const edits: Edit[] = [
    ...tasks.map(({ path, text }): Edit => ({ op: 'write', path, text, limit: LIMITS.smallFileBytes })),
    ...indexEdits(
      context,
      tasks.map(({ id, text, path }) => rowOf(id, parseTaskFile(text, path), null)),
    ),
    logEdit(
      context,
      tasks.map(({ id, owner, title }) => ({ action: 'add', subject: id, fields: { owner }, note: title })),
    ),
  ];
  const [only, another] = tasks;
  if (!only || another) return { summary: `Added ${nameTasks(tasks)}`, subjects: ids, edits, data: { ids } };
  const { id, owner, path, after } = only;
  const data = { ref: `${view.source.id}:${id}`, path, agent: owner, dependsOn: after };
  return { summary: `Added ${id}${owner === null ? '' : ` for ${owner}`}`, subject: id, edits, data };
}

function taskText(id: string, title: string, owner: string | null, after: string[], body: string | undefined): string {
  return `---
id: ${yamlValue(id)}
title: ${yamlValue(title)}
owner:${owner === null ? '' : ` ${yamlValue(owner)}`}
depends_on: ${yamlList(after)}
next_steps: []
status: pending
attempts: 0
outputs: []
quality_gate:
  status: pending
  notes: []
---
${body === undefined ? '' : `\n${cleanBody(body)}\n`}`;
}

type Inputs = JobFor<typeof EDIT>['inputs'];

export const edit = defineHandler(EDIT, {
  offer: ({ task }) => ({
    effect: `Change the title, the dependencies or the description of ${task.id}. A field left empty stays as it is.`,
    basis: [...shownOf(task), task.dependsOn],
    preset: { title: task.title, after: task.dependsOn, body: task.body },
  }),
  run: (job, source: MediatorSource) =>
    commitTeamPlan(job, source, (context) => planEdit(context, job.selection.task.id, job.inputs)),
});

function planEdit(context: PlanContext, id: string, inputs: Inputs): Plan {
  if (Object.keys(inputs).length === 0)
    return refuseAsUsageError('Say what to change, with --title, --body, --after, --outputs or --gate.');
  const fresh = freshTask(context, id);
  if (isRefusal(fresh)) return fresh;
  const { task, file } = fresh;
  const refusal =
    (openRunOf(context) && actorRefusalInRun('edit', context.actor)) ?? othersTaskRefusal(context, id, file.owner);
  if (refusal) return refusal;
  if (file.status === null) return refuse(`${id} has an unknown status ("${file.written}"). Correct its file first.`);
  const { tasks } = context.view;
  const changes = changesTo(task, inputs, tasks);
  const changed = [...Object.keys(changes), ...changedInReport(fresh.text, inputs)];
  if (changed.length === 0) return { summary: `${id} was already as given`, subject: id, edits: [] };
  const { title, after, body } = changes;
  const circular = after?.find((other) => waitsFor(other, id, tasks));
  if (circular !== undefined) return refuse(`${id} cannot wait for ${circular}, because that would make a cycle.`);

  let text = withReport(setFields(fresh.text, { title }), inputs);
  if (after) text = setList(text, 'depends_on', after);
  if (body !== undefined) text = setBody(text, body);
  const row = rowOf(id, parseTaskFile(text, file.path), file);
  return {
    summary: `Changed the ${changed.map((name) => FIELD_WORDS[name]).join(' and the ')} of ${id}`,
    subject: id,
    edits: [
      { op: 'write', path: file.path, text },
      ...indexEdits(context, [row]),
      logEdit(context, { action: 'edit', subject: id, note: changed.join(', ') }),
    ],
    data: { title: row.title, dependsOn: after ?? task.dependsOn, changed },
    memo: { since: task.updatedAt },
    warnings: file.status === 'in_progress' ? [`${id} is running, and its agent may not read the file again.`] : [],
  };
}

const FIELD_WORDS: Record<string, string> = {
  title: 'title',
  after: 'dependencies',
  body: 'description',
  outputs: 'outputs',
  gate: 'quality gate',
};

const changedInReport = (text: string, { outputs, ...others }: Inputs): string[] =>
  Object.entries({ outputs: { outputs }, gate: others }).flatMap(([name, part]) =>
    withReport(text, part) === text ? [] : name,
  );

/** The inputs that differ from the task. The dashboard's prompt sends every field, changed or not. */
function changesTo(task: Task, { title, after, body }: Inputs, tasks: readonly Task[]): Inputs {
  const changes: Inputs = {};
  if (title !== undefined && title !== task.title) changes.title = checkedTitle(title);
  if (after && !isSameList(after, task.dependsOn)) {
    const isNone = after.join() === 'none' && !graphOf(tasks).task('none');
    const ids = isNone ? [] : dependenciesNamed(after, tasks);
    if (!isSameList(ids, task.dependsOn)) changes.after = ids;
  }
  if (body !== undefined && cleanBody(body) !== cleanBody(task.body)) changes.body = body;
  return changes;
}

/** Whether `from` is `target`, or depends on it by any path. */
function waitsFor(from: string, target: string, tasks: readonly Task[]): boolean {
  const reached = new Set([from]);
  for (const id of reached) for (const next of graphOf(tasks).task(id)?.dependsOn ?? []) reached.add(next);
  return reached.has(target);
}
