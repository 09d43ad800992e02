/** Which states each action on one item starts from, and the changes of label that several of those actions make. */

import { refuse } from '../../../model/plan.ts';
import type { TeamKey } from '../config.ts';
import type { Item } from '../forge/forge.ts';
import type { Loop } from './board.ts';
import type { State } from './states.ts';
import { teamLabel, teamOf } from './states.ts';
import { label, unlabel } from './writes.ts';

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
  answered: { issue: ['needs-owner'], pull: ['needs-owner'] },
  review: { issue: [], pull: ['in-review', 'ready-for-owner', 'blocked', 'needs-owner'] },
  decide: { issue: OPEN_ISSUE, pull: [...OPEN_PULL, 'train-running'] },
} satisfies Record<string, Record<'issue' | 'pull', readonly State[]>>;

export type StateMove = keyof typeof STARTS;

/** Why the move does not apply, or `null`. */
export function whyMoveIsRefused(
  move: StateMove,
  number: number | string,
  isPull: boolean,
  state: string,
): string | null {
  const starts: readonly string[] = STARTS[move][isPull ? 'pull' : 'issue'];
  if (starts.includes(state)) return null;
  if (starts.length === 0) {
    return `#${number} is ${isPull ? 'a pull request' : 'an issue'}; ${move} is for ${isPull ? 'issues' : 'pull requests'}.`;
  }
  if (move === 'claim' && state === 'in-progress') return `#${number} is already claimed.`;
  return `#${number} is ${state}; ${move} is for what is ${starts.length > 4 ? 'open and in no train' : starts.join(' or ')}.`;
}

const TEAM_LABELS = ['a', 'b', 'any'].map(teamLabel);
export const WAITING_STATES = ['blocked', 'needs-owner', 'ready-for-owner'];

/** `team` is `null` for the owner, who may move anything. */
export function checkOwnWork(loop: Loop, item: Item, team: TeamKey | null) {
  const holder = teamOf(loop, item);
  const isAnothers = team && holder && holder !== team && !item.isPull;
  return isAnothers ? refuse(`#${item.number} belongs to ${loop.config.teams[holder]}.`) : null;
}

export const reroute = (item: Item, route: string) => [
  ...label(item, teamLabel(route)),
  ...unlabel(item, ...TEAM_LABELS.filter((name) => name !== teamLabel(route))),
];

/** `in-progress` goes last: from that moment another claim can arrive, and must find the rest in order. */
export const makeReady = ({ config }: Loop, item: Item) => [
  ...(item.isPull ? [] : label(item, config.labels.ready)),
  ...unlabel(item, config.labels.backlog, ...WAITING_STATES, 'in-progress'),
];
