import { readPage } from '../../../files/tail.ts';
import { causeOf, SwarmError } from '../../../model/errors.ts';
import { describeProblem } from '../../../model/records.ts';
import { number, optional } from '../../inputs.ts';

/** The input of an action that reads a log a page at a time, from its end. */
export const LOG_PAGE_INPUT = optional(number('show the page that ends at this byte'));

/** One page of a log. `earlier` is the byte at which the page before it ends, if there is one. */
export function readLogPage(path: string, before: number | undefined, pageBytes?: number) {
  try {
    const page = readPage(path, before, pageBytes);
    const earlier = page && page.start > 0 ? page.start : null;
    return {
      text: page?.text.replaceAll('\r\n', '\n') ?? null,
      earlier,
      log: { earlier: earlier === null ? null : { before: earlier } },
      warnings: page?.damage ? [describeProblem({ path, ...page.damage })] : [],
    };
  } catch (error) {
    throw new SwarmError('failed', `${path}: ${causeOf(error)}.`);
  }
}
