/** The ways out for a task that went wrong: retry, swap, skip, abort and reopen. */

import { refuse } from '../../../model/plan.ts';
import { plural } from '../../../model/text.ts';
import { defineHandler } from '../../handler.ts';
import { ABORT, REOPEN, RETRY, SKIP, SWAP } from '../../shared/actions/task-actions.ts';
import { handOver, offerHandOver, release, type TaskChange } from '../changes/assign.ts';
import { changeTask, commitPondPlan, entriesIn, planOf, updateEdits } from '../changes/change-tasks.ts';
import { describeLostClaim, labelOf, offerTransition } from '../changes/transitions.ts';
import { ABORTED, skippedFields } from '../formats/task-file.ts';
import type { PondSource } from '../source.ts';
import { LEADER } from '../team/roster.ts';

export const retry = defineHandler(RETRY, {
  offer({ task }) {
    const effect = `Open ${labelOf(task)} again, for any agent to claim.${describeLostClaim(task)}`;
    return offerTransition('retry', task, `${effect} A hint goes to whoever claims it.`);
  },
  run: (job, source: PondSource) =>
    changeTask(job, source, 'retry', (task, view) => ({
      summary: `Opened ${labelOf(task)} for another try`,
      ...release(task, view, job.actor, job.inputs.note?.trim()),
    })),
});

export const swap = defineHandler(SWAP, {
  offer: ({ task, view }) =>
    offerHandOver('swap', task, view, `Hand ${labelOf(task)} to another agent.${describeLostClaim(task)}`),
  run: (job, source: PondSource) =>
    changeTask(job, source, 'swap', (task, view) =>
      handOver(
        { task, view, name: job.inputs.agent, from: task.agent, note: job.inputs.note?.trim() },
        (agent) => `Handed ${labelOf(task)} to ${agent}`,
      ),
    ),
});

export const skip = defineHandler(SKIP, {
  offer: ({ task }) =>
    offerTransition('skip', task, `Give ${labelOf(task)} up. Pond will show it as failed.${describeLostClaim(task)}`),
  run: (job, source: PondSource) =>
    changeTask(job, source, 'skip', (task) => {
      const note = job.inputs.note?.trim();
      const stop = task.status === 'active' ? `${task.agent ?? 'Its agent'} should stop work on it.` : undefined;
      return {
        summary: `Skipped ${labelOf(task)}`,
        fields: skippedFields(note),
        audience: [task.agent, LEADER],
        advice: [note && `Why: ${note}`, stop],
      };
    }),
});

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

export const reopen = defineHandler(REOPEN, {
  offer: ({ task }) => offerTransition('reopen', task, `Open ${labelOf(task)} again, dropping its claim and reason.`),
  run: (job, source: PondSource) =>
    changeTask(job, source, 'reopen', (task, view) => ({
      summary: `Reopened ${labelOf(task)}`,
      ...release(task, view, job.actor),
    })),
});
