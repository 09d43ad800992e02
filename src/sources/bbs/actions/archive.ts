import { join } from 'node:path';
import { type Edit, type Plan, refuse, refuseAsUsageError } from '../../../model/plan.ts';
import { listSome, oneLine, plural } from '../../../model/text.ts';
import { defineHandler } from '../../handler.ts';
import { flag, text } from '../../inputs.ts';
import { dateOf, lengthRefusal, OPTIONAL_INPUTS, secretRefusal } from '../changes/draft.ts';
import { type FreshBoard, freshBoard, writeBoard } from '../changes/fresh-board.ts';
import { listMessages, type MessageSummary } from '../describe.ts';
import { detailsOf } from '../details.ts';
import { renderEntry, withHistory } from '../formats/edit-board.ts';
import { backslashWarnings } from '../formats/escapes.ts';
import { BOARD_FOLDER, BOARD_LIMITS } from '../rules.ts';
import type { BoardSource } from '../source.ts';
import { isTopic } from '../topic-files.ts';

export const archive = defineHandler(
  {
    name: 'archive',
    command: 'bbs archive',
    label: 'archive',
    help: 'Close a piece of work: add a line to the history and delete the topic files',
    example: 'bbs archive --summary "Refunds shipped" --yes',
    target: 'source',
    confirm: true,
    inputs: {
      summary: text(`what was done, in at most ${BOARD_LIMITS.historySummary} characters`),
      'keep-details': flag('keep the topic files', { ask: true }),
      date: OPTIONAL_INPUTS.date,
    },
  },
  {
    offer({ view }, inputs) {
      if (view.messages.length > 0) return notEmpty(view.messages);
      const topics = inputs['keep-details'] ? [] : detailsOf(view).topics;
      const files = topics.map((name) => `\n  ${BOARD_FOLDER}/${name}`).join('');
      const deletion =
        topics.length === 0 ? 'No file is deleted.' : `Delete ${plural(topics.length, 'topic file')}:${files}`;
      return {
        effect: `Add a line to the history, which keeps the newest ${BOARD_LIMITS.history}. ${deletion}`,
        basis: topics,
      };
    },
    run(job, { folder, context }: BoardSource) {
      const { inputs } = job;
      const summary = oneLine(inputs.summary);
      const date = dateOf(inputs.date, context.now());
      return job.commit((files, view) => {
        if (summary === '') return refuseAsUsageError('The summary field has no text in it.');
        const refusal =
          secretRefusal('summary', summary) ?? lengthRefusal('summary', summary, BOARD_LIMITS.historySummary);
        if (refusal) return refusal;
        if (typeof date !== 'string') return date;
        const confirmed = inputs['keep-details'] ? [] : detailsOf(view).topics;
        return planArchive(freshBoard(files, folder), { date, summary }, confirmed);
      });
    },
  },
);

const notEmpty = (messages: readonly MessageSummary[]) =>
  refuse(
    `The board still holds ${plural(messages.length, 'message')}. Handle or clear them first.${listMessages(messages)}`,
  );

/** Of the topic files that are there now, only those that the confirmation listed are deleted. */
function planArchive(board: FreshBoard, entry: { date: string; summary: string }, confirmed: readonly string[]): Plan {
  if (board.postings.length > 0) return notEmpty(board.postings);
  // Agents that archive by hand put the newest entry at either end, so the dates decide.
  const byAge = board.history.toSorted((a, b) => a.date.localeCompare(b.date, 'en', { numeric: true }));
  const oldest = new Set(byAge.slice(0, Math.max(0, byAge.length - (BOARD_LIMITS.history - 1))));
  const gone = board.history.filter((past) => oldest.has(past));
  const deleted = board.names.filter((name) => confirmed.includes(name) && isTopic(board.folder, name));
  const { summary } = entry;
  return {
    summary: `Archived "${summary}"${deleted.length > 0 ? `; deleted ${listSome(deleted)}` : ''}`,
    data: { deleted: deleted.map((name) => `${BOARD_FOLDER}/${name}`) },
    warnings: backslashWarnings([summary]),
    edits: [
      writeBoard(board, withHistory(board, gone, renderEntry(Object.entries(entry)))),
      ...deleted.map((name): Edit => ({ op: 'remove', path: join(board.folder, name) })),
    ],
  };
}
