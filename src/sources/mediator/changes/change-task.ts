/** Changes a task, or each of a batch: its file, its row in the index, the answer to its escalation, and the log. */

import type { Outcome, Selection } from '../../../model/action.ts';
import { type Change, type Edit, isRefusal, type Plan, type Refusal, refuse } from '../../../model/plan.ts';
import type { Task } from '../../../model/snapshot.ts';
import { listSome, oneLine } from '../../../model/text.ts';
import { nameTasks, planEachTask, summarise } from '../../shared/actions/plan-each-task.ts';
import { setFields, type WorkReport, withHint, withReport } from '../formats/edit-fields.ts';
import type { Answer } from '../formats/escalation-file.ts';
import type { LogEvent } from '../formats/log-file.ts';
import type { Run } from '../formats/run-file.ts';
import type { Status } from '../formats/status.ts';
import { parseTaskFile, type TaskFile } from '../formats/task-file.ts';
import { actorRefusalInRun, hasUnmergedWork, openRunIn, PAUSED_NOTE, runAfter } from '../run/decisions.ts';
import type { MediatorSource } from '../source.ts';
import { answerEdits } from './answers.ts';
import { commitTeamPlan, type MediatorJob } from './commit-plan.ts';
import {
  type FreshTask,
  freshTask,
  indexEdits,
  logEdit,
  openRunOf,
  othersTaskRefusal,
  type PlanContext,
  readyAfter,
  rowOf,
  runEdit,
} from './plan-context.ts';
import { schedulerLine, schedulerNotice } from './scheduler-line.ts';
import { decisionOf, furtherStates, TRANSITIONS, type Transition, transitionRefusal } from './transitions.ts';

/** What an action does to a task, besides giving it the status that its transition leads to. */
export interface TaskChange {
  summary: string;
  event: LogEvent;
  fields?: { owner?: string; attempts?: number };
  report?: WorkReport;
  /** Added to the task's body, for its next agent. */
  hint?: string;
  otherEdits?: Edit[];
  /** For the owner's decisions: the answer to an escalation, and the words that follow "The owner decided to". */
  decision?: { answer: Answer; words: string };
  warnings?: string[];
}

/** `describe` is given the task as its file is under the lock, once the transition is known to apply. */
export function changeTask(
  job: MediatorJob & { selection: Selection },
  source: MediatorSource,
  transition: Exclude<Transition, 'escalate'>,
  describe: (task: Task, context: PlanContext, file: TaskFile) => TaskChange | Refusal,
): Promise<Outcome> {
  const decision = decisionOf(transition);
  const planOne = (context: PlanContext, id: string) => {
    const fresh = freshTask(context, id);
    if (isRefusal(fresh)) return fresh;
    // Only the selection's view has the running agents. The check of the basis has shown that they are still so.
    const further = [context.view, job.selection.view].flatMap((view) => furtherStates(transition, fresh.task, view));
    const refusal = transitionRefusal(transition, fresh.task, context.view.tasks, further);
    if (refusal !== null) return refuse(refusal);
    const change = othersTaskRefusal(context, id, fresh.task.agent) ?? describe(fresh.task, context, fresh.file);
    if (isRefusal(change)) return change;
    if (decision !== 'complete' || !hasUnmergedWork(fresh.task, context.view))
      return editTask(context, fresh, TRANSITIONS[transition].to, change);
    // It is done only once the run has merged it.
    return editTask(context, fresh, 'in_progress', {
      summary: `Took the work on ${id} as it is, to be checked and merged`,
      event: { action: 'check' },
    });
  };
  return commitTeamPlan(job, source, (context) => {
    const run = openRunOf(context);
    return (
      (run && actorRefusalInRun(decision, context.actor)) ??
      planEachTask(
        job.selection,
        (id) => planOne(context, id),
        (edited) => {
          const change = combine(context, summarise(transition, edited), edited);
          const after = run && edited.reduce((each, { id, row }) => runAfter(each, decision, id, row.owner), run);
          if (!after || after === run) return change;
          const warnings = [...(change.warnings ?? []), ...(openRunIn(context.view)?.runner ? [] : [PAUSED_NOTE])];
          return {
            ...change,
            edits: [...change.edits, runEdit(context, after)],
            warnings,
            final: 'the run has acted on it',
          };
        },
      )
    );
  });
}

/** A change that `swarmtop run` makes to one task, together with its record. */
export function planTaskChange(context: PlanContext, id: string, status: Status, change: TaskChange, run: Run): Plan {
  const fresh = freshTask(context, id);
  if (isRefusal(fresh)) return fresh;
  const otherEdits = [runEdit(context, run)];
  return combine(context, change.summary, [editTask(context, fresh, status, { ...change, otherEdits })]);
}

type EditedTask = ReturnType<typeof editTask>;

function editTask(context: PlanContext, { task, file, text }: FreshTask, status: Status, change: TaskChange) {
  const withFields = withReport(setFields(text, { status, ...change.fields }), change.report ?? {});
  const edited = change.hint === undefined ? withFields : withHint(withFields, change.hint, context.now);
  const row = rowOf(task.id, parseTaskFile(edited, file.path), file);
  const edit: Edit = { op: 'write', path: file.path, text: edited };
  const answers = change.decision ? answerEdits(context, task.id, change.decision.answer, row) : [];
  return { ...change, id: task.id, since: task.updatedAt, row, edit, answers };
}

/** The index and the log are each written once, however many tasks change. */
function combine(context: PlanContext, summary: string, edited: [EditedTask, ...EditedTask[]]): Change {
  const { tasks } = context.view;
  const [first, ...others] = edited;
  const { decision, otherEdits = [] } = first;
  const rows = edited.map(({ row }) => row);
  const notNew = new Set([...readyAfter(tasks, []), ...edited.map(({ id }) => id)]);
  const freed = readyAfter(tasks, rows).filter((id) => !notNew.has(id));
  return {
    summary: freed.length > 0 ? `${summary}; ${listSome(freed)} ${freed.length === 1 ? 'is' : 'are'} ready` : summary,
    subject: first.id,
    edits: [
      ...edited.map(({ edit }) => edit),
      ...indexEdits(context, rows),
      ...otherEdits,
      ...edited.flatMap(({ answers }) => answers),
      logEdit(
        context,
        edited.map(({ id, event }) => ({ ...event, subject: id })),
      ),
    ],
    data: {
      nativeStatus: first.row.status,
      ...(others.length === 0 && { agent: first.row.owner, attempts: first.row.attempts }),
      freed,
      ...decision?.answer,
    },
    memo: others.length === 0 ? { since: first.since } : undefined,
    tell: decision && schedulerNotice(schedulerLine(describeDecision(decision, others), tasks, rows)),
    warnings: edited.flatMap(({ warnings = [] }) => warnings),
  };
}

function describeDecision(
  { answer: { note }, words }: NonNullable<TaskChange['decision']>,
  others: EditedTask[],
): string {
  const likewise = others.length > 0 ? `, and the same for ${nameTasks(others)}` : '';
  return oneLine(
    `The owner decided to ${words}${likewise}${note ? ` (${note})` : ''}. The task files are already updated.`,
  );
}
