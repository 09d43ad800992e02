/** `bbs add --wait`. A waiter that was killed or timed out can run again, and takes up the same question. */

import { FreshFiles } from '../../files/fresh.ts';
import { tryStat } from '../../files/try-stat.ts';
import type { Outcome } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import type { Plan } from '../../model/plan.ts';
import { newMessage } from '../../model/records.ts';
import { shorten } from '../../model/text.ts';
import { Waiter, type WaitingJob } from '../shared/waiting/waiter.ts';
import { type FileVersion, parseVersion } from '../shared/waiting/watched-file.ts';
import type { Context } from '../system.ts';
import { describeMessage } from './describe.ts';
import type { Draft } from './draft.ts';
import { isReplyTo, ReplyFinder } from './find-reply.ts';
import { type BoardMessage, parseBoard } from './formats/board.ts';
import { type FreshBoard, freshBoard } from './fresh-board.ts';
import { planPostAndTell } from './post-message.ts';
import { boardPathAmong } from './rules.ts';
import { commitAndTell, contentKey } from './waiters.ts';

/** The note's details once the question has been deleted with no reply, which leaves no trace on the board. */
const DELETED = 'deleted';

const findBoard = (folder: string) => boardPathAmong(folder, new FreshFiles().list(folder));

export function waitForReply(job: WaitingJob, folder: string, draft: Draft, context: Context): Promise<Outcome> {
  const waiter = new Waiter(job, context, {
    folder,
    key: contentKey(draft),
    description: `${shorten(draft.from, 40)} waits for a reply to "${shorten(draft.summary, 80)}"`,
    notes: 'bbs-questions',
    isAlwaysMarked: true,
  });
  return waiter.run(async () => {
    if (waiter.earlier?.details === DELETED) return waiter.tell(noReply(waiter.earlier.id));
    const path = findBoard(folder);
    const { id, isStashed, warnings } = await putQuestion(job, waiter, folder, path, draft);
    await waiter.asked(id, { isStashed });
    let board = waiter.watch(path);
    const finder = new ReplyFinder(waiter, id, draft, isStashed);
    const reply = await waiter
      .until(`Waiting for the reply to ${id}`, async () => {
        // The board has two possible names, and may be renamed from one to the other.
        const renamed = tryStat(board.path) ? board.path : findBoard(folder);
        if (renamed !== board.path && tryStat(renamed)) board = waiter.watch(renamed);
        for (const version of await board.look()) finder.see(version);
        return finder.status;
      })
      .catch(explain(id));
    if (reply === null) {
      await waiter.asked(id, { details: DELETED });
      return waiter.tell({ ...noReply(id), warnings });
    }
    const outcome = await waiter.tell({ ...replyOutcome(job, id, reply), warnings });
    job.endFollowUp(reply.id);
    return outcome;
  });
}

/** Posts the question, unless an earlier run did and it is still on the board, answered there, or in a git stash. */
async function putQuestion(job: WaitingJob, waiter: Waiter, folder: string, path: string, draft: Draft) {
  const { earlier } = waiter;
  const isByGit = earlier !== null && (await waiter.isLeftByGit(path, (version) => messagesAbout(earlier.id, version)));
  if (isByGit && (await waiter.mayBeStashed())) return { id: earlier.id, isStashed: true, warnings: [] };
  const earlierId = isByGit ? undefined : earlier?.id;
  const { change, warnings } = await commitAndTell(job, (files, listener) => {
    const board = freshBoard(files, folder);
    return resume(board, draft, earlierId) ?? planPostAndTell(board, draft, listener);
  });
  return { id: change.subject ?? '', isStashed: false, warnings };
}

/** The question with this id and the replies to it, which are all of the board that matters to its waiter. */
const messagesAbout = (id: string, version: FileVersion) =>
  parseVersion(version, parseBoard)
    ?.postings.filter((one) => one.id === id || one.fields.reply_to === id)
    .map(contentKey);

function resume({ postings }: FreshBoard, draft: Draft, earlierId: string | undefined): Plan | null {
  const standing = postings.find((posting) => contentKey(posting) === contentKey(draft));
  const isAnswered = earlierId !== undefined && postings.some((posting) => isReplyTo(posting, earlierId, draft));
  const id = standing?.id ?? (isAnswered ? earlierId : null);
  return id === null ? null : { summary: `${id} was asked before`, subject: id, edits: [] };
}

const noReply = (id: string): Outcome => ({ summary: `${id} was deleted with no reply`, json: null });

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
