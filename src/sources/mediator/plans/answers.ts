import type { Edit } from '../../../model/plan.ts';
import { toIso } from '../../../model/time.ts';
import { type Answer, type Decision, escalationText, parseEscalation } from '../formats/escalation-file.ts';
import type { Scene } from './scene.ts';

/** Answers a task's stored escalation. Until an answer has been delivered, a later decision replaces it. */
export function answerEdits({ files, team, now }: Scene, id: string, answer: Answer, left: Decision['left']): Edit[] {
  const stored = team.escalations.get(id);
  const escalation = stored?.escalation.delivered_at === null ? files.parse(stored.path, parseEscalation) : null;
  if (!stored || !escalation || escalation.delivered_at !== null) return [];
  const decision = { answer, at: toIso(now), left: { status: left.status, attempts: left.attempts } };
  return [{ op: 'write', path: stored.path, text: escalationText({ ...escalation, decision }) }];
}
