/** `escalate --wait`: puts the question, and blocks until the owner has answered it. */

import { join } from 'node:path';
import { FreshFiles } from '../../../files/fresh.ts';
import { isNewlyWritten } from '../../../files/git-repository.ts';
import type { Outcome } from '../../../model/action.ts';
import { fingerprint } from '../../../model/fingerprint.ts';
import { type Look, Waiter, type WaitingJob } from '../../shared/waiting/waiter.ts';
import { peek } from '../../shared/waiting/waiter-marks.ts';
import { claimAnswer, stopWaiting } from '../changes/answers.ts';
import { commitTeamPlan } from '../changes/commit-plan.ts';
import { planEscalation, type Question } from '../changes/escalate.ts';
import { type Answer, parseEscalation } from '../formats/escalation-file.ts';
import { isAbortReport, type Layout } from '../layout.ts';
import type { StoredEscalation } from '../read.ts';
import type { MediatorSource } from '../source.ts';

export function askAndWait(job: WaitingJob, source: MediatorSource, id: string, question: Question): Promise<Outcome> {
  const { layout } = source;
  const waiter = new Waiter(job, { folder: layout.team, key: fingerprint(id), isAlwaysMarked: false });
  return waiter.run(async () => {
    const { change, warnings } = await commitTeamPlan(job, source, (context) => planEscalation(context, id, question));
    const asked = change.memo as StoredEscalation;
    const stop = (isTold: boolean) =>
      job.commitQuietly((files) => stopWaiting(files, asked.path, question.waiter, isTold)).catch(() => {});
    try {
      const found = await waiter.until(asked.escalation.id, {
        waiting: `Waiting for the decision on ${id}`,
        copy: asked.escalation,
        paths: () => [asked.path],
        look: decisionFinder(layout, asked),
      });
      const claimed = await job.commitQuietly((files) =>
        claimAnswer({ files, now: source.context.now() }, asked, question.waiter, found),
      );
      const answer = claimed.memo as Answer;
      const outcome = await waiter.tell({ summary: describeAnswer(answer), json: answer, warnings });
      await stop(true);
      job.endFollowUp(id);
      if (answer.user_decision === 'abort') job.endFollowUp('abort');
      return outcome;
    } catch (error) {
      await stop(false);
      throw error;
    }
  });
}

/** The answer is the decision in the escalation's file, or else a new abort report. Another branch's report is not new. */
function decisionFinder(layout: Layout, { path, escalation }: StoredEscalation): () => Look<Answer> {
  const reports = () => new FreshFiles().list(layout.team).filter(isAbortReport);
  const earlier = new Set(reports().slice(0, escalation.abort_reports));
  return () => {
    const stored = peek(path, parseEscalation);
    if (stored?.decision) return { answer: stored.decision.answer };
    if (reports().some((name) => !earlier.has(name) && isNewlyWritten(join(layout.team, name))))
      return { answer: { user_decision: 'abort' } };
    return { isMissing: stored === null };
  };
}

function describeAnswer({ user_decision, new_agent, note }: Answer): string {
  return `The owner decided: ${[user_decision, new_agent].filter(Boolean).join(' ')}${note ? ` (${note})` : ''}`;
}
