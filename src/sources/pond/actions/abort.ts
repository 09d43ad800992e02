import { refuse } from '../../../model/plan.ts';
import { plural } from '../../../model/text.ts';
import { defineHandler } from '../../handler.ts';
import { ABORT } from '../../shared/task-actions.ts';
import { commitPondPlan, entriesIn, planOf, type TaskChange, updateEdits } from '../change-tasks.ts';
import { ABORTED, skippedFields } from '../formats/task-file.ts';
import { LEADER } from '../roster.ts';
import type { PondSource } from '../source.ts';

const NOTHING_TO_ABORT = 'There is no open task to skip. Claimed tasks are left to finish.';

export const abort = defineHandler(ABORT, {
  offer({ view: { source, tasks } }) {
    const count = (status: string) => tasks.filter((task) => task.status === status).length;
    if (count('open') === 0) return refuse(NOTHING_TO_ABORT);
    const left = count('active') > 0 ? `, and leave ${plural(count('active'), 'claimed task')} to finish` : '';
    return {
      effect: `Abort ${source.name} (${source.id}): skip ${plural(count('open'), 'open task')}${left}.`,
      basis: [count('open'), count('active')],
    };
  },
  run: (job, source: PondSource) =>
    commitPondPlan(job, source, (context) => {
      // A file that cannot be read may hold open tasks, so it stops the abort.
      for (const path of context.paths) entriesIn(path, context);
      const open = context.view.tasks.filter(({ status }) => status === 'open');
      if (open.length === 0) return refuse(NOTHING_TO_ABORT);
      const change: TaskChange = {
        summary: `Aborted the run, skipping ${plural(open.length, 'open task')}`,
        fields: skippedFields(ABORTED),
        audience: [LEADER],
        advice: ['Claimed tasks may finish.', 'Add no new ones.'],
      };
      const edits = updateEdits(
        open.map((task) => ({ task, fields: change.fields })),
        context,
      );
      const plan = planOf(change, edits, context, null);
      return { ...plan, data: { ...plan.data, skipped: open.map(({ id }) => id) } };
    }),
});
