import type { Listed } from '../state/lists.ts';
import { type Line, span } from '../text/line.ts';

/** Rows from another machine say which. A remote source's id ends in `@host`. */
export function hostOf({ source }: Listed): Line {
  const at = source.indexOf('@');
  return at === -1 ? [] : [span(`${source.slice(at + 1)} `, 'info')];
}
