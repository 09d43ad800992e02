/** The actions that only show something: the board, one message, and its history. */

import { FreshFiles } from '../../../files/fresh.ts';
import { SwarmError } from '../../../model/errors.ts';
import { describeProblem } from '../../../model/records.ts';
import { plural } from '../../../model/text.ts';
import { defineHandler } from '../../handler.ts';
import { optional, text } from '../../inputs.ts';
import { OWNER_NAMES } from '../../shared/owner-names.ts';
import { freshBoard } from '../changes/fresh-board.ts';
import { describeMessage } from '../describe.ts';
import { detailsOf } from '../details.ts';
import { includesOwner, includesRole } from '../roles.ts';
import type { BoardSource } from '../source.ts';

export const list = defineHandler(
  {
    name: 'bbs-list',
    command: 'bbs list',
    label: 'messages',
    help: "Show the board's messages",
    example: 'bbs list --to dev',
    target: 'source',
    reads: true,
    inputs: { to: optional(text('only those for this role or for all', { ask: true })) },
  },
  {
    offer: () => ({ effect: 'Show the messages for one role, or all of them.' }),
    async run(job, { context }: BoardSource) {
      const view = job.view();
      const role = job.inputs.to;
      // An empty list would tell a role that nothing waits for it.
      const fault = view.problems.find(({ path, severity }) => severity === 'error' && path === detailsOf(view).board);
      if (fault) throw new SwarmError('failed', `${describeProblem(fault)}. ${fault.remedy ?? ''}`.trim());
      const names = OWNER_NAMES.of(context.settings);
      const isOwner = (roles: string) => includesOwner(roles, names);
      const messages = view.messages.filter(
        ({ to }) =>
          role === undefined || includesRole(to, role) || includesRole(to, 'all') || (isOwner(role) && isOwner(to)),
      );
      const summary = `${plural(messages.length, 'message')}${role === undefined ? '' : ` for ${role}`}`;
      const listing = messages.map((message) => describeMessage(message)).join('\n\n') || `${summary}.`;
      return { summary, text: listing, json: messages, warnings: view.problems.map(describeProblem) };
    },
  },
);

export const show = defineHandler(
  {
    name: 'bbs-show',
    command: 'bbs show',
    label: 'read message',
    help: 'Show one message with its detail file',
    example: 'bbs show m-20261201-02',
    target: 'message',
    reads: true,
    inputs: {},
  },
  {
    offer: ({ message }) => ({ effect: `Show ${message.id} with its detail file.` }),
    run: async ({ selection: { message } }) => ({
      summary: message.id,
      text: describeMessage(message, true),
      json: message,
    }),
  },
);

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
