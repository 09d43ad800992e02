import { foldName, sameName, shorten } from '../../model/text.ts';

export const findName = (names: readonly string[], name: string): string | undefined =>
  names.find((known) => sameName(known, name));

/** Whether a member's name is safe to use in a file's name and in a heading. */
export const isUsableName = (name: string): boolean =>
  (/^\w[\w. -]{0,59}$/.test(name) || /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_. -]{0,59}$/u.test(name)) &&
  !name.includes('..') &&
  name === name.trim();

export const unusableName = (name: string): string =>
  `${JSON.stringify(shorten(name, 60))} cannot be a member's name: it takes up to 60 letters, digits, spaces, _, . and -`;

/** The known name that `name` may be a typing mistake for. It is only suggested, and never used in its place. */
export function nearName(names: Iterable<string>, name: string): string | undefined {
  const wanted = [...foldName(name)];
  if (wanted.length < 3 || wanted.length > 60) return undefined;
  const allowed = wanted.length < 7 ? 1 : 2;
  for (let slips = 1; slips <= allowed; slips++) {
    for (const known of names) {
      // `worker1` and `worker2` are two agents.
      if (foldName(known).replace(/\d+$/, '') === foldName(name).replace(/\d+$/, '')) continue;
      if (isWithin([...foldName(known)], wanted, slips)) return known;
    }
  }
  return undefined;
}

/** Whether two names differ by at most `slips` letters that are added, dropped, changed or swapped with the next. */
function isWithin(a: readonly string[], b: readonly string[], slips: number): boolean {
  if (Math.abs(a.length - b.length) > slips) return false;
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  if (at === a.length || at === b.length) return true;
  const after = (inA: number, inB: number) => isWithin(a.slice(at + inA), b.slice(at + inB), slips - 1);
  const isSwap = a[at] === b[at + 1] && a[at + 1] === b[at];
  return slips > 0 && (after(1, 1) || after(1, 0) || after(0, 1) || (isSwap && after(2, 2)));
}

export function notAMember(order: readonly string[], name: string): string {
  const near = nearName(order, name);
  const hint = near ? ` It has "${near}": if that is meant, use that name or correct the queue.` : '';
  return `"${name}" is not in the queue (${order.join(', ') || 'empty'}).${hint}`;
}
