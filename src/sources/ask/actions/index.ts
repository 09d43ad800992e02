/** Answering or denying a question, and sending that reply to the command that waits for it. */
import type { Delivery, Outcome } from '../../../model/action.ts';
import { SwarmError } from '../../../model/errors.ts';
import { throwIfRefused } from '../../../model/plan.ts';
import type { InboxItem } from '../../../model/snapshot.ts';
import { oneLine } from '../../../model/text.ts';
import { defineHandler } from '../../handler.ts';
import { ANSWER, DENY } from '../../shared/actions/request-actions.ts';
import { type AnswerDelivery, answerPending } from '../../shared/requests/pending-answer.ts';
import type { Job } from '../../system.ts';
import { answerFrom } from '../options.ts';
import { type Question, questionIn, type Reply } from '../question.ts';
import type { Questions } from '../source.ts';

type ReplyJob = Pick<Job, 'dryRun' | 'record' | 'checkBasis'> & { selection: { item: InboxItem } };

const DELIVERIES: Record<AnswerDelivery, Delivery> = {
  delivered: { told: true, note: 'the asker printed it' },
  lost: { told: false, note: 'the asker ended without printing it' },
  unread: { told: false, note: 'the asker has not read it yet, and gets it if it goes on' },
};

/** Gives the asker of the selected question the reply that `decide` makes for it, once. */
async function sendReply(
  job: ReplyJob,
  source: Questions,
  decide: (question: Question) => { reply: Reply; summary: string },
): Promise<Outcome> {
  const { item } = job.selection;
  const pending = source.pending().find(({ id }) => id === item.subject);
  if (!pending) {
    throw new SwarmError(
      'refused',
      'That question has been answered already, or is no longer asked. Nothing was sent.',
    );
  }
  const { reply, summary } = decide(questionIn(pending.question));
  const data = { source: item.source, id: pending.id };
  if (job.dryRun) return { summary, data, diff: '' };
  job.checkBasis();
  const delivery = DELIVERIES[await answerPending(pending, reply)];
  job.record(summary, pending.id);
  const line = [reply.is === 'answer' ? reply.answer : 'The owner declined to answer.', reply.note].filter(Boolean);
  return { summary, data, delivery: Promise.resolve(delivery), ...(!delivery.told && { line: line.join('\n') }) };
}

const answer = defineHandler(ANSWER, {
  offer: ({ item }) => ({
    effect: `Answer the question: ${item.title}`,
    basis: [item.request?.id],
    mustSee: item.request?.text,
  }),

  run: (job, source: Questions) =>
    sendReply(job, source, ({ options }) => {
      const found = throwIfRefused(answerFrom(options, job.inputs.answer));
      // The summary goes into the log, and the owner's own words could hold a secret.
      const picked = options.length > 0 ? ` with "${oneLine(found.answer)}"` : '';
      return {
        reply: { is: 'answer', answer: found.answer, note: job.inputs.note },
        summary: `Answered "${job.selection.item.title}"${picked}`,
      };
    }),
});

const deny = defineHandler(DENY, {
  offer: ({ item }) => ({
    effect: `Decline to answer: ${item.title}. The asker is given your note, and fails with exit code 3.`,
    basis: [item.request?.id, item.body],
  }),

  run: (job, source: Questions) =>
    sendReply(job, source, () => ({
      reply: { is: 'denial', note: job.inputs.note },
      summary: `Declined to answer "${job.selection.item.title}"`,
    })),
});

export const HANDLERS = [answer, deny];
