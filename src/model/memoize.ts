/** Caches for pure functions that are asked on every key, or about each of thousands of tasks. */

/** Works a value out once for each object, and keeps it for as long as that object lives. */
export function memoize<Key extends object, Value>(compute: (key: Key) => Value) {
  const values = new WeakMap<Key, Value>();
  return (key: Key): Value => {
    if (!values.has(key)) values.set(key, compute(key));
    return values.get(key) as Value;
  };
}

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
