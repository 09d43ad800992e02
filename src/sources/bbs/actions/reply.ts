import { shownOf } from '../../../model/fingerprint.ts';
import { throwIfRefused } from '../../../model/plan.ts';
import { defineHandler } from '../../handler.ts';
import { optional, text } from '../../inputs.ts';
import { OWNER_NAMES } from '../../shared/owner-names.ts';
import { quoteMessage } from '../describe.ts';
import { draftOf, OPTIONAL_INPUTS, SUMMARY_INPUT } from '../draft.ts';
import { freshBoard } from '../fresh-board.ts';
import { checkSender } from '../permissions.ts';
import { planPostAndTell } from '../post-message.ts';
import type { BoardSource } from '../source.ts';
import { commitAndTell } from '../waiters.ts';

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
