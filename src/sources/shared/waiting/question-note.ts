import * as z from 'zod/mini';

/** What a waiter leaves in its user's state folder, so that the same command can take the question up again. */
export const questionNoteSchema = z.object({
  id: z.string(),
  /** The git stashes that there were when it was asked. A newer one may hold the question. */
  stashes: z.optional(z.array(z.string())),
  /** Whatever else its source needs. */
  details: z.optional(z.unknown()),
});

export type QuestionNote = z.infer<typeof questionNoteSchema>;
