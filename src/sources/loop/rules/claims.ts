import { type Refusal, refuse } from '../../../model/plan.ts';
import { sameName } from '../../../model/text.ts';
import { type Config, type TeamKey, teamNamed } from '../config.ts';
import type { Comment, Item, TimelineEvent } from '../forge/forge.ts';
import { commentsOn, formatNumbers, type Loop } from './board.ts';
import { parseStatus, reportsIn } from './comments.ts';
import { routeOf, stateOf, teamOf, workInProgress } from './states.ts';
import { checkPause } from './stops.ts';

export function checkRoom(loop: Loop, team: TeamKey): Refusal | null {
  const { teams, wipLimit } = loop.config;
  const work = workInProgress(loop, team);
  if (work.length < wipLimit) return null;
  return refuse(
    `${teams[team]} is at its WIP limit of ${wipLimit} (${formatNumbers(work)}). Finish or block one first.`,
  );
}

export function checkClaim(loop: Loop, item: Item, team: TeamKey): Refusal | null {
  const { config } = loop;
  const it = `#${item.number}`;
  const state = stateOf(config, item);
  if (item.isPull) return refuse(`${it} is a pull request; only issues are claimed.`);
  if (state === 'in-progress') {
    const holder = teamOf(loop, item);
    return refuse(`${it} is already claimed${holder ? ` by ${config.teams[holder]}` : ''}.`);
  }
  if (state !== 'ready') return refuse(`${it} is ${state}, not ready.`);
  const route = routeOf(config, item);
  if (!route.includes(team))
    return refuse(`${it} is routed to ${route.map((key) => config.teams[key]).join(' and ')}.`);
  return checkPause(loop, [item.number]) ?? checkRoom(loop, team);
}

export interface Claim {
  id: number;
  team: TeamKey;
  /** Its team was one that the issue was routed to. */
  isValid: boolean;
}

/** The claims since the issue was last free, earliest first. The first valid one has won. */
export function claimsIn(config: Config, timeline: readonly TimelineEvent[], route: readonly TeamKey[]): Claim[] {
  const freed = timeline.findLastIndex(
    (event) => event.kind === 'reopened' || (event.kind === 'unlabeled' && sameName(event.label, 'in-progress')),
  );
  return timeline.slice(freed + 1).flatMap((event) => {
    const status = event.kind === 'comment' ? parseStatus(event.body) : null;
    const team = status?.status === 'claimed' ? teamNamed(config.teams, status.team) : undefined;
    return team && event.kind === 'comment' ? [{ id: event.id, team, isValid: route.includes(team) }] : [];
  });
}

/**
 * Several claims of one team can pass the first check at once. The forge orders their comments, so each counts the work
 * that was there `before` it started and the claims that were posted ahead of its own.
 */
export function checkRoomAfterClaim(before: Loop, after: Loop, team: TeamKey, own: Comment): Refusal | null {
  const { teams, wipLimit } = after.config;
  const earlier = workInProgress(before, team).map(({ number }) => number);
  const known = new Set(before.board.comments.map(({ id }) => id));
  const isAhead = ({ number }: Item) =>
    earlier.includes(number) ||
    reportsIn(commentsOn(after.board, number), 'claimed').some(({ id }) => id < own.id && !known.has(id));
  const ahead = workInProgress(after, team).filter((item) => item.number !== own.item && isAhead(item));
  if (ahead.length < wipLimit) return null;
  return refuse(
    `${teams[team]} reached its WIP limit of ${wipLimit} (${formatNumbers(ahead)}) during this claim, so #${own.item} is free again. Do not work on it.`,
  );
}
