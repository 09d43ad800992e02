import { basename, resolve } from 'node:path';
import { parseTime } from '../../../model/time.ts';
import type { Config } from '../config.ts';
import { utcSeconds } from '../rules/authority/decisions.ts';
import { formatPairs, parsePairs } from './key-values.ts';

export interface Certificate {
  tree: string;
  testedAt: number | null;
}

export const certificatePath = (root: string, config: Config, tree: string): string =>
  resolve(root, config.certificateDir, tree);

/** `null` for a file that does not say that the tree of its own name passed. */
export function parseCertificate(text: string, path: string): Certificate | null {
  const pairs = parsePairs(text);
  const first = (name: string) => pairs.find(({ key }) => key === name)?.value;
  const tree = basename(path);
  return first('tree') === tree && first('result') === 'passed'
    ? { tree, testedAt: parseTime(first('tested_at')) }
    : null;
}

export function formatCertificate(tree: string, commit: string, testedAt: number, command: string): string {
  return formatPairs([
    ['tree', tree],
    ['commit', commit],
    ['result', 'passed'],
    ['tested_at', utcSeconds(testedAt)],
    ['gate_command', command],
  ]);
}
