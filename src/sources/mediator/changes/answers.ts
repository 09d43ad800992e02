/** Writing the answer to an escalation, and handing it to the agent that waits. */
import type { FreshFiles } from '../../../files/fresh.ts';
import { type Edit, type Plan, refuse } from '../../../model/plan.ts';
import { toIso } from '../../../model/time.ts';
import {
  type Answer,
  type AskedQuestion,
  type Decision,
  type Escalation,
  escalationText,
  parseEscalation,
} from '../formats/escalation-file.ts';
import { logLine } from '../formats/log-file.ts';
import { isUndelivered } from '../waiting/delivery-state.ts';
import type { PlanContext } from './plan-context.ts';

type WaitingProcess = Escalation['waiter'];

/** A waiter takes its answer without reading the team. `left` is its task as it last saw it. */
type ClaimContext = Pick<PlanContext, 'files' | 'now'> & { log: string; left: Decision['left'] };

const store = (path: string, escalation: Escalation): Edit => ({ op: 'write', path, text: escalationText(escalation) });

/** Answers a task's stored escalation. Until an answer has been delivered, a later decision replaces it. */
export function answerEdits(
  { files, team, displaced, now }: PlanContext,
  id: string,
  answer: Answer,
  left: Decision['left'],
): Edit[] {
  const removed = displaced?.get(id);
  const stored = removed ?? team.escalations.get(id);
  const onDisk = stored && isUndelivered(stored.escalation) ? files.parse(stored.path, parseEscalation) : null;
  const escalation = onDisk ?? removed?.escalation;
  if (!stored || !escalation || !isUndelivered(escalation)) return [];
  const decision = { answer, at: toIso(now), left: { status: left.status, attempts: left.attempts } };
  return [store(stored.path, { ...escalation, decision, delivered_at: null })];
}

/**
 * Takes the answer for one waiter, so that no other prints it too. The change's `memo` is the answer: the stored
 * decision if there is one, and otherwise the one that the waiter `found` in a hand edit.
 */
export function claimAnswer(context: ClaimContext, asked: AskedQuestion, waiter: WaitingProcess, found: Answer): Plan {
  const { task_id: id, agent_name } = asked.escalation;
  const stored = context.files.parse(asked.path, parseEscalation);
  if (stored && !isUndelivered(stored)) return refuse(`The decision on ${id} was given to another waiter.`);
  const answer = stored?.decision?.answer ?? found;
  const claimed = { summary: `Delivered the decision on ${id}`, memo: answer, quiet: true } as const;
  if (!stored) return { ...claimed, edits: [] };

  const at = toIso(context.now);
  const { left } = context;
  const edits = [
    store(asked.path, { ...stored, decision: stored.decision ?? { answer, at, left }, waiter, delivered_at: at }),
  ];
  if (!stored.decision) {
    const fields = { from: agent_name, to: answer.new_agent };
    const event = { action: answer.user_decision, subject: id, fields, note: answer.note };
    edits.push({ op: 'append', path: context.log, text: logLine(context.now, 'hand', event) });
  }
  return { ...claimed, edits };
}

/** Takes a waiter's name off its escalation. An answer that it claimed and could not print is left for the next one. */
export function stopWaiting(files: FreshFiles, path: string, waiter: WaitingProcess, isTold: boolean): Plan {
  const stored = files.parse(path, parseEscalation);
  const isOurs = stored && stored.waiter?.pid === waiter?.pid && stored.waiter?.host === waiter?.host;
  const edits = isOurs
    ? [store(path, { ...stored, waiter: null, delivered_at: isTold ? stored.delivered_at : null })]
    : [];
  return { summary: 'Stopped waiting', edits, quiet: true };
}
