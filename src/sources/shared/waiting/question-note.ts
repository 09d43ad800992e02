import * as z from 'zod/mini';

/** What a waiter leaves in its user's state folder, so that the same command can take the question up again. */
export const questionNoteSchema = z.object({
  id: z.string(),
  /** The git stashes that there were when it was asked. A newer one may hold the question. */
  stashes: z.optional(z.array(z.string())),
  /** The identity of each watched file, by its path, as of the last time that the question was seen open. */
  files: z.optional(z.record(z.string(), z.string())),
  /** Whatever else its source needs. */
  details: z.optional(z.unknown()),
});

export type QuestionNote = z.infer<typeof questionNoteSchema>;
