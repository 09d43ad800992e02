import picomatch from 'picomatch';
import type { Config } from '../config.ts';

/** A pattern that names a folder covers what is in it. */
export function riskyAmong({ riskPaths }: Config, files: readonly string[]): string[] {
  const patterns = riskPaths.map((path) => path.replace(/^\.?\/|\/$/g, '')).filter(Boolean);
  const isRisky = picomatch(
    patterns.flatMap((pattern) => [pattern, `${pattern}/**`]),
    { dot: true },
  );
  return files.filter((file) => isRisky(file));
}
