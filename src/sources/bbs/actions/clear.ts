import { shownOf } from '../../../model/fingerprint.ts';
import { plural } from '../../../model/text.ts';
import { defineHandler } from '../../handler.ts';
import { OWNER_NAMES } from '../../shared/owner-names.ts';
import { liveMarks } from '../../shared/waiting/waiter-marks.ts';
import { listMessages } from '../describe.ts';
import { withoutMessages } from '../formats/edit-board.ts';
import { freshBoard, writeBoard } from '../fresh-board.ts';
import { clearingRefusal } from '../permissions.ts';
import type { BoardSource } from '../source.ts';
import { closingWaits, commitAndTell, waitersFor } from '../waiters.ts';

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
