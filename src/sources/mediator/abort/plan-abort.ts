import { join } from 'node:path';
import { UnreadableFile } from '../../../files/fresh.ts';
import { graphOf } from '../../../model/graph.ts';
import { type Edit, isRefusal, type Plan } from '../../../model/plan.ts';
import { listSome, plural } from '../../../model/text.ts';
import { localTime } from '../../../model/time.ts';
import { freeName } from '../../shared/free-name.ts';
import { answerEdits } from '../changes/answers.ts';
import {
  freshTask,
  indexEdits,
  logEdit,
  modeEdit,
  openRunOf,
  type PlanContext,
  rowOf,
  runEdit,
} from '../changes/plan-context.ts';
import { abortReport } from '../formats/abort-report.ts';
import { setFields } from '../formats/edit-fields.ts';
import type { Row } from '../formats/index-row.ts';
import { type Run, withWork } from '../formats/run-file.ts';
import type { Workspaces } from './leftovers.ts';

export function planAbort(context: PlanContext, workspaces: Workspaces): Plan {
  const { view, team, now } = context;
  const edits: Edit[] = [];
  const skipped = new Map<string, Row>();
  const unreadable = new Set(team.unreadable);
  for (const { id, nativeStatus } of view.tasks) {
    if (nativeStatus !== 'pending') continue;
    try {
      const fresh = freshTask(context, id);
      if (isRefusal(fresh) || fresh.file.status !== 'pending') continue;
      edits.push({ op: 'write', path: fresh.file.path, text: setFields(fresh.text, { status: 'skipped' }) });
      skipped.set(id, { ...rowOf(id, fresh.file, fresh.file), status: 'skipped' });
    } catch (error) {
      // One bad file must not keep the owner from stopping the run.
      if (!(error instanceof UnreadableFile)) throw error;
      unreadable.add(id);
    }
  }

  const tasks = view.tasks.map(({ id, title, agent, nativeStatus, attempts }) => {
    const before = nativeStatus ?? 'unknown';
    return { id, title, owner: agent, attempts, before, after: skipped.has(id) ? 'skipped' : before };
  });
  const answers = tasks.flatMap(({ id, after, attempts }) =>
    answerEdits(context, id, { user_decision: 'abort' }, { status: after, attempts }),
  );
  const warnings = unreadable.size > 0 ? [`Left alone, being unreadable: ${listSome([...unreadable], 20)}.`] : [];
  const report = newReportPath(context);
  const left = { ...workspaces, notes: [...workspaces.notes, ...warnings] };
  const running = tasks.filter(({ after }) => after === 'in_progress').map(({ id }) => id);
  const run = openRunOf(context);
  const name = report.slice(team.layout.project.length + 1);
  return {
    summary: `Aborted ${view.source.name}: skipped ${plural(skipped.size, 'task')}, ${running.length} left to finish; see ${name}`,
    edits: [
      modeEdit(context, 'commander'),
      ...edits,
      ...indexEdits(context, [...skipped.values()]),
      ...answers,
      ...(run ? abortRunEdits(context, run) : []),
      {
        op: 'write',
        path: report,
        text: abortReport({ project: team.layout.project, at: now, tasks, workspaces: left }),
      },
      logEdit(context, { action: 'abort', fields: { skipped: skipped.size, mode: 'commander' }, note: name }),
    ],
    data: { report, skipped: [...skipped.keys()], running },
    tell: {
      agent: null,
      kind: 'abort',
      replacesAll: true,
      line: `The owner aborted the run. Dispatch nothing more, and do not merge. See ${name}.`,
    },
    warnings,
    ...(run && { final: 'the run has stopped; retry the skipped tasks, and run it again' }),
  };
}

/** Work that is running may end. What was only about to start does not start, and a result is no longer offered. */
function abortRunEdits(context: PlanContext, run: Run): Edit[] {
  const waiting = run.work.filter(
    ({ task, stage }) => stage === 'approved' && graphOf(context.view.tasks).task(task)?.status !== 'active',
  );
  const resting = waiting.reduce((each, { task }) => withWork(each, task, { stage: 'resting' }), run);
  const result: Edit[] = run.result ? [{ op: 'remove', path: context.team.layout.candidate }] : [];
  return [...result, runEdit(context, { ...resting, ending: 'aborted', result: null })];
}

function newReportPath({ files, team, now }: PlanContext): string {
  const stem = join(team.layout.team, `abort-report-${localTime(now, "yyyyMMdd'T'HHmmss")}`);
  return `${freeName(stem, (name) => files.text(`${name}.md`) !== null)}.md`;
}
