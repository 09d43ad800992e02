/** Writing the answer to an escalation, and handing it to the agent that waits. */
import type { FreshFiles } from '../../../files/fresh.ts';
import { type Edit, type Plan, refuse } from '../../../model/plan.ts';
import { toIso } from '../../../model/time.ts';
import {
  type Answer,
  type Decision,
  type Escalation,
  escalationText,
  parseEscalation,
} from '../formats/escalation-file.ts';
import type { StoredEscalation } from '../read.ts';
import { isUndelivered } from '../waiting/delivery-state.ts';
import type { PlanContext } from './plan-context.ts';

type WaitingProcess = Escalation['waiter'];

const store = (path: string, escalation: Escalation): Edit => ({ op: 'write', path, text: escalationText(escalation) });

/** Answers a task's stored escalation. Until an answer has been delivered, a later decision replaces it. */
export function answerEdits(
  { files, team, now }: PlanContext,
  id: string,
  answer: Answer,
  left: Decision['left'],
): Edit[] {
  const stored = team.escalations.get(id);
  const onDisk = stored && isUndelivered(stored.escalation) ? files.parse(stored.path, parseEscalation) : null;
  const escalation = onDisk ?? (stored?.isMissing && stored.escalation);
  if (!stored || !escalation || !isUndelivered(escalation)) return [];
  const decision = { answer, at: toIso(now), left: { status: left.status, attempts: left.attempts } };
  return [store(stored.path, { ...escalation, decision, delivered_at: null })];
}

/**
 * Takes the answer for one waiter, so that no other prints it too. The change's `memo` is the answer: the stored
 * decision if there is one, and otherwise the one that the waiter `found` in an abort report.
 */
export function claimAnswer(
  { files, now }: Pick<PlanContext, 'files' | 'now'>,
  { path, escalation }: StoredEscalation,
  waiter: WaitingProcess,
  found: Answer,
): Plan {
  const stored = files.parse(path, parseEscalation);
  if (stored && !isUndelivered(stored)) return refuse(`The decision on ${stored.task_id} was given to another waiter.`);
  const at = toIso(now);
  const decision = stored?.decision ?? { answer: found, at, left: { status: 'failed', attempts: escalation.attempts } };
  const edits = stored ? [store(path, { ...stored, decision, waiter, delivered_at: at })] : [];
  return { summary: `Delivered the decision on ${escalation.task_id}`, memo: decision.answer, quiet: true, edits };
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
