import { shownOf } from '../../../model/fingerprint.ts';
import { graphOf } from '../../../model/graph.ts';
import { isRefusal, type Plan, refuse, refuseAsUsageError } from '../../../model/plan.ts';
import { isSameList } from '../../../model/same-list.ts';
import type { Task } from '../../../model/snapshot.ts';
import { defineHandler, type JobFor } from '../../handler.ts';
import { EDIT } from '../../shared/task-actions.ts';
import { commitTeamPlan } from '../changes/commit-plan.ts';
import {
  freshTask,
  indexEdits,
  logEdit,
  openRunOf,
  othersTaskRefusal,
  type PlanContext,
  rowOf,
} from '../changes/plan-context.ts';
import { checkedTitle, dependenciesNamed } from '../changes/task-inputs.ts';
import { cleanBody, setBody, setFields, setList, withReport } from '../formats/edit-fields.ts';
import { parseTaskFile } from '../formats/task-file.ts';
import { actorRefusalInRun } from '../run/decisions.ts';
import type { MediatorSource } from '../source.ts';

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
