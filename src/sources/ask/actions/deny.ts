import { defineHandler } from '../../handler.ts';
import { DENY } from '../../shared/request-actions.ts';
import { sendReply } from '../send-reply.ts';
import type { Questions } from '../source.ts';

export const deny = defineHandler(DENY, {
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
