import { FreshFiles } from '../../../files/fresh.ts';
import { defineHandler } from '../../handler.ts';
import { freshBoard } from '../fresh-board.ts';
import type { BoardSource } from '../source.ts';

export const history = defineHandler(
  {
    name: 'bbs-history',
    command: 'bbs history',
    label: 'board history',
    help: 'Show the summaries of archived work',
    example: 'bbs history',
    target: 'source',
    reads: true,
    inputs: {},
  },
  {
    offer: () => ({ effect: 'Show the summaries of archived work.' }),
    async run(_job, { folder }: BoardSource) {
      const history = freshBoard(new FreshFiles(), folder).history.map(({ date, summary }) => ({ date, summary }));
      const text = history.map(({ date, summary }) => `${date}  ${summary}`).join('\n') || 'Nothing has been archived.';
      return { summary: "The board's history", text, json: history };
    },
  },
);
