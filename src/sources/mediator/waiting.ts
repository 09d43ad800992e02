/** The two ends of an escalation: the agent that waits, and the owner who wants to know that it heard. */

import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { FreshFiles, UnreadableFile } from '../../files/fresh.ts';
import { type Delivery, numberInput, type Outcome, textInput } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import type { Change, Plan } from '../../model/plan.ts';
import type { Job } from '../system.ts';
import { REASONS } from './actions.ts';
import { type Answer, type Escalation, parseEscalation } from './formats/escalation-file.ts';
import { type Asked, answerByHand, escalate, stopWaiting, takeAnswer } from './plans/escalate.ts';
import type { Scene } from './plans/scene.ts';
import type { Team } from './team.ts';
import { isAwaited } from './waiter.ts';

export type Commit = (plan: (scene: Scene) => Plan) => Promise<Outcome & { change: Change }>;

/** Some editors save by removing a file and making it again. */
const HAND_EDIT_SETTLE_MS = 200;
/** A waiter looks at least once a second, and then needs the lock. */
const HEARING_MS = 10_000;

/** `null` for a file that is gone, `undefined` for one that cannot be read just now. */
function peek(path: string): Escalation | null | undefined {
  try {
    return new FreshFiles().parse(path, parseEscalation);
  } catch (error) {
    if (error instanceof UnreadableFile) return undefined;
    throw error;
  }
}

export async function askOwner(job: Job, id: string, commit: Commit, team: () => Team): Promise<Outcome> {
  const { inputs } = job;
  const timeout = numberInput(inputs, 'timeout');
  if (timeout !== undefined && !inputs.wait) throw new SwarmError('usage', '--timeout needs --wait.');
  const question = {
    reason: REASONS.find((reason) => reason === inputs.reason) ?? 'agent_request',
    error: textInput(inputs, 'error') ?? null,
    waiter: inputs.wait
      ? { pid: process.pid, host: hostname(), ...(!job.actor.isOwner && { name: job.actor.name }) }
      : null,
  };
  const outcome = await commit((scene) => escalate(scene, id, question));
  if (!inputs.wait || job.dryRun) return outcome;

  const asked = outcome.change.memo as Asked;
  try {
    const answer = await job.until(async ({ tasks }) => {
      const stored = peek(asked.path);
      if (stored === undefined) return undefined;
      if (!stored?.decision) {
        if (stored && !answerByHand(stored, tasks, team())) return undefined;
        await sleep(HAND_EDIT_SETTLE_MS);
      }
      const { change } = await commit((scene) => takeAnswer(scene, asked));
      return (change.memo as Answer | null) ?? undefined;
    }, timeout);
    job.heard(id);
    if (answer.user_decision === 'abort') job.heard('abort');
    const words = [answer.user_decision, answer.new_agent].filter(Boolean).join(' ');
    const summary = `The owner decided: ${words}${answer.note ? ` (${answer.note})` : ''}`;
    return { summary, json: answer, warnings: outcome.warnings };
  } catch (error) {
    await commit((scene) => stopWaiting(scene, asked)).catch(() => {});
    throw error;
  }
}

/** Told means that a waiter has taken the answer, not that one was expected to. */
export async function hearBack(change: Change, team: Team, signal: AbortSignal): Promise<Delivery> {
  const folder = `${team.layout.escalations}/`;
  const paths = change.edits.flatMap(({ path }) => (path.startsWith(folder) ? path : []));
  if (paths.length === 0) return { told: false, note: 'the scheduler is not waiting in swarmtop' };
  for (const deadline = Date.now() + HEARING_MS; ; await sleep(25)) {
    const untaken = paths.map(peek).filter((escalation) => !escalation?.delivered_at);
    if (untaken.length === 0) return { told: true, note: 'the waiting agent has the decision' };
    const hasWaiter = untaken.some((escalation) => escalation && isAwaited(escalation));
    if (hasWaiter && Date.now() < deadline && !signal.aborted) continue;
    // A waiter may have taken the answer and ended between the two looks.
    const taken = paths.filter((path) => peek(path)?.delivered_at).length;
    if (taken > 0) return { told: true, note: 'the waiting agent has the decision' };
    const cause = hasWaiter ? 'its waiter has not answered' : 'nobody is waiting now';
    return { told: false, note: `${cause}; the decision is kept for \`escalate --wait\`` };
  }
}
