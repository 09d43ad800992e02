import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CutShort } from '../../files/commit.ts';
import { FreshFiles } from '../../files/fresh.ts';
import { stepsOf } from '../../files/steps.ts';
import { appendOnce } from '../../files/write-file.ts';
import { type Outcome, textInput } from '../../model/action.ts';
import { causeOf, messageOf, SwarmError } from '../../model/errors.ts';
import { type Edit, misuse, type Plan, refuse } from '../../model/plan.ts';
import type { View } from '../../model/snapshot.ts';
import { ago, SECOND } from '../../model/time.ts';
import { OWNER } from '../../model/vocabulary.ts';
import type { Context, Job } from '../system.ts';
import { bodyOf, chatEntry } from './entries.ts';
import { LOCK_SUFFIX, LOG, QUEUE } from './file-names.ts';
import { heal } from './heal.ts';
import { journalEdit, journalPath } from './journal.ts';
import { detailsOf, type Lock } from './members.ts';
import { findName, isUsableName, notAMember, sameName, unusableName } from './names.ts';
import { freshQueue, lockRemovals } from './plans.ts';
import { afterTurn } from './queue-edit.ts';

interface Speech {
  name: string;
  text: string;
  folder: string;
  context: Context;
}

const FINAL = 'an entry is never taken back, as someone may have read it';
const LOCK_PATIENCE_SECONDS = 5;

export async function say(job: Job, folder: string, context: Context): Promise<Outcome> {
  const { name, isOwner, isCertain } = job.actor;
  if (!isCertain) throw new SwarmError('usage', `Say who speaks: add --as NAME, or --as ${OWNER} for the owner.`);
  const text = bodyOf(textInput(job.inputs, 'text') ?? '');
  if (text === '') throw new SwarmError('usage', 'There is no text to say.');
  if (isOwner) {
    return job.commit(() => ({
      summary: 'Posted to the chat as the owner',
      edits: [{ op: 'append', path: join(folder, LOG), text: chatEntry(OWNER, text, context.now()) }],
      data: { written: 'chat' },
      final: FINAL,
    }));
  }
  if (!isUsableName(name)) throw new SwarmError('usage', `${unusableName(name)}.`);
  const view = job.view();
  const outcome = await speak(job, { name, text, folder, context });
  return outcome.data?.written === 'chat' && !job.dryRun ? healPrevious(job, view, outcome, folder, context) : outcome;
}

async function speak(job: Job, speech: Speech): Promise<Outcome> {
  const { lockWaitSeconds } = speech.context.settings.thresholds;
  const deadline = performance.now() + (job.dryRun ? 0 : Math.min(LOCK_PATIENCE_SECONDS, lockWaitSeconds) * SECOND);
  const mustWait = (view: View) =>
    sameName(view.queues[0]?.turn ?? '', speech.name) && othersLocks(view, speech.name).some(({ stale }) => !stale);
  const isPatient = () => performance.now() < deadline && !job.signal.aborted;
  for (;;) {
    while (isPatient() && mustWait(job.view())) await sleep(100);
    if (job.signal.aborted) throw new SwarmError('failed', 'The wait was interrupted. Nothing was written.');
    try {
      return await job.commit((files, view) => planSay(files, view, speech));
    } catch (error) {
      if (!(error instanceof SwarmError)) throw error;
      // A write that was cut short will be finished from its intent, so the text is not lost.
      if (error.code === 'failed' && !job.dryRun && !(error instanceof CutShort)) return rescue(job, speech, error);
      if (error.code !== 'refused' || !isPatient() || !mustWait(job.view())) throw error;
    }
  }
}

const othersLocks = (view: View, name: string): Lock[] =>
  (view.queues[0]?.locks ?? []).filter(({ agent }) => !sameName(agent, name));

function planSay(files: FreshFiles, view: View, { name: given, text, folder, context }: Speech): Plan {
  const queue = freshQueue(files, folder);
  const name = findName(queue.order, given);
  if (name === undefined) return misuse(notAMember(queue.order, given));
  const now = context.now();
  const [turn, next = turn] = queue.order;
  if (name !== turn) {
    const path = journalPath(folder, name, context);
    return {
      summary: `Wrote to the journal of ${name}, because the turn is with ${turn}`,
      edits: [journalEdit(path, text, now)],
      data: { written: 'journal', path, turn },
      final: FINAL,
    };
  }
  const [other] = othersLocks(view, name);
  if (other) {
    const remedy = other.stale ? `It is stale: \`swarmtop chat unlock\` removes it.` : 'Try again shortly.';
    return refuse(`${other.agent} holds a lock (made ${ago(other.since, now)}). Nothing was written. ${remedy}`);
  }
  const path = join(folder, LOG);
  const turnEdits: Edit[] = [
    { op: 'append', path, text: chatEntry(name, text, now) },
    { op: 'write', path: join(folder, QUEUE), text: afterTurn(queue, name, now) },
  ];
  // A lock of its own that is already there serves for this write, and goes with it.
  const own = lockRemovals(files, folder, name);
  const hold: Edit = { op: 'hold', path: join(folder, name + LOCK_SUFFIX) };
  return {
    summary: `Wrote to the chat as ${name}; ${next} speaks next`,
    edits: own.length > 0 ? [...turnEdits, ...own] : [hold, ...turnEdits],
    data: { written: 'chat', path, turn: next },
    final: FINAL,
  };
}

/** One append, which needs no lock: the chat's folder may be the very thing that failed. */
function rescue(job: Job, { name: given, text, folder, context }: Speech, failure: SwarmError): Outcome {
  const view = job.view();
  const order = view.queues[0]?.order ?? [];
  const name = findName(order, given) ?? given;
  const path = journalPath(folder, name, context);
  // Out of turn, the journal was the first choice.
  if (failure.message.startsWith(`${path}:`)) throw failure;
  const cause = failure.message.replace(' Nothing was written.', '');
  try {
    const [step] = stepsOf([journalEdit(path, text, context.now())], new FreshFiles());
    if (step?.op === 'append') appendOnce(path, step.bytes);
  } catch (error) {
    const second = error instanceof SwarmError ? error.message : `${path}: ${causeOf(error)}. Nothing was written.`;
    throw new SwarmError('failed', `${cause} The journal failed too: ${second}`);
  }
  const summary = `Wrote to the journal of ${name}, because the chat could not be written`;
  job.record(summary);
  return { summary, data: { source: view.source.id, written: 'journal', path }, warnings: [cause] };
}

/** Judged on the chat as it was before the write, and run after it: OpenClaw takes seconds to answer. */
async function healPrevious(job: Job, before: View, said: Outcome, folder: string, context: Context): Promise<Outcome> {
  const previous = before.queues[0]?.order.at(-1);
  const { silent, healed } = detailsOf(before);
  const isDue = previous !== undefined && silent.includes(previous) && !healed.includes(previous);
  if (!isDue || sameName(previous, job.actor.name) || !context.settings.openclaw.notices) return said;
  const warnings = said.warnings ?? [];
  try {
    const healing = await heal(job, [previous], true, folder, context);
    const data = { ...said.data, ...healing.data };
    return {
      summary: `${said.summary}. ${healing.summary}`,
      data,
      warnings: [...warnings, ...(healing.warnings ?? [])],
    };
  } catch (error) {
    return { ...said, warnings: [...warnings, `${previous} is silent. ${messageOf(error)}`] };
  }
}
