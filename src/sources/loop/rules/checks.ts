/** What the forge's own checks, such as CI, say about a commit. */

import { listSome } from '../../../model/text.ts';
import type { Board } from './board.ts';
import { type Loop, pullNumbered } from './board.ts';

interface ChecksSummary {
  state: 'passed' | 'failed' | 'pending' | 'none' | 'unreadable';
  /** The checks that are in that state or, if they are unreadable, the cause. */
  names: string[];
}

export function checksOn({ checks }: Board, commit: string | null | undefined): ChecksSummary {
  const read = commit ? checks?.[commit] : undefined;
  if (!read || 'error' in read) return { state: 'unreadable', names: [read?.error ?? 'not read yet'] };
  for (const state of ['failed', 'pending', 'passed'] as const) {
    const names = read.checks.flatMap((check) => (check.state === state ? check.name : []));
    if (names.length > 0) return { state, names };
  }
  return { state: 'none', names: [] };
}

export const checksOfPull = ({ board }: Loop, number: number) => checksOn(board, pullNumbered(board, number)?.head);

const WORDS = {
  passed: 'passed',
  failed: 'failed',
  pending: 'are still running',
  none: 'do not exist',
  unreadable: 'cannot be read',
};

/** The end of a sentence that starts "The checks". */
export const describeChecks = ({ state, names }: ChecksSummary): string =>
  names.length > 0 ? `${WORDS[state]} (${listSome(names)})` : WORDS[state];
