/** Reading an agent program's command line, of which only a few options are known. */
import { parseArgs } from 'node:util';

/** What follows `--` is never an option. */
const beforeDoubleDash = (args: readonly string[]) =>
  args.slice(0, args.includes('--') ? args.indexOf('--') : undefined);

/**
 * `withValue` are the options that take one, as `name` or `name,short`. `subcommand` is the first other word, unless it
 * follows `--`. An unknown option's value may be taken for it, so it is only ever compared with known ones.
 */
export function readArguments(args: readonly string[], withValue: readonly string[]) {
  const options = Object.fromEntries(
    withValue
      .map((names) => names.split(','))
      .map(([name, short]) => [name, { type: 'string' as const, ...(short && { short }) }]),
  );
  const own = beforeDoubleDash(args);
  const { values, positionals } = parseArgs({ args: own, options, strict: false });
  const [subcommand = '', operand] = positionals;
  return { subcommand, operand, values: values as Record<string, string | boolean | undefined> };
}

/**
 * The options among `args` that `known` describes, each with its values and its entry of `known`. An entry is written as in
 * a program's help: `--plan`, `-m, --model <name>` or `--tools <names...>`.
 */
export function optionsAmong(args: readonly string[], known: readonly string[]) {
  const own = beforeDoubleDash(args);
  return own.flatMap((word, at) => {
    const [name = ''] = word.split('=', 1);
    const entry = known.find((each) => name.startsWith('-') && each.split(/,? /).includes(name));
    if (!entry) return [];
    if (word !== name || !entry.endsWith('>')) return { entry, at, words: [word] };
    const next = own.findIndex((later, index) => index > at && later.startsWith('-'));
    const words = own.slice(at, next === -1 ? undefined : next);
    return { entry, at, words: entry.endsWith('...>') ? words : words.slice(0, 2) };
  });
}
