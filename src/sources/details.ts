/** A source's `details` are the facts that its offers need and the snapshot lacks. Each source gives them a schema. */

import type * as z from 'zod/mini';
import { memoize } from '../model/memoize.ts';
import type { View } from '../model/snapshot.ts';

/**
 * Gives the function that reads a view's details. A source that could not be read has none, so every field needs a default.
 * The function throws for details of the wrong shape, which only another machine can send, and the offer is then refused.
 */
export function detailsReader<Details>(schema: z.ZodMiniType<Details>): (view: View) => Details {
  // The footer asks for offers in every frame.
  const parsed = memoize((details: object) => schema.parse(details));
  return ({ source: { details } }) => parsed(details);
}
