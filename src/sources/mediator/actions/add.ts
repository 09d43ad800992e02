import { join } from 'node:path';
import { LIMITS } from '../../../model/limits.ts';
import { type Plan, refuseAsUsageError } from '../../../model/plan.ts';
import { defineHandler, type JobFor } from '../../handler.ts';
import { ADD } from '../../shared/task-actions.ts';
import { NOBODY_YET } from '../../shared/task-offers.ts';
import { commitTeamPlan } from '../changes/commit-plan.ts';
import { agentNamed, indexEdits, logEdit, type PlanContext, rowOf } from '../changes/plan-context.ts';
import { checkedTitle, dependenciesNamed } from '../changes/task-inputs.ts';
import { cleanBody, yamlList, yamlValue } from '../formats/edit-fields.ts';
import { parseTaskFile } from '../formats/task-file.ts';
import { slugOf } from '../layout.ts';
import type { MediatorSource } from '../source.ts';

export const add = defineHandler(ADD, {
  offer({ view }) {
    const present = view.agents.filter(({ state }) => state !== 'gone');
    const agent = [NOBODY_YET, ...present.map(({ id, role }) => ({ value: id, note: role ?? '' }))];
    return { effect: `Add a pending task to ${view.source.name}.`, basis: [], choices: { agent } };
  },
  run: (job, source: MediatorSource) => commitTeamPlan(job, source, (context) => planAdd(context, job.inputs)),
});

function planAdd(context: PlanContext, inputs: JobFor<typeof ADD>['inputs']): Plan {
  const { view, team, files } = context;
  const title = checkedTitle(inputs.title);
  const owner = inputs.agent === undefined ? null : agentNamed(context, inputs.agent);
  if (owner !== null && typeof owner !== 'string') return owner;
  const after = dependenciesNamed(inputs.after ?? [], view.tasks);

  // A number that another task depends on is taken too, or the new task would become that dependency.
  const taken = [...files.list(team.layout.tasks), ...view.tasks.flatMap(({ id, dependsOn }) => [id, ...dependsOn])];
  const highest = taken.reduce((most, name) => {
    const number = BigInt(/^\d{1,40}/.exec(name)?.[0] ?? 0);
    return number > most ? number : most;
  }, 0n);
  const id = `${String(highest + 1n).padStart(2, '0')}-${slugOf(title)}`;
  const path = join(team.layout.tasks, `${id}.md`);
  if (files.text(path) !== null) return refuseAsUsageError(`${path} exists already.`);
  const text = `---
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
${inputs.body === undefined ? '' : `\n${cleanBody(inputs.body)}\n`}`;
  return {
    summary: `Added ${id}${owner === null ? '' : ` for ${owner}`}`,
    subject: id,
    edits: [
      { op: 'write', path, text, limit: LIMITS.smallFileBytes },
      ...indexEdits(context, [rowOf(id, parseTaskFile(text, path), null)]),
      logEdit(context, { action: 'add', subject: id, fields: { owner }, note: title }),
    ],
    data: { ref: `${view.source.id}:${id}`, path, agent: owner, dependsOn: after },
  };
}
