/**
 * Whether the glob `scope` allows all that `wanted` names. `wanted` may be a glob itself, which is why no
 * library for matching paths fits: `src/*` matches the text `src/**`, and does not cover it.
 */
export function scopeCovers(scope: string, wanted: string): boolean {
  const [, before, choices, after] = /^([^{]*)\{([^{}]*)\}([^{]*)$/.exec(scope) ?? [];
  if (choices !== undefined && scope !== wanted) {
    return choices.split(',').some((choice) => scopeCovers(`${before}${choice.trim()}${after}`, wanted));
  }
  const fitsName = (pattern: string, name: string) =>
    name !== '**' && fits([...pattern], [...name], '*', (a, b) => a === b || (a === '?' && b !== '*'));
  return fits(segmentsOf(scope), segmentsOf(wanted), '**', fitsName);
}

const segmentsOf = (glob: string) => glob.replace(/^\.\//, '').replace(/\/$/, '/**').split('/');

/** Matches with wildcards. It backtracks only to the latest `any`, so it cannot take exponential time. */
function fits(pattern: string[], items: string[], any: string, same: (part: string, item: string) => boolean): boolean {
  let retry: { part: number; item: number } | undefined;
  let part = 0;
  for (let item = 0; item < items.length; ) {
    const next = pattern[part];
    if (next === any) retry = { part: ++part, item };
    else if (next !== undefined && same(next, items[item] ?? '')) [part, item] = [part + 1, item + 1];
    else if (retry) [part, item] = [retry.part, ++retry.item];
    else return false;
  }
  return pattern.slice(part).every((rest) => rest === any);
}
