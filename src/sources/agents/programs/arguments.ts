/** Reading an agent program's command line, of which only a few options are known. */
import { parseArgs } from 'node:util';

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
  const own = args.slice(0, args.includes('--') ? args.indexOf('--') : undefined);
  const { values, positionals } = parseArgs({ args: own, options, strict: false });
  const [subcommand = '', operand] = positionals;
  return { subcommand, operand, values: values as Record<string, string | boolean | undefined> };
}
