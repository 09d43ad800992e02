import { join } from 'node:path';
import { SwarmError } from '../../../model/errors.ts';
import { LIMITS } from '../../../model/limits.ts';
import { type Change, type Edit, throwIfRefused } from '../../../model/plan.ts';
import { defineHandler, type JobFor } from '../../handler.ts';
import { nameTasks } from '../../shared/plan-each-task.ts';
import { ADD } from '../../shared/task-actions.ts';
import { NOBODY_YET } from '../../shared/task-offers.ts';
import { commitTeamPlan } from '../changes/commit-plan.ts';
import { agentNamed, indexEdits, logEdit, openRunOf, type PlanContext, rowOf } from '../changes/plan-context.ts';
import { checkedTitle, dependenciesNamed } from '../changes/task-inputs.ts';
import { cleanBody, yamlList, yamlValue } from '../formats/edit-fields.ts';
import { parseTaskFile } from '../formats/task-file.ts';
import { slugOf } from '../layout.ts';
import { actorRefusalInRun } from '../run/decisions.ts';
import type { MediatorSource } from '../source.ts';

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
