/** Changes one task: its file, its row in the index, the answer to its escalation, and the log. */
import type { Outcome } from '../../../model/action.ts';
import { type Edit, isRefusal, type Plan, type Refusal, refuse } from '../../../model/plan.ts';
import type { Task } from '../../../model/snapshot.ts';
import { listSome, oneLine } from '../../../model/text.ts';
import { setFields } from '../formats/edit-fields.ts';
import type { Answer } from '../formats/escalation-file.ts';
import { withHint } from '../formats/hint.ts';
import type { LogEvent } from '../formats/log-file.ts';
import type { Status } from '../formats/status.ts';
import { parseTaskFile, type TaskFile } from '../formats/task-file.ts';
import type { MediatorSource } from '../source.ts';
import { TRANSITIONS, type Transition, transitionRefusal } from '../transitions.ts';
import { answerEdits } from './answers.ts';
import { commitPlan, type MediatorJob } from './commit-plan.ts';
import {
  type FreshTask,
  freshTask,
  indexEdits,
  logEdit,
  type PlanContext,
  readyAfter,
  rowOf,
  unknownActorWarnings,
} from './plan-context.ts';
import { schedulerLine } from './scheduler-line.ts';

/** What an action does to a task, besides giving it the status that its transition leads to. */
export interface TaskChange {
  summary: string;
  event: LogEvent;
  fields?: { owner?: string; attempts?: number };
  /** Added to the task's body, for its next agent. */
  hint?: string;
  otherEdits?: Edit[];
  /** For the owner's decisions: the answer to an escalation, and the words that follow "The owner decided to". */
  decision?: { answer: Answer; words: string };
  warnings?: string[];
}

/** `describe` is given the task as its file is under the lock, once the transition is known to apply. */
export function changeTask(
  job: MediatorJob,
  source: MediatorSource,
  transition: Transition,
  describe: (task: Task, context: PlanContext, file: TaskFile) => TaskChange | Refusal,
): Promise<Outcome> {
  return commitPlan(job, source, (context) => {
    const fresh = freshTask(context, job.target ?? '');
    if (isRefusal(fresh)) return fresh;
    const refusal = transitionRefusal(transition, fresh.task, context.view.tasks);
    if (refusal !== null) return refuse(refusal);
    const change = describe(fresh.task, context, fresh.file);
    return isRefusal(change) ? change : planChange(context, fresh, TRANSITIONS[transition].to, change);
  });
}

function planChange(context: PlanContext, { task, file, text }: FreshTask, status: Status, change: TaskChange): Plan {
  const { id } = task;
  const { tasks } = context.view;
  const { decision, hint, otherEdits = [], warnings = [] } = change;
  const withFields = setFields(text, { status, ...change.fields });
  const edited = hint === undefined ? withFields : withHint(withFields, hint, context.now);
  const row = rowOf(id, parseTaskFile(edited, file.path), file);
  const wasReady = new Set(readyAfter(tasks, []));
  const freed = readyAfter(tasks, [row]).filter((other) => other !== id && !wasReady.has(other));
  const ready = `${listSome(freed)} ${freed.length === 1 ? 'is' : 'are'} ready`;
  return {
    summary: freed.length > 0 ? `${change.summary}; ${ready}` : change.summary,
    subject: id,
    edits: [
      { op: 'write', path: file.path, text: edited },
      ...indexEdits(context, [row]),
      ...otherEdits,
      ...(decision ? answerEdits(context, id, decision.answer, row) : []),
      logEdit(context, { ...change.event, subject: id }),
    ],
    data: { nativeStatus: status, agent: row.owner, attempts: row.attempts, freed, ...decision?.answer },
    memo: { since: task.updatedAt },
    tell: decision && { agent: null, line: schedulerLine(describeDecision(decision), tasks, row) },
    warnings: [...warnings, ...unknownActorWarnings(context, id, row.owner)],
  };
}

function describeDecision({ answer: { note }, words }: NonNullable<TaskChange['decision']>): string {
  return oneLine(`The owner decided to ${words}${note ? ` (${note})` : ''}. The task files are already updated.`);
}
