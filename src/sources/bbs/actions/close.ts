/** Marking a message as done, and clearing messages from the board. */
import { shownOf } from '../../../model/fingerprint.ts';
import { isRefusal, type Plan, refuse, throwIfRefused } from '../../../model/plan.ts';
import { plural } from '../../../model/text.ts';
import { defineHandler } from '../../handler.ts';
import { OWNER_NAMES } from '../../shared/owner-names.ts';
import { offerPassOn, PASS_ON } from '../../shared/waiting/pass-on.ts';
import { liveMarks } from '../../shared/waiting/waiter-marks.ts';
import { type FreshBoard, freshBoard, nestedMessageRefusal, writeBoard } from '../changes/fresh-board.ts';
import { listMessages, quoteMessage } from '../describe.ts';
import type { BoardMessage } from '../formats/board.ts';
import { editBlock, withoutMessages } from '../formats/edit-board.ts';
import { strandedSubject } from '../inbox.ts';
import { clearingRefusal, deletionRefusal } from '../permissions.ts';
import type { BoardSource } from '../source.ts';
import { closingWaits, commitAndTell, strandedWaiters, waitersFor } from '../waiting/waiters.ts';

export const done = defineHandler(
  {
    name: 'handled',
    command: 'bbs done',
    key: 'd',
    label: 'handled',
    help: 'Delete a message that has been handled',
    example: 'bbs done m-20261201-01',
    target: 'message',
    takesSeveral: true,
    inputs: {},
  },
  {
    offer: ({ message }) => ({ effect: `Delete ${quoteMessage(message)}, with no reply.`, basis: shownOf(message) }),
    run: (job, { folder, context }: BoardSource) =>
      commitAndTell(job, (files, listener) => {
        const { id } = job.selection.message;
        const board = freshBoard(files, folder);
        const posting = board.postings.find((candidate) => candidate.id === id);
        if (!posting) return refuse(`${id} is no longer on the board.`);
        const ownerNames = OWNER_NAMES.of(context.settings);
        const change = deletionRefusal(job.actor, posting, ownerNames) ?? planDeletion(board, posting);
        const waiting = waitersFor(liveMarks(folder), posting).map((mark) => ({ ...mark, from: posting.from }));
        return isRefusal(change) ? change : closingWaits(change, folder, waiting, listener);
      }),
  },
);

/** For a question that has been deleted by hand. */
export const passOn = defineHandler(PASS_ON, {
  offer: ({ item }) => offerPassOn(item),
  run: (job, { folder }: BoardSource) =>
    commitAndTell(job, (_, listener) => {
      const { item } = job.selection;
      throwIfRefused(offerPassOn(item));
      const waiting = strandedWaiters(liveMarks(folder)).filter((mark) => strandedSubject(mark) === item.subject);
      const id = waiting[0]?.id;
      if (id === undefined) return refuse(`${item.agent} no longer waits.`);
      return closingWaits({ summary: `Closed ${id} with no reply`, subject: id, edits: [] }, folder, waiting, listener);
    }),
});

export const planDeletion = (board: FreshBoard, posting: BoardMessage): Plan =>
  nestedMessageRefusal(board, posting) ?? {
    summary: `Deleted ${posting.id} from ${posting.from} as handled`,
    subject: posting.id,
    edits: [writeBoard(board, editBlock(board.text, board.messageBlock, [posting]))],
  };

export const clear = defineHandler(
  {
    name: 'clear',
    command: 'bbs clear',
    label: 'clear board',
    help: 'Delete every message; the history stays',
    example: 'bbs clear --yes',
    target: 'source',
    confirm: true,
    inputs: {},
  },
  {
    offer: ({ view: { messages } }) => ({
      effect: `Delete ${plural(messages.length, 'message')} from the board; the history stays.${listMessages(messages)}`,
      basis: messages.map(shownOf),
    }),
    run: (job, { folder, context }: BoardSource) =>
      commitAndTell(job, (files, listener) => {
        const board = freshBoard(files, folder);
        const { postings } = board;
        const refusal = clearingRefusal(job.actor, postings, OWNER_NAMES.of(context.settings));
        if (refusal) return refusal;
        const marks = liveMarks(folder);
        const waiting = postings.flatMap((one) => waitersFor(marks, one).map((mark) => ({ ...mark, from: one.from })));
        const summary = `Cleared ${plural(postings.length, 'message')} from the board`;
        const edits = [writeBoard(board, withoutMessages(board))];
        return closingWaits({ summary, edits, data: { cleared: postings.length } }, folder, waiting, listener);
      }),
  },
);
