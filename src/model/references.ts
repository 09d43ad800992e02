import { SwarmError } from './errors.ts';
import { listSome } from './text.ts';

interface Named {
  ref: string;
  source: string;
}

const idOf = ({ ref, source }: Named): string => ref.slice(source.length + 1);

/**
 * Finds what `<source>:<id>`, a bare id or a unique prefix names. An id that is a number is matched whole:
 * issue 1 is not short for issue 12. It throws if the name fits several.
 */
export function matchRef<T extends Named>(candidates: readonly T[], ref: string, noun: string): T | undefined {
  const lower = ref.toLowerCase();
  const wanted = (item: T) => (ref.startsWith(`${item.source}:`) ? lower.slice(item.source.length + 1) : lower);
  const tests: ((item: T) => boolean)[] = [
    (item) => item.ref === ref,
    (item) => idOf(item) === ref,
    (item) => idOf(item).toLowerCase() === wanted(item).replace(/^#(?=\d+$)/, ''),
    (item) =>
      idOf(item)
        .toLowerCase()
        .startsWith(`${wanted(item)}@`),
    (item) => wanted(item) !== '' && !/^\d+(@|$)/.test(idOf(item)) && idOf(item).toLowerCase().startsWith(wanted(item)),
  ];
  for (const test of tests) {
    const [found, ...others] = candidates.filter(test);
    if (found && others.length === 0) return found;
    if (found) {
      const refs = [found, ...others].map((item) => item.ref);
      throw new SwarmError('usage', `"${ref}" fits several ${noun}s: ${listSome(refs, 6)}. Give more of the name.`);
    }
  }
  return undefined;
}

export function resolveRef<T extends Named>(candidates: readonly T[], ref: string, noun: string): T {
  const found = matchRef(candidates, ref, noun);
  if (!found) throw new SwarmError('usage', `There is no ${noun} "${ref}".`);
  return found;
}
