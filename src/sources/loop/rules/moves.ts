/** Which states each action starts from. Offers ask this of the snapshot, and commands of the forge. */
import type { State } from './states.ts';

const UNFINISHED_ISSUE = ['ready', 'in-progress', 'blocked', 'needs-owner'] as const;
const OPEN_ISSUE = [...UNFINISHED_ISSUE, 'unlabelled', 'backlog', 'ready-for-owner'] as const;
const OPEN_PULL = ['draft', 'in-review', 'ready-for-owner', 'blocked', 'needs-owner'] as const;

const STARTS = {
  claim: { issue: ['ready'], pull: [] },
  promote: { issue: ['backlog', 'unlabelled'], pull: [] },
  complete: { issue: OPEN_ISSUE, pull: [] },
  fail: {
    issue: ['ready', 'in-progress', 'needs-owner'],
    pull: ['draft', 'in-review', 'ready-for-owner', 'needs-owner'],
  },
  retry: { issue: ['blocked', 'needs-owner'], pull: ['blocked', 'needs-owner'] },
  swap: { issue: OPEN_ISSUE, pull: OPEN_PULL },
  skip: { issue: [...UNFINISHED_ISSUE, 'unlabelled', 'ready-for-owner'], pull: [] },
  unblock: { issue: ['blocked'], pull: ['blocked'] },
  review: { issue: [], pull: ['in-review', 'ready-for-owner', 'blocked', 'needs-owner'] },
  decide: { issue: OPEN_ISSUE, pull: [...OPEN_PULL, 'train-running'] },
} satisfies Record<string, Record<'issue' | 'pull', readonly State[]>>;

export type Move = keyof typeof STARTS;

/** Why the move does not apply, or `null`. */
export function obstacleTo(move: Move, number: number | string, isPull: boolean, state: string): string | null {
  const starts: readonly string[] = STARTS[move][isPull ? 'pull' : 'issue'];
  if (starts.includes(state)) return null;
  if (starts.length === 0) {
    return `#${number} is ${isPull ? 'a pull request' : 'an issue'}; ${move} is for ${isPull ? 'issues' : 'pull requests'}.`;
  }
  if (move === 'claim' && state === 'in-progress') return `#${number} is already claimed.`;
  return `#${number} is ${state}; ${move} is for what is ${starts.length > 4 ? 'open and in no train' : starts.join(' or ')}.`;
}
