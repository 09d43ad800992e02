import { throwIfRefused } from '../../../model/plan.ts';
import { oneLine } from '../../../model/text.ts';
import { defineHandler } from '../../handler.ts';
import { ANSWER } from '../../shared/request-actions.ts';
import { answerFrom } from '../options.ts';
import { sendReply } from '../send-reply.ts';
import type { Questions } from '../source.ts';

export const answer = defineHandler(ANSWER, {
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
