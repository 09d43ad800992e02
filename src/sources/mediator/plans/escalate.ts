import { join } from 'node:path';
import { graphOf } from '../../../model/graph.ts';
import { type Change, type Edit, isRefusal, type Plan, refuse } from '../../../model/plan.ts';
import type { Task } from '../../../model/snapshot.ts';
import { shorten } from '../../../model/text.ts';
import { localTime, toIso } from '../../../model/time.ts';
import { isFinished, OWNER } from '../../../model/vocabulary.ts';
import type { Reason } from '../actions.ts';
import { setFields } from '../formats/edit-fields.ts';
import { type Answer, type Escalation, escalationText, parseEscalation } from '../formats/escalation-file.ts';
import { slugOf } from '../layout.ts';
import type { Team } from '../team.ts';
import { whyNot } from '../transitions.ts';
import { freshTask, indexEdits, logEdit, rowOf, type Scene, strangerWarnings } from './scene.ts';

export interface Question {
  reason: Reason;
  error: string | null;
  waiter: Escalation['waiter'];
}

/** The change's `memo`: the escalation that a waiter is to watch. */
export interface Asked {
  path: string;
  escalation: Escalation;
}

const LONGEST_ERROR = 8000;

const store = (path: string, escalation: Escalation): Edit => ({ op: 'write', path, text: escalationText(escalation) });

export function escalate(scene: Scene, id: string, question: Question): Plan {
  const { files, team, now } = scene;
  const fresh = freshTask(scene, id);
  if (isRefusal(fresh)) return fresh;
  const { task, file } = fresh;
  const { reason, waiter } = question;
  const error = question.error === null ? null : shorten(question.error, LONGEST_ERROR);
  const asked = (path: string, escalation: Escalation): Change => ({
    summary: `Escalated ${id}`,
    subject: id,
    edits: [store(path, escalation)],
    data: { escalation: escalation.id },
    memo: { path, escalation } satisfies Asked,
    warnings: strangerWarnings(scene, id, file.owner),
    final: 'an escalation is answered, not taken back',
  });
  const logged = logEdit(scene, {
    action: 'escalate',
    subject: id,
    fields: { reason, attempts: file.attempts },
    note: shorten(error ?? '', 500),
  });

  const latest = team.escalations.get(id);
  const earlier = latest && files.parse(latest.path, parseEscalation);
  if (latest && earlier?.delivered_at === null && (earlier.decision || !team.log.unescalated.has(id))) {
    const isOpen = earlier.decision === null && task.nativeStatus === 'failed' && task.agent === earlier.agent_name;
    if (waiter && (earlier.decision !== null || !isOpen || team.abortReports > earlier.abort_reports)) {
      if (isStillOwed(earlier, task)) return { ...asked(latest.path, { ...earlier, waiter }), quiet: true };
    } else if (isOpen) {
      const again = { ...earlier, reason, last_error: error ?? earlier.last_error, waiter: waiter ?? earlier.waiter };
      const change = asked(latest.path, again);
      const isNews = again.reason !== earlier.reason || again.last_error !== earlier.last_error;
      return isNews ? { ...change, edits: [...change.edits, logged] } : { ...change, quiet: true };
    }
  }

  const refusal = whyNot('escalate', task, scene.view.tasks);
  if (refusal !== null) return refuse(refusal);
  const { name, path } = freeName(scene, id);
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
  const index = indexEdits(scene, [{ ...rowOf(id, file, file), status: 'failed' }]);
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

function freeName({ files, team, now }: Scene, id: string): { name: string; path: string } {
  const taken = new Set(files.list(team.layout.escalations));
  for (let count = 1; ; count++) {
    const name = `${localTime(now, "yyyyMMdd'T'HHmmss")}-${slugOf(id)}${count > 1 ? `-${count}` : ''}`;
    const path = join(team.layout.escalations, `${name}.json`);
    if (!taken.has(`${name}.json`) && files.text(path) === null) return { name, path };
  }
}

/** The decision that a change made without swarmtop amounts to; `null` while the question stands. */
export function answerByHand(escalation: Escalation, tasks: readonly Task[], team: Team): Answer | null {
  const { task_id: id, agent_name } = escalation;
  if (team.abortReports > escalation.abort_reports) return { user_decision: 'abort' };
  const task = graphOf(tasks).task(id);
  const takeover = (what: string): Answer => ({ user_decision: 'user_takeover', note: `${id} ${what}.` });
  if (!task) return team.unreadable.has(id) ? null : takeover('was removed by hand');
  const { nativeStatus: status, agent } = task;
  if (status === 'skipped') return { user_decision: 'skip' };
  if (status !== 'failed' && status !== 'pending' && status !== 'in_progress') {
    return takeover(`was set to ${status ?? 'no status'} by hand`);
  }
  if (agent !== agent_name && agent === OWNER) return { user_decision: 'user_takeover' };
  if (agent !== agent_name && agent !== null) return { user_decision: 'swap_agent', new_agent: agent };
  if (status === 'in_progress') return takeover('was set to in_progress by hand');
  return status === 'pending' ? { user_decision: 'retry' } : null;
}

/** Marks the answer as delivered, and gives it as the change's `memo`. With no answer yet, it changes nothing. */
export function takeAnswer(scene: Scene, { path, escalation: known }: Asked): Plan {
  const { files, view, team, now } = scene;
  const summary = `Delivered the decision on ${known.task_id}`;
  const stored = files.parse(path, parseEscalation);
  if (stored?.delivered_at) return refuse(`The decision on ${known.task_id} was given to another waiter.`);
  const withdrawn: Answer = { user_decision: 'user_takeover', note: 'The escalation was removed by hand.' };
  const answer = stored?.decision?.answer ?? answerByHand(known, view.tasks, team) ?? (stored ? null : withdrawn);
  if (!stored || !answer) return { summary, edits: [], memo: answer, quiet: true };

  const at = toIso(now);
  const decision = stored.decision ?? { answer, at, left: { status: null, attempts: null } };
  const edits = [store(path, { ...stored, decision, waiter: null, delivered_at: at })];
  if (!stored.decision) {
    const fields = { from: known.agent_name, to: answer.new_agent };
    const event = { action: answer.user_decision, subject: known.task_id, fields, note: answer.note };
    edits.push(logEdit({ ...scene, actor: { name: 'hand', isOwner: true } }, event));
  }
  return { summary, edits, memo: answer, quiet: true };
}

/** So that the next decision does not wait for a process that has gone. */
export function stopWaiting({ files }: Scene, { path, escalation: known }: Asked): Plan {
  const stored = files.parse(path, parseEscalation);
  const isOurs = stored && stored.waiter?.pid === known.waiter?.pid && stored.waiter?.host === known.waiter?.host;
  return { summary: 'Stopped waiting', edits: isOurs ? [store(path, { ...stored, waiter: null })] : [], quiet: true };
}
