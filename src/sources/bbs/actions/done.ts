import { shownOf } from '../../../model/fingerprint.ts';
import { isRefusal, type Plan, refuse } from '../../../model/plan.ts';
import { defineHandler } from '../../handler.ts';
import { liveMarks } from '../../shared/waiting/waiter-marks.ts';
import { quoteMessage } from '../describe.ts';
import type { BoardMessage } from '../formats/board.ts';
import { editBlock } from '../formats/edit-board.ts';
import { type FreshBoard, freshBoard, nestedMessageRefusal, writeBoard } from '../fresh-board.ts';
import { deletionRefusal } from '../permissions.ts';
import type { BoardSource } from '../source.ts';
import { commitAndTell, WAITER_UNDO_REFUSAL, waitersFor } from '../waiters.ts';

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
    run: (job, { folder }: BoardSource) =>
      commitAndTell(job, (files, listener) => {
        const { id } = job.selection.message;
        const board = freshBoard(files, folder);
        const posting = board.postings.find((candidate) => candidate.id === id);
        if (!posting) return refuse(`${id} is no longer on the board.`);
        const change = deletionRefusal(job.actor, posting) ?? planDeletion(board, posting);
        const waiting = waitersFor(liveMarks(folder), posting);
        if (isRefusal(change) || waiting.length === 0) return change;
        listener.listenTo(waiting);
        return {
          ...change,
          final: WAITER_UNDO_REFUSAL,
          tell: { agent: posting.from, line: `${id} was closed with no reply.` },
        };
      }),
  },
);

export const planDeletion = (board: FreshBoard, posting: BoardMessage): Plan =>
  nestedMessageRefusal(board, posting) ?? {
    summary: `Deleted ${posting.id} from ${posting.from} as handled`,
    subject: posting.id,
    edits: [writeBoard(board, editBlock(board.text, board.messageBlock, [posting]))],
  };
