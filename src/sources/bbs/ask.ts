/** `bbs add --wait`. A waiter that was killed or timed out can run again, and takes up the same question. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readBytes } from '../../files/read-bytes.ts';
import { writePrivately } from '../../files/write-file.ts';
import { numberInput, type Outcome } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { isRecord } from '../../model/json-value.ts';
import type { Plan } from '../../model/plan.ts';
import type { Message, View } from '../../model/snapshot.ts';
import type { Context, Job } from '../system.ts';
import type { Content } from './board.ts';
import type { Draft } from './draft.ts';
import { describeMessage } from './listing.ts';
import { type FreshBoard, freshBoard } from './plans.ts';
import { deliver, post } from './post.ts';
import { names } from './roles.ts';
import { contentKey, markWaiter } from './waiters.ts';

export async function ask(job: Job, folder: string, draft: Draft, context: Context): Promise<Outcome> {
  const key = contentKey(draft);
  const note = join(context.stateFolder, 'bbs-questions', `${fingerprint([folder, key])}.json`);
  const mark = markWaiter(folder, key);
  try {
    const earlier = askedBefore(note);
    const { change, warnings } = await job.commit(
      (files) => resume(freshBoard(files, folder), draft, earlier),
      deliver,
    );
    const id = change.subject ?? '';
    mark.posted(id);
    keep(() => writePrivately(note, JSON.stringify({ version: 1, id })));
    job.progress(`Waiting for the reply to ${id}`);
    const reply = await job
      .until((view) => answerIn(view, id, draft), numberInput(job.inputs, 'timeout'))
      .catch(explain(id));
    keep(() => rmSync(note, { force: true }));
    if (reply === null) return { summary: `${id} was deleted with no reply`, json: null, warnings };
    job.heard(reply.id);
    return { summary: `${reply.from} answered ${id}`, text: describeMessage(reply, true), json: reply, warnings };
  } finally {
    mark.remove();
  }
}

const explain = (id: string) => (error: unknown) => {
  if (!(error instanceof SwarmError)) throw error;
  throw new SwarmError(error.code, `${error.message} ${id} stays on the board; the same command waits again.`);
};

/** The note only serves a later run, so a state folder that cannot be written must not end this one. */
function keep(act: () => void): void {
  try {
    act();
  } catch {}
}

function askedBefore(note: string): string | null {
  try {
    const value: unknown = JSON.parse(readBytes(note, 4096)?.toString() ?? '');
    return isRecord(value) && typeof value.id === 'string' ? value.id : null;
  } catch {
    return null;
  }
}

const isReply = (message: Content, id: string, { from }: Draft) =>
  message.fields.reply_to === id && (names(message.to, from) || names(message.to, 'all'));

function resume(board: FreshBoard, draft: Draft, earlier: string | null): Plan {
  const standing = board.postings.find((posting) => contentKey(posting) === contentKey(draft));
  const isAnswered = earlier !== null && board.postings.some((posting) => isReply(posting, earlier, draft));
  const id = standing?.id ?? (isAnswered ? earlier : null);
  return id === null ? post(board, draft) : { summary: `${id} was asked before`, subject: id, edits: [] };
}

/** The reply; `null` if the question went without one; `undefined` while it stands. */
function answerIn(view: View, id: string, draft: Draft): Message | null | undefined {
  const { board } = view.source.details;
  if (view.problems.some(({ path, severity }) => path === board && severity === 'error')) return undefined;
  const holder = view.messages.find((message) => message.id === id);
  if (holder && contentKey(holder) !== contentKey(draft)) return null;
  const replies = view.messages.filter(({ fields }) => fields.reply_to === id);
  return replies.find((message) => isReply(message, id, draft)) ?? (holder ? undefined : (replies[0] ?? null));
}
