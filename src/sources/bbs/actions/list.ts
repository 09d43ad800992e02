import { SwarmError } from '../../../model/errors.ts';
import { describeProblem } from '../../../model/records.ts';
import { plural } from '../../../model/text.ts';
import { defineHandler } from '../../handler.ts';
import { optional, text } from '../../inputs.ts';
import { OWNER_NAMES } from '../../shared/owner-names.ts';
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
