/** Caches the last result of a pure function. The same object for the same arguments lets React skip a component. */
export function memoizeLast<Args extends unknown[], Result>(
  compute: (...args: Args) => Result,
): (...args: Args) => Result {
  let last: { args: Args; result: Result } | undefined;
  return (...args) => {
    const known = last;
    if (known?.args.length === args.length && args.every((arg, index) => Object.is(arg, known.args[index])))
      return known.result;
    last = { args, result: compute(...args) };
    return last.result;
  };
}
