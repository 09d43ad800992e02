/** Gives the last result again while the arguments are the very same, which lets a pane skip its drawing. */
export function remember<Args extends unknown[], Result>(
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
