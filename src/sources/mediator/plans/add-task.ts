import { join } from 'node:path';
import { type Inputs, listInput, textInput } from '../../../model/action.ts';
import { messageOf } from '../../../model/errors.ts';
import { misuse, type Plan } from '../../../model/plan.ts';
import { resolveRef } from '../../../model/references.ts';
import { oneLine } from '../../../model/text.ts';
import { resolverOf } from '../dependencies.ts';
import { spell } from '../formats/edit-fields.ts';
import { parseTaskFile } from '../formats/task-file.ts';
import { slugOf } from '../layout.ts';
import { agentNamed, indexEdits, logEdit, rowOf, type Scene } from './scene.ts';

const LONGEST_TITLE = 1000;

export function addTask(scene: Scene, inputs: Inputs): Plan {
  const { view, team, files } = scene;
  const title = oneLine(textInput(inputs, 'title') ?? '');
  if (title === '') return misuse('A task needs a title.');
  if (title.length > LONGEST_TITLE) return misuse(`A title has at most ${LONGEST_TITLE} characters.`);
  const given = textInput(inputs, 'agent');
  const owner = given === undefined ? null : agentNamed(scene, given);
  if (owner !== null && typeof owner !== 'string') return owner;

  const resolve = resolverOf(new Map(view.tasks.map((task) => [task.id, task])));
  const names = listInput(inputs, 'after').flatMap((name) => (resolve(name) ? name : name.split(',')));
  const after = new Set<string>();
  try {
    for (const name of names.map((each) => each.trim()).filter(Boolean)) {
      after.add(resolve(name) ?? resolveRef(view.tasks, name, 'task').id);
    }
  } catch (error) {
    return misuse(messageOf(error));
  }

  // Dependencies count too: the new task must not become what another was waiting for by its number.
  const taken = [...files.list(team.layout.tasks), ...view.tasks.flatMap(({ id, dependsOn }) => [id, ...dependsOn])];
  const highest = taken.reduce((most, name) => {
    const number = BigInt(/^\d{1,40}/.exec(name)?.[0] ?? 0);
    return number > most ? number : most;
  }, 0n);
  const id = `${String(highest + 1n).padStart(2, '0')}-${slugOf(title)}`;
  const path = join(team.layout.tasks, `${id}.md`);
  if (files.text(path) !== null) return misuse(`${path} exists already.`);
  const text = `---
id: ${spell(id)}
title: ${spell(title)}
owner:${owner === null ? '' : ` ${spell(owner)}`}
depends_on: [${[...after].map((other) => spell(other)).join(', ')}]
next_steps: []
status: pending
attempts: 0
outputs: []
quality_gate:
  status: pending
  notes: []
---
`;
  return {
    summary: `Added ${id}${owner === null ? '' : ` for ${owner}`}`,
    subject: id,
    edits: [
      { op: 'write', path, text },
      ...indexEdits(scene, [rowOf(id, parseTaskFile(text, path), null)]),
      logEdit(scene, { action: 'add', subject: id, fields: { owner }, note: title }),
    ],
    data: { ref: `${view.source.id}:${id}`, path, agent: owner, dependsOn: [...after] },
  };
}
