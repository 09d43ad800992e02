/** The two ends of an escalation: the agent that waits, and the owner who wants to know that it heard. */

import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { FreshFiles, UnreadableFile } from '../../files/fresh.ts';
import { type Delivery, numberInput, type Outcome, textInput } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { graphOf } from '../../model/graph.ts';
import { isRecord } from '../../model/json-value.ts';
import type { Change, Plan } from '../../model/plan.ts';
import { Waiter } from '../shared/waiting/waiter.ts';
import { DELIVERY_PATIENCE_MS } from '../shared/waiting/waiter-marks.ts';
import type { Context, Job } from '../system.ts';
import { REASONS } from './actions.ts';
import { DecisionFinder } from './find-decision.ts';
import { type Answer, type Escalation, parseEscalation } from './formats/escalation-file.ts';
import { claimAnswer, stopWaiting } from './plans/answers.ts';
import { type Asked, escalate, type Question } from './plans/escalate.ts';
import type { Scene } from './plans/scene.ts';
import type { Team } from './team.ts';
import { isAwaited, isPrinted } from './waiter.ts';

export type Commit = (plan: (scene: Scene) => Plan) => Promise<Outcome & { change: Change }>;

/** `null` for a file that is gone, `undefined` for one that cannot be read just now. */
function peek(path: string): Escalation | null | undefined {
  try {
    return new FreshFiles().parse(path, parseEscalation);
  } catch (error) {
    if (error instanceof UnreadableFile) return undefined;
    throw error;
  }
}

export async function askOwner(
  job: Job,
  id: string,
  commit: Commit,
  team: () => Team,
  context: Context,
): Promise<Outcome> {
  const { inputs, actor } = job;
  if (numberInput(inputs, 'timeout') !== undefined && !inputs.wait)
    throw new SwarmError('usage', '--timeout needs --wait.');
  const question: Question = {
    reason: REASONS.find((reason) => reason === inputs.reason) ?? 'agent_request',
    error: textInput(inputs, 'error') ?? null,
    waiter: inputs.wait ? { pid: process.pid, host: hostname(), ...(!actor.isOwner && { name: actor.name }) } : null,
  };
  if (!inputs.wait || job.dryRun) return commit((scene) => escalate(scene, id, question));

  const { layout } = team();
  const findTask = () => graphOf(job.view().tasks).task(id)?.path ?? null;
  const waiter = new Waiter(job, context, {
    folder: layout.team,
    key: fingerprint(id),
    description: `${actor.isOwner ? 'An agent' : actor.name} waits for a decision on ${id}`,
    notes: 'escalations',
    isAlwaysMarked: false,
  });
  return waiter.run(async () => {
    const { asked, isStashed, warnings } = await putQuestion(waiter, commit, id, question, findTask());
    await waiter.asked(asked.escalation.id, { details: asked, isStashed });
    const finder = new DecisionFinder(waiter, layout, asked, findTask, isStashed);
    const stop = (isTold: boolean) =>
      commit((scene) => stopWaiting(scene, asked.path, question.waiter, isTold)).catch(() => {});
    try {
      const found = await waiter.until(`Waiting for the decision on ${id}`, () => finder.check());
      waiter.isDisplaced = false;
      const answer = (await commit((scene) => claimAnswer(scene, asked, question.waiter, found))).change.memo as Answer;
      const outcome = await waiter.tell({ summary: describeAnswer(answer), json: answer, warnings });
      await stop(true);
      job.heard(id);
      if (answer.user_decision === 'abort') job.heard('abort');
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
  const isTaskByGit = taskPath !== null && (await waiter.isLeftByGit(taskPath));
  const earlier = earlierQuestion(waiter);
  const stored = earlier && peek(earlier.path);
  if (earlier && (!stored || (isTaskByGit && !stored.decision)) && (await waiter.mayBeStashed())) {
    return { asked: earlier, isStashed: true, warnings: [] };
  }
  const { change, warnings } = await commit((scene) => escalate(scene, id, { ...question, isTaskByGit }));
  return { asked: change.memo as Asked, isStashed: false, warnings };
}

function earlierQuestion({ earlier }: Waiter): Asked | null {
  const details = earlier?.details;
  if (!isRecord(details) || typeof details.path !== 'string' || typeof details.taskPath !== 'string') return null;
  try {
    return {
      path: details.path,
      taskPath: details.taskPath,
      escalation: parseEscalation(JSON.stringify(details.escalation)),
    };
  } catch {
    return null;
  }
}

function describeAnswer({ user_decision, new_agent, note }: Answer): string {
  return `The owner decided: ${[user_decision, new_agent].filter(Boolean).join(' ')}${note ? ` (${note})` : ''}`;
}

/** Told means that a waiter has printed the answer, not that one was expected to. */
export async function hearBack(change: Change, team: Team, signal: AbortSignal): Promise<Delivery> {
  const folder = `${team.layout.escalations}/`;
  const paths = change.edits.flatMap(({ path }) => (path.startsWith(folder) ? path : []));
  if (paths.length === 0) return { told: false, note: 'the scheduler is not waiting in swarmtop' };
  const escalations = () => paths.flatMap((path) => peek(path) ?? []);
  for (const deadline = performance.now() + DELIVERY_PATIENCE_MS; ; await sleep(25)) {
    const hasWaiter = escalations().some(isAwaited);
    if (hasWaiter && performance.now() < deadline && !signal.aborted) continue;
    // The files are read again, because a waiter may have printed the answer and ended since the last look.
    if (escalations().some(isPrinted)) return { told: true, note: 'the waiting agent has the decision' };
    const cause = hasWaiter ? 'its waiter has not answered' : 'nobody is waiting now';
    return { told: false, note: `${cause}; the decision is kept for \`escalate --wait\`` };
  }
}
