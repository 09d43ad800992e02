/** Changes a task, or each of a batch: its file, its row in the index, the answer to its escalation, and the log. */

import type { Outcome, Selection } from '../../../model/action.ts';
import { type Change, type Edit, isRefusal, type Refusal, refuse } from '../../../model/plan.ts';
import type { Task } from '../../../model/snapshot.ts';
import { listSome, oneLine } from '../../../model/text.ts';
import { nameTasks, planEachTask, summarise } from '../../shared/plan-each-task.ts';
import { setFields, type WorkReport, withReport } from '../formats/edit-fields.ts';
import type { Answer } from '../formats/escalation-file.ts';
import { withHint } from '../formats/hint.ts';
import type { LogEvent } from '../formats/log-file.ts';
import type { Status } from '../formats/status.ts';
import { parseTaskFile, type TaskFile } from '../formats/task-file.ts';
import type { MediatorSource } from '../source.ts';
import { TRANSITIONS, type Transition, transitionRefusal } from '../transitions.ts';
import { answerEdits } from './answers.ts';
import { commitTeamPlan, type MediatorJob } from './commit-plan.ts';
import {
  type FreshTask,
  freshTask,
  indexEdits,
  logEdit,
  othersTaskRefusal,
  type PlanContext,
  readyAfter,
  rowOf,
} from './plan-context.ts';
import { schedulerLine, schedulerNotice } from './scheduler-line.ts';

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
  transition: Transition,
  describe: (task: Task, context: PlanContext, file: TaskFile) => TaskChange | Refusal,
): Promise<Outcome> {
  const planOne = (context: PlanContext, id: string) => {
    const fresh = freshTask(context, id);
    if (isRefusal(fresh)) return fresh;
    const refusal = transitionRefusal(transition, fresh.task, context.view.tasks);
    if (refusal !== null) return refuse(refusal);
    const change = othersTaskRefusal(context, id, fresh.task.agent) ?? describe(fresh.task, context, fresh.file);
    return isRefusal(change) ? change : editTask(context, fresh, TRANSITIONS[transition].to, change);
  };
  return commitTeamPlan(job, source, (context) =>
    planEachTask(
      job.selection,
      (id) => planOne(context, id),
      (edited) => combine(context, transition, edited),
    ),
  );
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
function combine(context: PlanContext, transition: Transition, edited: [EditedTask, ...EditedTask[]]): Change {
  const { tasks } = context.view;
  const [first, ...others] = edited;
  const { decision, otherEdits = [] } = first;
  const rows = edited.map(({ row }) => row);
  const notNew = new Set([...readyAfter(tasks, []), ...edited.map(({ id }) => id)]);
  const freed = readyAfter(tasks, rows).filter((id) => !notNew.has(id));
  const summary = summarise(transition, edited);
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
