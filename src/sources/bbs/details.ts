import * as z from 'zod/mini';
import { detailsReader } from '../details.ts';
import { BOARD_LIMITS } from './rules.ts';

const detailsSchema = z.object({
  /** How many messages the board takes. */
  capacity: z._default(z.number(), BOARD_LIMITS.messages),
  /** The path of the board's file. */
  board: z._default(z.string(), ''),
  /** The names of the topic files. */
  topics: z._default(z.array(z.string()), []),
});

export type BoardDetails = z.infer<typeof detailsSchema>;

export const detailsOf = detailsReader(detailsSchema);
