/** The `key=value` lines of certificates and manifests. Values are raw text, as the original scripts write them. */
import { oneLine } from '../../../model/text.ts';

export const GIT_HASH_PATTERN = /^([0-9a-f]{40}|[0-9a-f]{64})$/;

interface Pair {
  key: string;
  value: string;
  line: number;
}

export function parsePairs(text: string): Pair[] {
  return text.split(/\r\n?|\n/).flatMap((line, index) => {
    const [, key, value = ''] = /^(\w+)=(.*)$/s.exec(line.trim()) ?? [];
    return key ? [{ key, value: value.replace(/^(["'])([^"']*)\1$/, '$2'), line: index + 1 }] : [];
  });
}

export const formatPairs = (pairs: readonly (readonly [string, string])[]): string =>
  pairs.map(([key, value]) => `${key}=${oneLine(value)}\n`).join('');
