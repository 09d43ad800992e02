import { shownOf } from '../../../model/fingerprint.ts';
import { plural } from '../../../model/text.ts';
import { defineHandler } from '../../handler.ts';
import { listMessages } from '../describe.ts';
import { withoutMessages } from '../formats/edit-board.ts';
import { freshBoard, writeBoard } from '../fresh-board.ts';
import type { BoardSource } from '../source.ts';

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
    run: (job, { folder }: BoardSource) =>
      job.commit((files) => {
        const board = freshBoard(files, folder);
        const cleared = board.postings.length;
        const summary = `Cleared ${plural(cleared, 'message')} from the board`;
        return { summary, edits: [writeBoard(board, withoutMessages(board))], data: { cleared } };
      }),
  },
);
