import { join } from 'node:path';
import { type Change, type Edit, isRefusal, type Plan, refuse } from '../../../model/plan.ts';
import type { Task } from '../../../model/snapshot.ts';
import { shorten } from '../../../model/text.ts';
import { localTime, toIso } from '../../../model/time.ts';
import { isFinished, OWNER } from '../../../model/vocabulary.ts';
import { setFields } from '../formats/edit-fields.ts';
import { type Escalation, escalationText, parseEscalation } from '../formats/escalation-file.ts';
import { slugOf } from '../layout.ts';
import { transitionRefusal } from '../transitions.ts';
import type { Reason } from '../vocabulary.ts';
import { isUndelivered } from '../waiting/delivery-state.ts';
import { freshTask, indexEdits, logEdit, type PlanContext, rowOf, unknownActorWarnings } from './plan-context.ts';

export interface Question {
  reason: Reason;
  error: string | null;
  waiter: Escalation['waiter'];
  /** Git made the task's file as it is now, so its state answers no earlier question. */
  isTaskByGit?: boolean;
}

/** The change's `memo`: the escalation that a waiter is to watch. */
export interface AskedQuestion {
  path: string;
  taskPath: string;
  escalation: Escalation;
}

const LONGEST_ERROR = 8000;

const store = (path: string, escalation: Escalation): Edit => ({ op: 'write', path, text: escalationText(escalation) });

export function planEscalation(context: PlanContext, id: string, question: Question): Plan {
  const { files, team, now } = context;
  const fresh = freshTask(context, id);
  if (isRefusal(fresh)) return fresh;
  const { task, file } = fresh;
  const { reason, waiter } = question;
  const error = question.error === null ? null : shorten(question.error, LONGEST_ERROR);
  const asked = (path: string, escalation: Escalation): Change => ({
    summary: `Escalated ${id}`,
    subject: id,
    edits: [store(path, escalation)],
    data: { escalation: escalation.id },
    memo: { path, taskPath: file.path, escalation } satisfies AskedQuestion,
    warnings: unknownActorWarnings(context, id, file.owner),
    final: 'an escalation is answered, not taken back',
  });
  const logged = logEdit(context, {
    action: 'escalate',
    subject: id,
    fields: { reason, attempts: file.attempts },
    note: shorten(error ?? '', 500),
  });

  const latest = team.escalations.get(id);
  const earlier = latest && files.parse(latest.path, parseEscalation);
  if (latest && earlier && isUndelivered(earlier) && (earlier.decision || !team.log.unescalated.has(id))) {
    const isOpen = earlier.decision === null && task.nativeStatus === 'failed' && task.agent === earlier.agent_name;
    if (waiter && (earlier.decision !== null || !isOpen || team.abortReports > earlier.abort_reports)) {
      const isOwed = isStillOwed(earlier, task) && (isOpen || earlier.decision !== null || !question.isTaskByGit);
      if (isOwed) return { ...asked(latest.path, { ...earlier, waiter, delivered_at: null }), quiet: true };
    } else if (isOpen) {
      const again = { ...earlier, reason, last_error: error ?? earlier.last_error, waiter: waiter ?? earlier.waiter };
      const change = asked(latest.path, again);
      const isNews = again.reason !== earlier.reason || again.last_error !== earlier.last_error;
      return isNews ? { ...change, edits: [...change.edits, logged] } : { ...change, quiet: true };
    }
  }

  const refusal = transitionRefusal('escalate', task, context.view.tasks);
  if (refusal !== null) return refuse(refusal);
  const { name, path } = freeName(context, id);
  const change = asked(path, {
    version: 1,
    id: name,
    number: (latest?.escalation.number ?? 0) + 1,
    kind: 'escalate',
    task_id: id,
    agent_name: file.owner,
    reason,
    attempts: file.attempts,
    last_error: error ?? task.reason,
    files_scope: team.agents.find((agent) => agent.name.toLowerCase() === file.owner?.toLowerCase())?.write ?? [],
    context: { project_dir: team.layout.project, mode: team.mode, kind: team.config.kind },
    created_at: toIso(now),
    abort_reports: team.abortReports,
    waiter,
    decision: null,
    delivered_at: null,
  });
  const text = file.status === 'failed' ? fresh.text : setFields(fresh.text, { status: 'failed' });
  const index = indexEdits(context, [{ ...rowOf(id, file, file), status: 'failed' }]);
  return { ...change, edits: [{ op: 'write', path: file.path, text }, ...index, ...change.edits, logged] };
}

/** An answer that nobody took is kept for a waiter that runs again, unless the task has since been tried anew. */
function isStillOwed({ decision, attempts, agent_name }: Escalation, task: Task): boolean {
  const { nativeStatus: status, agent } = task;
  if (isFinished(task.status)) return true;
  if (decision) return status === decision.left.status && task.attempts === decision.left.attempts;
  if (status === 'failed') return agent === agent_name && task.attempts === attempts;
  return status !== 'in_progress' || agent === OWNER;
}

function freeName({ files, team, now }: PlanContext, id: string): { name: string; path: string } {
  const taken = new Set(files.list(team.layout.escalations));
  for (let count = 1; ; count++) {
    const name = `${localTime(now, "yyyyMMdd'T'HHmmss")}-${slugOf(id)}${count > 1 ? `-${count}` : ''}`;
    const path = join(team.layout.escalations, `${name}.json`);
    if (!taken.has(`${name}.json`) && files.text(path) === null) return { name, path };
  }
}
