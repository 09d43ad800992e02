import { shownOf } from '../../../model/fingerprint.ts';
import { graphOf } from '../../../model/graph.ts';
import { refuse, refuseAsUsageError } from '../../../model/plan.ts';
import { defineHandler } from '../../handler.ts';
import { EDIT } from '../../shared/task-actions.ts';
import { othersTaskRefusal } from '../assign.ts';
import { commitPondPlan, updateEdits } from '../change-tasks.ts';
import { MISSING_FIELDS, missingFieldRefusal } from '../missing-fields.ts';
import type { PondSource } from '../source.ts';
import { labelOf } from '../transitions.ts';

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
