import { fingerprint } from '../../../model/fingerprint.ts';
import { refuse } from '../../../model/plan.ts';
import { plural } from '../../../model/text.ts';
import { defineHandler } from '../../handler.ts';
import { optional, text } from '../../inputs.ts';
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
    inputs: { seen: optional(text('the messages that were confirmed', { hidden: true })) },
  },
  {
    offer: ({ view: { messages } }) => ({
      effect: `Delete ${plural(messages.length, 'message')} from the board; the history stays.${listMessages(messages)}`,
      preset: { seen: fingerprintOf(messages) },
    }),
    run: (job, { folder }: BoardSource) =>
      job.commit((files) => {
        const board = freshBoard(files, folder);
        const { seen } = job.inputs;
        if (seen !== undefined && seen !== fingerprintOf(board.postings)) {
          return refuse('The board changed while you were deciding. Nothing was written; look again.');
        }
        const cleared = board.postings.length;
        const summary = `Cleared ${plural(cleared, 'message')} from the board`;
        return { summary, edits: [writeBoard(board, withoutMessages(board))], data: { cleared } };
      }),
  },
);

/** Identifies a set of messages, so that only those which were confirmed are deleted. */
function fingerprintOf(messages: readonly { id: string; summary: string }[]): string {
  return fingerprint(messages.map(({ id, summary }) => [id, summary]));
}
