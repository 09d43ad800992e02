/** Turns places in the bundle back into places in the source, so that a crash names a line that someone can open. */
import { readFileSync } from 'node:fs';
import type { SourceMap } from 'node:module';

const BUNDLE_PLACE = /([^\s(][^(\n]*\/dist\/main\.js):(\d+):(\d+)/g;

/** A stack with each of the bundle's places replaced. Without the source map it comes back as it is. */
export function withSourceLines(stack: string): string {
  let map: SourceMap | undefined;
  try {
    return stack.replace(BUNDLE_PLACE, (place, path: string, line: string, column: string) => {
      const [, before = '', file = path] = /^(at (?:async )?)(.*)/.exec(path) ?? [];
      map ??= new (process.getBuiltinModule('node:module').SourceMap)(JSON.parse(readFileSync(`${file}.map`, 'utf8')));
      const origin = map.findOrigin(Number(line), Number(column));
      return 'fileName' in origin ? `${before}${origin.fileName.replace(/^\.\.\//, '')}:${origin.lineNumber}` : place;
    });
  } catch {
    return stack;
  }
}

/** The innermost line of swarmtop's own source in an error's stack. */
export const sourceLineOf = (error: Error): string | undefined =>
  /(?<=[ (])src\/[^\s:]+:\d+/.exec(withSourceLines(error.stack ?? ''))?.[0];
