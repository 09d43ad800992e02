/** Posting a message to the board, and replying to one. */
import { SwarmError } from '../../../model/errors.ts';
import { shownOf } from '../../../model/fingerprint.ts';
import { refuse, throwIfRefused } from '../../../model/plan.ts';
import { OWNER } from '../../../model/vocabulary.ts';
import { defineHandler } from '../../handler.ts';
import { flag, number, optional, text } from '../../inputs.ts';
import { OWNER_NAMES } from '../../shared/owner-names.ts';
import { draftOf, OPTIONAL_INPUTS, SUMMARY_INPUT } from '../changes/draft.ts';
import { freshBoard } from '../changes/fresh-board.ts';
import { planPostAndTell } from '../changes/post-message.ts';
import { quoteMessage } from '../describe.ts';
import { checkSender } from '../permissions.ts';
import { BOARD_LIMITS } from '../rules.ts';
import type { BoardSource } from '../source.ts';
import { commitAndTell } from '../waiting/waiters.ts';

export const add = defineHandler(
  {
    name: 'post',
    command: 'bbs add',
    key: '+',
    label: 'new message',
    help: 'Put a message on the board',
    example: 'bbs add --from dev --to user --type question --summary "Do refunds need approval?" --wait',
    target: 'source',
    inputs: {
      from: text('your role'),
      to: text('a role, all or user'),
      type: text('handoff, question, risk, bug, decision, verify or your own word'),
      summary: SUMMARY_INPUT,
      ...OPTIONAL_INPUTS,
      'reply-to': optional(text('the id of the message that this one answers and replaces')),
      wait: flag('wait for the reply, and print it'),
      timeout: optional(number('give up waiting after this many seconds')),
    },
  },
  {
    offer({ view }) {
      if (view.messages.length >= BOARD_LIMITS.messages)
        return refuse(`The board is full: it takes ${BOARD_LIMITS.messages} messages`);
      const preset = { from: OWNER, to: 'all', type: 'decision', overflow: true };
      return { effect: `Put a message on the board of ${view.source.name}.`, basis: [], preset };
    },
    // The selection is dropped here, so that `--wait` does not hold the whole board in memory.
    async run({ selection: _, ...job }, { folder, context }: BoardSource) {
      const { wait, timeout } = job.inputs;
      if (timeout !== undefined && !wait) throw new SwarmError('usage', '--timeout goes with --wait.');
      const draft = throwIfRefused(draftOf(job.inputs, context.now()));
      const ownerNames = OWNER_NAMES.of(context.settings);
      checkSender(job.actor, draft.from, ownerNames);
      if (wait && !job.dryRun)
        return (await import('../waiting/wait-for-reply.ts')).waitForReply(job, folder, draft, context);
      return commitAndTell(job, (files, listener) =>
        planPostAndTell(freshBoard(files, folder), draft, listener, ownerNames),
      );
    },
  },
);

export const reply = defineHandler(
  {
    name: 'reply',
    command: 'bbs reply',
    key: 'R',
    label: 'reply',
    help: 'Answer a message; the answer takes its place',
    example: 'bbs reply m-20261201-02 --summary "Yes, above $100"',
    target: 'message',
    isTypedToAgent: true,
    inputs: {
      summary: SUMMARY_INPUT,
      from: optional(text('your role (default: the name given by --as, or user)')),
      type: optional(text('the kind of answer (default: decision from the owner, else reply)')),
      ...OPTIONAL_INPUTS,
    },
  },
  {
    offer: ({ message }) => ({
      effect: `Answer ${quoteMessage(message)}. Your reply takes its place.`,
      basis: shownOf(message),
      preset: { overflow: true },
    }),
    run(job, { folder, context }: BoardSource) {
      const { inputs, actor } = job;
      const question = job.selection.message;
      const { from = actor.name, type = actor.isOwner && from === actor.name ? 'decision' : 'reply' } = inputs;
      const draft = throwIfRefused(
        draftOf({ ...inputs, from, type, to: question.from, 'reply-to': question.id }, context.now()),
      );
      const ownerNames = OWNER_NAMES.of(context.settings);
      checkSender(actor, draft.from, ownerNames);
      return commitAndTell(job, (files, listener) =>
        planPostAndTell(freshBoard(files, folder), draft, listener, ownerNames),
      );
    },
  },
);
