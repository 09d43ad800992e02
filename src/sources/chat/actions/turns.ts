/** Taking a turn in the chat: saying something, or passing. */

import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InterruptedChangeError } from '../../../files/commit.ts';
import { FreshFiles } from '../../../files/fresh.ts';
import { stepsOf } from '../../../files/steps.ts';
import { appendOnce } from '../../../files/write-file.ts';
import type { Actor, Outcome } from '../../../model/action.ts';
import { causeOf, messageOf, SwarmError } from '../../../model/errors.ts';
import { type Edit, type Plan, refuse, refuseAsUsageError } from '../../../model/plan.ts';
import type { View } from '../../../model/snapshot.ts';
import { sameName } from '../../../model/text.ts';
import { ago, SECOND } from '../../../model/time.ts';
import { OWNER } from '../../../model/vocabulary.ts';
import { defineHandler } from '../../handler.ts';
import { longText } from '../../inputs.ts';
import { LOCK_SUFFIX, LOG_FILE, QUEUE_FILE } from '../file-names.ts';
import { bodyOf, chatEntry } from '../formats/entries.ts';
import { healEdits } from '../formats/heal-records.ts';
import { afterTurn, rotatedQueueText } from '../formats/queue-edit.ts';
import { freshQueue, lockRemovals } from '../fresh-files.ts';
import { journalEdit, journalPath } from '../journal.ts';
import { detailsOf, type Lock, locksOf, selectedMember, UNREADABLE_QUEUE } from '../members.ts';
import { findName, isUsableName, notAMember, unusableName } from '../names.ts';
import type { ChatJob, ChatSource } from '../source.ts';

interface NewEntry extends Pick<ChatSource, 'folder' | 'context'> {
  name: string;
  text: string;
}

const FINAL = 'an entry is never taken back, as someone may have read it';
const LOCK_PATIENCE_SECONDS = 5;

export const say = defineHandler(
  {
    name: 'say',
    command: 'chat say',
    key: '+',
    label: 'write',
    help: "Write to the chat on your turn, else to your journal; the owner's words always go to the chat",
    example: 'chat say "Index rebuilt, all shards green" --as iris',
    target: 'source',
    inputs: { text: longText('what to say', { positional: true }) },
  },
  {
    offer: ({ view }) => ({
      effect: `Post to ${view.source.name} as the owner. The turn stays where it is.`,
      basis: [],
    }),
    run: (job, source: ChatSource) => writeEntry(job, source, bodyOf(job.inputs.text)),
  },
);

async function writeEntry(job: ChatJob, source: ChatSource, text: string): Promise<Outcome> {
  const { folder, context } = source;
  const { name, isOwner, isCertain } = job.actor;
  if (!isCertain) throw new SwarmError('usage', `Say who speaks: add --as NAME, or --as ${OWNER} for the owner.`);
  if (text === '') throw new SwarmError('usage', 'There is no text to say.');
  if (isOwner) {
    return job.commit(() => ({
      summary: 'Posted to the chat as the owner',
      edits: [{ op: 'append', path: join(folder, LOG_FILE), text: chatEntry(OWNER, text, context.now()) }],
      data: { written: 'chat' },
      final: FINAL,
    }));
  }
  if (!isUsableName(name)) throw new SwarmError('usage', `${unusableName(name)}.`);
  const view = job.view();
  const outcome = await writeAsMember(job, { name, text, folder, context });
  return outcome.data?.written === 'chat' && !job.dryRun ? healPrevious(job, source, view, outcome) : outcome;
}

/** On its turn, a member waits a little for another's fresh lock to go. */
async function writeAsMember(job: ChatJob, entry: NewEntry): Promise<Outcome> {
  const { lockWaitSeconds } = entry.context.settings.thresholds;
  const deadline = performance.now() + (job.dryRun ? 0 : Math.min(LOCK_PATIENCE_SECONDS, lockWaitSeconds) * SECOND);
  const shouldWait = () => performance.now() < deadline && !job.signal.aborted && isLockedOut(job.view(), entry.name);
  const attempt = async (): Promise<Outcome> => {
    while (shouldWait()) await sleep(100);
    if (job.signal.aborted) throw new SwarmError('failed', 'The wait was interrupted. Nothing was written.');
    return job.commit((files, view) => planSay(files, view, entry)).catch(recover);
  };
  const recover = (error: unknown) => {
    if (!(error instanceof SwarmError)) throw error;
    // A write that was cut short will be finished from its intent, so the text is not lost.
    if (error.code === 'failed' && !job.dryRun && !(error instanceof InterruptedChangeError))
      return saveToJournal(job, entry, error);
    if (error.code === 'refused' && shouldWait()) return attempt();
    throw error;
  };
  return attempt();
}

const isLockedOut = (view: View, name: string) =>
  sameName(view.queues[0]?.turn ?? '', name) && othersLocks(view, name).some(({ stale }) => !stale);

const othersLocks = (view: View, name: string): Lock[] => locksOf(view).filter(({ agent }) => !sameName(agent, name));

function planSay(files: FreshFiles, view: View, { name: given, text, folder, context }: NewEntry): Plan {
  const queue = freshQueue(files, folder);
  const name = findName(queue.order, given);
  if (name === undefined) return refuseAsUsageError(notAMember(queue.order, given));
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
  const path = join(folder, LOG_FILE);
  const turnEdits: Edit[] = [
    { op: 'append', path, text: chatEntry(name, text, now) },
    { op: 'write', path: join(folder, QUEUE_FILE), text: afterTurn(queue, name, now) },
  ];
  // If the member already holds its lock, that lock covers this write and is then removed.
  const own = lockRemovals(files, folder, name);
  const hold: Edit = { op: 'hold', path: join(folder, name + LOCK_SUFFIX) };
  return {
    summary: `Wrote to the chat as ${name}; ${next} speaks next`,
    edits: own.length > 0 ? [...turnEdits, ...own] : [hold, ...turnEdits],
    data: { written: 'chat', path, turn: next },
    final: FINAL,
  };
}

/**
 * Saves the text in the member's journal when the chat cannot be written. It takes no lock, which may be what failed.
 */
function saveToJournal(job: ChatJob, { name: given, text, folder, context }: NewEntry, failure: SwarmError): Outcome {
  const view = job.view();
  const order = view.queues[0]?.order ?? [];
  const name = findName(order, given) ?? given;
  const path = journalPath(folder, name, context);
  job.checkBasis(view);
  const cause = failure.message.replace(' Nothing was written.', '');
  try {
    const [step] = stepsOf([journalEdit(path, text, context.now())], new FreshFiles());
    if (step?.op === 'append') appendOnce(path, step.bytes);
  } catch (error) {
    // Out of turn the text was meant for the journal all along, so the first failure says it all.
    if (order.length > 0 && name !== order[0]) throw failure;
    const second = error instanceof SwarmError ? error.message : `${path}: ${causeOf(error)}. Nothing was written.`;
    throw new SwarmError('failed', `${cause} The journal failed too: ${second}`);
  }
  const summary = `Wrote to the journal of ${name}, because the chat could not be written`;
  job.record(summary);
  return { summary, data: { source: view.source.id, written: 'journal', path }, warnings: [cause] };
}

/** Heals the previous speaker if it was silent before this write. It runs afterwards, as OpenClaw takes seconds. */
async function healPrevious(job: ChatJob, source: ChatSource, before: View, said: Outcome): Promise<Outcome> {
  const previous = before.queues[0]?.order.at(-1);
  const { silent, healed } = detailsOf(before);
  const isDue = previous !== undefined && silent.includes(previous) && !healed.includes(previous);
  if (!isDue || sameName(previous, job.actor.name) || !source.context.settings.openclaw.notices) return said;
  const warnings = said.warnings ?? [];
  try {
    const { healMembers } = await import('../repair/heal.ts');
    const healing = await healMembers(job, source, [previous], true);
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

export const pass = defineHandler(
  {
    name: 'pass',
    command: 'chat pass',
    key: 'p',
    label: 'pass',
    help: 'Move the turn holder to the end of the queue, with no entry',
    example: 'chat pass --as nova',
    target: 'source',
    inputs: {},
  },
  {
    offer(selection) {
      if (detailsOf(selection.view).corrupt) return refuse(UNREADABLE_QUEUE);
      const [turn, next] = selection.view.queues[0]?.order ?? [];
      const selected = selectedMember(selection);
      if (turn === undefined || next === undefined) return refuse('The queue has nobody to pass the turn to');
      if (selected !== undefined && selected !== turn) return refuse(`The turn is with ${turn}, not ${selected}`);
      return {
        effect: `Move ${turn} to the end of the queue with no entry. ${next} speaks next.`,
        basis: [turn, next],
      };
    },
    run: ({ commit, actor }, { folder }: ChatSource) =>
      commit(
        (files, view) => planPass(files, view, folder, actor),
        async () => ({ told: false, note: 'a member looks at the queue on its own cycle' }),
      ),
  },
);

function planPass(files: FreshFiles, view: View, folder: string, actor: Actor): Plan {
  const queue = freshQueue(files, folder);
  const { order } = queue;
  const [turn, next = turn] = order;
  if (turn === undefined) return refuse('The queue is empty, so there is no turn to pass.');
  if (!actor.isOwner && !findName(order, actor.name)) return refuseAsUsageError(notAMember(order, actor.name));
  if (!actor.isOwner && !sameName(actor.name, turn)) return refuse(`The turn is with ${turn}, not ${actor.name}.`);
  const isLocked = locksOf(view).some(({ agent }) => sameName(agent, turn));
  return {
    summary: `Passed the turn from ${turn} to ${next}`,
    edits: [
      { op: 'write', path: join(folder, QUEUE_FILE), text: rotatedQueueText(queue) },
      ...(actor.isOwner ? [] : healEdits(files, folder, turn, null)),
    ],
    data: { passed: turn, turn: next },
    tell: actor.isOwner ? { agent: next ?? null, line: `It is your turn in ${join(folder, LOG_FILE)}.` } : undefined,
    warnings: isLocked ? [`The lock of ${turn} is still there, and ${next} cannot write until it goes.`] : [],
  };
}
