/** Adding a task, and editing its fields. */

import { shownOf } from '../../../model/fingerprint.ts';
import { graphOf } from '../../../model/graph.ts';
import { isRefusal, refuse, refuseAsUsageError } from '../../../model/plan.ts';
import { defineHandler } from '../../handler.ts';
import { ADD, EDIT, NOBODY_YET } from '../../shared/actions/task-actions.ts';
import { agentChoices, assignee, othersTaskRefusal, type TaskChange } from '../changes/assign.ts';
import { commitPondPlan, entriesIn, planOf, updateEdits } from '../changes/change-tasks.ts';
import { labelOf, MISSING_FIELDS, missingFieldRefusal } from '../changes/transitions.ts';
import { appendEntry } from '../formats/task-file.ts';
import type { PondSource } from '../source.ts';
import { LEADER } from '../team/roster.ts';

export const add = defineHandler(ADD, {
  offer: ({ view }) => ({
    effect: `Add a task to ${view.source.name}: open to all, or claimed for an agent.`,
    basis: [],
    choices: { agent: [NOBODY_YET, ...agentChoices(view, null)] },
    omit: MISSING_FIELDS,
  }),
  run(job, source: PondSource) {
    const id = crypto.randomUUID();
    const title = job.inputs.title.trim();
    return commitPondPlan(job, source, (context) => {
      const { files, view, paths, now } = context;
      const refusal = missingFieldRefusal(job.inputs);
      if (refusal) return refuse(refusal);
      const agent = job.inputs.agent === undefined ? null : assignee(view, job.inputs.agent);
      if (agent && isRefusal(agent)) return agent;
      const summary = `Added ${labelOf({ id, title })}`;
      const change: TaskChange = agent
        ? {
            summary: `${summary} for ${agent.id}`,
            fields: { status: 'claimed', claimedByAgentId: agent.id },
            audience: [agent.id],
            advice: [`It is ${agent.id}'s to work on.`],
          }
        : {
            summary,
            fields: { status: 'open' },
            audience: [LEADER, ...view.agents.map((each) => each.id)],
            advice: ['It is open: claim it if it suits you.'],
          };
      const [path] = paths;
      entriesIn(path, context);
      const { status, claimedByAgentId } = change.fields;
      const entry = { id, title, status, createdAtMs: now, updatedAtMs: now, claimedByAgentId };
      const text = appendEntry(files.text(path) ?? '', entry);
      return planOf(change, [{ op: 'write', path, text }], context, { id, agent: null });
    });
  },
});

export const edit = defineHandler(EDIT, {
  offer: ({ task }) => ({
    effect: `Change the title of ${labelOf(task)}.`,
    basis: shownOf(task),
    preset: { title: task.title },
    omit: MISSING_FIELDS,
  }),
  run: (job, source: PondSource) =>
    commitPondPlan(job, source, (context) => {
      const refusal = missingFieldRefusal(job.inputs);
      if (refusal) return refuse(refusal);
      const { id } = job.selection.task;
      const task = graphOf(context.view.tasks).task(id);
      const title = job.inputs.title?.trim();
      if (!task?.path) return refuseAsUsageError(`There is no task "${id}".`);
      const notTheirs = othersTaskRefusal(task, task.agent, job.actor);
      if (notTheirs) return notTheirs;
      if (title === undefined) return refuseAsUsageError('Give the new title with --title.');
      if (title === task.title) return { summary: `${labelOf(task)} already has that title`, subject: id, edits: [] };
      return {
        summary: `Renamed ${labelOf(task)} to ${labelOf({ id, title })}`,
        subject: id,
        edits: updateEdits([{ task, fields: { title } }], context),
        data: { title },
        warnings: task.status === 'active' ? [`${task.agent ?? 'Its agent'} is working on it, and is not told.`] : [],
      };
    }),
});
