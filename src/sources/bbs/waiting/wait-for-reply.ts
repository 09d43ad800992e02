/** `bbs add --wait`. A waiter that was killed or timed out can run again, and takes up the same question. */

import { join } from 'node:path';
import * as z from 'zod/mini';
import { FreshFiles } from '../../../files/fresh.ts';
import { findRepository } from '../../../files/git-repository.ts';
import { StateStore } from '../../../files/state-store.ts';
import { tryStat } from '../../../files/try-stat.ts';
import { tryRemove } from '../../../files/write-file.ts';
import type { Outcome } from '../../../model/action.ts';
import { SwarmError } from '../../../model/errors.ts';
import { fingerprint } from '../../../model/fingerprint.ts';
import type { Plan } from '../../../model/plan.ts';
import { newMessage } from '../../../model/records.ts';
import { readWithGit } from '../../../programs/git/git.ts';
import { OWNER_NAMES } from '../../shared/owner-names.ts';
import { type Look, Waiter, type WaitingJob } from '../../shared/waiting/waiter.ts';
import { liveMarks, peek } from '../../shared/waiting/waiter-marks.ts';
import type { Context } from '../../system.ts';
import type { Draft } from '../changes/draft.ts';
import { type FreshBoard, freshBoard } from '../changes/fresh-board.ts';
import { planPostAndTell } from '../changes/post-message.ts';
import { describeMessage } from '../describe.ts';
import { type BoardMessage, type MessageContent, parseBoard } from '../formats/board.ts';
import { replyRefusal } from '../permissions.ts';
import { includesRole } from '../roles.ts';
import { BOARD_NAMES, boardPathAmong } from '../rules.ts';
import { closingPath, commitAndTell, contentKey } from './waiters.ts';

/** What a waiter leaves in its user's state folder, so that the same command can take the question up again. */
const noteSchema = z.object({ id: z.string() });

const findBoard = (folder: string) => boardPathAmong(folder, new FreshFiles().list(folder));

export function waitForReply(job: WaitingJob, folder: string, draft: Draft, context: Context): Promise<Outcome> {
  const key = contentKey(draft);
  const ownerNames = OWNER_NAMES.of(context.settings);
  const notes = new StateStore(join(context.stateFolder, 'bbs-questions'), noteSchema);
  const noteName = fingerprint([folder, key]);
  const closing = closingPath(folder, key);
  const waiter = new Waiter(job, { folder, key, isAlwaysMarked: true });

  /** Posts the question, unless an earlier run did and it is still on the board, answered there, or closed. */
  async function ask(): Promise<{ id: string; warnings?: string[] }> {
    const earlierId = notes.read(noteName)?.id;
    if (earlierId !== undefined && tryStat(closing)) return { id: earlierId };
    tryRemove(closing);
    const reserved = await idsInGit(folder, draft, context);
    const { change, warnings } = await commitAndTell(job, (files, listener) => {
      const board = freshBoard(files, folder);
      return resume(board, draft, earlierId) ?? planPostAndTell(board, draft, listener, ownerNames, reserved);
    });
    return { id: change.subject ?? '', warnings };
  }

  return waiter.run(async () => {
    const { id, warnings } = await ask();
    notes.tryWrite(noteName, { id });
    const findReply = replyFinder(id, draft, ownerNames);
    const reply = await waiter
      .until<BoardMessage | null>(id, {
        waiting: `Waiting for the reply to ${id}`,
        copy: { from: draft.from, to: draft.to, summary: draft.summary },
        paths: () => [findBoard(folder)],
        look: () => (tryStat(closing) ? { answer: null } : findReply(findBoard(folder))),
      })
      .catch(explain(id));
    const answer = reply ? replyOutcome(job, id, reply) : { summary: `${id} was deleted with no reply`, json: null };
    const outcome = await waiter.tell({ ...answer, warnings });
    notes.remove(noteName);
    if (liveMarks(folder).every((mark) => mark.key !== key || mark.told)) tryRemove(closing);
    job.endFollowUp(reply?.id ?? id);
    return outcome;
  });
}

/**
 * The day's ids that any commit's board holds. A question avoids them, because ids come back after deletion, and a
 * checkout could otherwise bring in the reply to an earlier message with the same id.
 */
async function idsInGit(folder: string, { date }: Draft, { run }: Context): Promise<string[]> {
  if (!findRepository(folder)) return [];
  const prefix = `m-${date.replaceAll('-', '')}-`;
  const plain = ['--no-ext-diff', '--no-textconv', '--no-show-signature', '--no-color', '--format=', '--unified=0'];
  const recent = ['--all', '--full-history', '--since=3.days'];
  const log = await readWithGit(run, folder, ['log', ...recent, ...plain, '--', ...BOARD_NAMES]);
  return log?.match(new RegExp(`${prefix}\\d+`, 'g')) ?? [];
}

const isReplyTo = (message: MessageContent, id: string, { from }: MessageContent): boolean =>
  message.fields.reply_to === id && (includesRole(message.to, from) || includesRole(message.to, 'all'));

function replyFinder(id: string, question: Draft, ownerNames: readonly string[]): (path: string) => Look<BoardMessage> {
  /** While another message holds the id, and in the moment after, a reply to that id is for the other message. */
  let isIdTaken = false;
  const foreign: string[] = [];
  let isMissing = false;
  return (path) => {
    const board = peek(path, parseBoard);
    if (board === undefined) return { isMissing };
    const postings = board?.postings ?? [];
    const holder = postings.find((one) => one.id === id);
    isMissing = !holder || contentKey(holder) !== contentKey(question);
    const replies = postings.filter((one) => one.fields.reply_to === id);
    const wasIdTaken = isIdTaken;
    isIdTaken = isMissing && holder !== undefined;
    if (isIdTaken || wasIdTaken) foreign.push(...replies.map(contentKey).filter((key) => !foreign.includes(key)));
    const valid = replies.filter(
      (one) => !foreign.includes(contentKey(one)) && !replyRefusal(one.from, { ...question, id }, ownerNames),
    );
    const answer = valid.find((one) => isReplyTo(one, id, question)) ?? (isMissing && valid[0]);
    return answer ? { answer } : { isMissing };
  };
}

function resume({ postings }: FreshBoard, draft: Draft, earlierId: string | undefined): Plan | null {
  const standing = postings.find((posting) => contentKey(posting) === contentKey(draft));
  const isAnswered = earlierId !== undefined && postings.some((posting) => isReplyTo(posting, earlierId, draft));
  const id = standing?.id ?? (isAnswered ? earlierId : null);
  return id === null ? null : { summary: `${id} was asked before`, subject: id, edits: [] };
}

/** The snapshot's message has the detail file too. It is missing only if the reply has already left the board. */
function replyOutcome(job: WaitingJob, questionId: string, reply: BoardMessage): Outcome {
  const { source, messages } = job.view();
  const { id, from, to, type, summary, fields } = reply;
  const message =
    messages.find((shown) => shown.id === id && contentKey(shown) === contentKey(reply)) ??
    newMessage(source.id, { id, from, to, type, summary, fields });
  return { summary: `${from} answered ${questionId}`, text: describeMessage(message, true), json: message };
}

const explain = (id: string) => (error: unknown) => {
  if (!(error instanceof SwarmError)) throw error;
  throw new SwarmError(error.code, `${error.message} ${id} stays on the board; the same command waits again.`);
};
