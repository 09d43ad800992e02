import { join } from 'node:path';
import { type Change, type Edit, isRefusal, type Plan, refuse } from '../../../model/plan.ts';
import type { Task } from '../../../model/snapshot.ts';
import { sameName, shorten } from '../../../model/text.ts';
import { localTime, toIso } from '../../../model/time.ts';
import { isFinished, OWNER } from '../../../model/vocabulary.ts';
import { freeName } from '../../shared/free-name.ts';
import { setFields } from '../formats/edit-fields.ts';
import { type Escalation, escalationText, parseEscalation } from '../formats/escalation-file.ts';
import { slugOf } from '../layout.ts';
import type { StoredEscalation } from '../read.ts';
import { actorRefusalInRun } from '../run/decisions.ts';
import type { Reason } from '../vocabulary.ts';
import { isUndelivered } from '../waiting/delivery-state.ts';
import {
  type FreshTask,
  freshTask,
  indexEdits,
  logEdit,
  openRunOf,
  othersTaskRefusal,
  type PlanContext,
  rowOf,
} from './plan-context.ts';
import { transitionRefusal } from './transitions.ts';

export interface Question {
  reason: Reason;
  error: string | null;
  waiter: Escalation['waiter'];
}

const LONGEST_ERROR = 8000;

export function planEscalation(context: PlanContext, id: string, given: Question): Plan {
  const fresh = (openRunOf(context) && actorRefusalInRun('escalate', context.actor)) ?? freshTask(context, id);
  if (isRefusal(fresh)) return fresh;
  const question = { ...given, error: given.error === null ? null : shorten(given.error, LONGEST_ERROR) };
  return planAskingAgain(context, fresh, question) ?? planNewQuestion(context, fresh, question);
}

/** Reuses the task's stored escalation if it is still open, or holds an answer that this waiter is owed. */
function planAskingAgain(context: PlanContext, fresh: FreshTask, question: Question): Change | null {
  const { files, team } = context;
  const { task } = fresh;
  const { reason, error, waiter } = question;
  const path = team.escalations.get(task.id)?.path;
  const earlier = path === undefined ? null : files.parse(path, parseEscalation);
  if (!path || !earlier || !isUndelivered(earlier) || othersTaskRefusal(context, task.id, earlier.agent_name))
    return null;
  const isDecided = earlier.decision !== null;
  if (!isDecided && team.log.unescalated.has(task.id)) return null;
  const isOpen = !isDecided && task.nativeStatus === 'failed' && task.agent === earlier.agent_name;
  if (waiter && (!isOpen || team.abortReports > earlier.abort_reports))
    return planTakingUp(fresh, path, { ...earlier, waiter, delivered_at: null });
  if (!isOpen) return null;
  const again = { ...earlier, reason, last_error: error ?? earlier.last_error, waiter: waiter ?? earlier.waiter };
  const change = storing(fresh, path, again);
  const isNews = again.reason !== earlier.reason || again.last_error !== earlier.last_error;
  return isNews
    ? { ...change, edits: [...change.edits, logged(context, fresh, question)] }
    : { ...change, quiet: true };
}

const planTakingUp = (fresh: FreshTask, path: string, escalation: Escalation): Change | null =>
  isStillOwed(escalation, fresh.task) ? { ...storing(fresh, path, escalation), quiet: true } : null;

function planNewQuestion(context: PlanContext, fresh: FreshTask, question: Question): Plan {
  const { files, team, now } = context;
  const { task, file } = fresh;
  const refusal = transitionRefusal('escalate', task, context.view.tasks);
  if (refusal !== null) return refuse(refusal);
  const notTheirs = othersTaskRefusal(context, task.id, file.owner);
  if (notTheirs) return notTheirs;
  const pathOf = (name: string) => join(team.layout.escalations, `${name}.json`);
  const listed = new Set(files.list(team.layout.escalations));
  const isTaken = (name: string) => listed.has(`${name}.json`) || files.text(pathOf(name)) !== null;
  const name = freeName(`${localTime(now, "yyyyMMdd'T'HHmmss")}-${slugOf(task.id)}`, isTaken);
  const change = storing(fresh, pathOf(name), {
    version: 1,
    id: name,
    number: (team.escalations.get(task.id)?.escalation.number ?? 0) + 1,
    kind: 'escalate',
    task_id: task.id,
    agent_name: file.owner,
    reason: question.reason,
    attempts: file.attempts,
    last_error: question.error ?? task.reason,
    files_scope: team.agents.find((agent) => sameName(agent.name, file.owner))?.write ?? [],
    context: { project_dir: team.layout.project, mode: team.mode, kind: team.config.kind },
    created_at: toIso(now),
    abort_reports: team.abortReports,
    waiter: question.waiter,
    decision: null,
    delivered_at: null,
  });
  const text = file.status === 'failed' ? fresh.text : setFields(fresh.text, { status: 'failed' });
  const index = indexEdits(context, [{ ...rowOf(task.id, file, file), status: 'failed' }]);
  const edits: Edit[] = [{ op: 'write', path: file.path, text }, ...index, ...change.edits];
  return { ...change, edits: [...edits, logged(context, fresh, question)] };
}

function storing({ task }: FreshTask, path: string, escalation: Escalation): Change {
  return {
    summary: `Escalated ${task.id}`,
    subject: task.id,
    edits: [{ op: 'write', path, text: escalationText(escalation) }],
    data: { escalation: escalation.id },
    memo: { path, escalation } satisfies StoredEscalation,
    final: 'an escalation is answered, not taken back',
  };
}

function logged(context: PlanContext, { task }: FreshTask, { reason, error }: Question): Edit {
  const fields = { reason, attempts: task.attempts };
  return logEdit(context, { action: 'escalate', subject: task.id, fields, note: shorten(error ?? '', 500) });
}

/** A waiter that runs again takes up its question, and any answer that nobody took, unless the task has since been tried anew. */
function isStillOwed({ decision, attempts, agent_name }: Escalation, task: Task): boolean {
  const { nativeStatus: status, agent } = task;
  if (isFinished(task.status)) return true;
  if (decision) return status === decision.left.status && task.attempts === decision.left.attempts;
  if (status === 'failed') return agent === agent_name && task.attempts === attempts;
  return status !== 'in_progress' || agent === OWNER;
}
