/** `escalate --wait`: puts the question, and blocks until the owner has answered it. */

import type { Outcome } from '../../../model/action.ts';
import { fingerprint } from '../../../model/fingerprint.ts';
import { graphOf } from '../../../model/graph.ts';
import type { Change, Plan } from '../../../model/plan.ts';
import type { Task } from '../../../model/snapshot.ts';
import { Waiter, type WaitingJob } from '../../shared/waiting/waiter.ts';
import { type FileVersion, parseVersion } from '../../shared/waiting/watched-file.ts';
import { claimAnswer, stopWaiting } from '../changes/answers.ts';
import { commitTeamPlan } from '../changes/commit-plan.ts';
import { planEscalation, type Question } from '../changes/escalate.ts';
import type { PlanContext } from '../changes/plan-context.ts';
import { type Answer, type AskedQuestion, askedSchema } from '../formats/escalation-file.ts';
import { parseTaskFile } from '../formats/task-file.ts';
import type { MediatorSource } from '../source.ts';
import { readEscalation } from './delivery-state.ts';
import { DecisionFinder } from './find-decision.ts';

type Commit = (plan: (context: PlanContext) => Plan) => Promise<Outcome & { change: Change }>;

export async function askAndWait(
  job: WaitingJob,
  source: MediatorSource,
  task: Task,
  question: Question,
): Promise<Outcome> {
  const { id } = task;
  const { actor } = job;
  const { layout } = source;
  const commit: Commit = (plan) => commitTeamPlan(job, source, plan);
  const findTask = () => graphOf(job.view().tasks).task(id)?.path ?? null;
  const waiter = new Waiter(job, source.context, {
    folder: layout.team,
    key: fingerprint(id),
    description: `${actor.isOwner ? 'An agent' : actor.name} waits for a decision on ${id}`,
    notes: 'escalations',
    isAlwaysMarked: false,
    witness: layout.log,
  });
  return waiter.run(async () => {
    const { asked, isStashed, warnings } = await putQuestion(waiter, commit, id, question, task.path);
    await waiter.asked(asked.escalation.id, { details: asked, isStashed });
    const finder = new DecisionFinder(waiter, layout, asked, findTask, isStashed);
    const stop = (isTold: boolean) =>
      job.commitQuietly((files) => stopWaiting(files, asked.path, question.waiter, isTold)).catch(() => {});
    try {
      const found = await waiter.until(`Waiting for the decision on ${id}`, () => finder.check());
      waiter.isDisplaced = false;
      const claimed = await job.commitQuietly((files) => {
        const context = { files, now: source.context.now(), log: layout.log, left: finder.left };
        return claimAnswer(context, asked, question.waiter, found);
      });
      const answer = claimed.memo as Answer;
      const outcome = await waiter.tell({ summary: describeAnswer(answer), json: answer, warnings });
      await stop(true);
      job.endFollowUp(id);
      if (answer.user_decision === 'abort') job.endFollowUp('abort');
      return outcome;
    } catch (error) {
      // A write while git has the question elsewhere could keep git from bringing it back.
      if (!waiter.isDisplaced) await stop(false);
      throw error;
    }
  });
}

/** Escalates, unless an earlier run did and a git stash may hold that question now. */
async function putQuestion(waiter: Waiter, commit: Commit, id: string, question: Question, taskPath: string | null) {
  const isTaskByGit =
    taskPath !== null && (await waiter.isLeftByGit(taskPath, (version) => decidingFields(version, taskPath)));
  const earlier = askedSchema.safeParse(waiter.earlier?.details).data;
  const stored = earlier && readEscalation(earlier.path);
  if (earlier && (!stored || (isTaskByGit && !stored.decision)) && (await waiter.mayBeStashed())) {
    return { asked: earlier, isStashed: true, warnings: [] };
  }
  const { change, warnings } = await commit((context) => planEscalation(context, id, { ...question, isTaskByGit }));
  return { asked: change.memo as AskedQuestion, isStashed: false, warnings };
}

function decidingFields(version: FileVersion, path: string) {
  const task = parseVersion(version, (text) => parseTaskFile(text, path));
  return [task?.status, task?.owner];
}

function describeAnswer({ user_decision, new_agent, note }: Answer): string {
  return `The owner decided: ${[user_decision, new_agent].filter(Boolean).join(' ')}${note ? ` (${note})` : ''}`;
}
