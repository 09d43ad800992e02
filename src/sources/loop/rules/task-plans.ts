/** Moving one issue or pull request. Its starting state has been checked against `moves.ts`. */
import { isRefusal, refuse } from '../../../model/plan.ts';
import type { TeamKey } from '../config.ts';
import type { Item } from '../forge/forge.ts';
import { wouldSuspend } from './authority/permissions.ts';
import { formatNumbers, hasLabel, isOpen, type Loop } from './board.ts';
import { checkRoom } from './claims.ts';
import { type Draft, draftLines, ENTERED_BY_OWNER, formatStatus, OWNER_AS_TEAM } from './comments.ts';
import { otherTeam, routeOf, stateLabels, teamLabel, teamOf } from './states.ts';
import { comment, type ForgePlan, label, unlabel, type Write } from './writes.ts';

const TEAM_LABELS = ['a', 'b', 'any'].map(teamLabel);
const WAITING = ['blocked', 'needs-owner', 'ready-for-owner'];

export const contextOf = ({ isPull, number }: Item): string => `${isPull ? 'PR' : 'Issue'} #${number}`;

/** The words of a decision. A leading `Owner:` of the owner's own is not doubled. */
export const asOwner = (text: string): string => `Owner: ${text.trim().replace(/^Owner:\s*/, '')}`;

/** `team` is `null` for the owner, who may move anything. */
function checkOwnWork(loop: Loop, item: Item, team: TeamKey | null) {
  const holder = teamOf(loop, item);
  const isAnothers = team && holder && holder !== team && !item.isPull;
  return isAnothers ? refuse(`#${item.number} belongs to ${loop.config.teams[holder]}.`) : null;
}

const reroute = (item: Item, route: string) => [
  ...label(item, teamLabel(route)),
  ...unlabel(item, ...TEAM_LABELS.filter((name) => name !== teamLabel(route))),
];

/** `in-progress` goes last: from that moment another claim can arrive, and must find the rest in order. */
const release = ({ config }: Loop, item: Item) => [
  ...(item.isPull ? [] : label(item, config.labels.ready)),
  ...unlabel(item, config.labels.backlog, ...WAITING, 'in-progress'),
];

export function promote({ config }: Loop, item: Item, route: TeamKey | 'any' | null): ForgePlan {
  const who =
    route === 'any'
      ? 'either team'
      : (route ? [route] : routeOf(config, item)).map((key) => config.teams[key]).join(' or ');
  return {
    summary: `Promoted #${item.number}: it is ready for ${who}`,
    writes: [
      ...(route ? reroute(item, route) : []),
      ...label(item, config.labels.ready),
      ...unlabel(item, config.labels.backlog),
    ],
  };
}

export function complete(loop: Loop, item: Item, team: TeamKey | null): ForgePlan {
  const writes = [{ op: 'close', number: item.number } as const, ...unlabel(item, ...stateLabels(loop.config))];
  return checkOwnWork(loop, item, team) ?? { summary: `Closed #${item.number}`, writes };
}

export function fail(loop: Loop, item: Item, team: TeamKey | null, reason: string): ForgePlan {
  const lines = draftLines({ status: 'blocked', text: reason.replace(/\s+/g, ' ') });
  if (isRefusal(lines)) return lines;
  const speaker = team ?? teamOf(loop, item);
  const body = formatStatus({
    status: 'blocked',
    team: speaker ? loop.config.teams[speaker] : OWNER_AS_TEAM,
    context: contextOf(item),
    lines: speaker && !team ? [...lines, ENTERED_BY_OWNER] : lines,
  });
  const writes = [comment(item, body), ...label(item, 'blocked'), ...unlabel(item, 'needs-owner', 'ready-for-owner')];
  return checkOwnWork(loop, item, team) ?? { summary: `Marked #${item.number} blocked`, writes };
}

export function retry(loop: Loop, item: Item, note: string | undefined): ForgePlan {
  const claimed = hasLabel(item, 'team:any') ? unlabel(item, 'team:a', 'team:b') : [];
  return {
    summary: `#${item.number} is ${item.isPull ? 'open for review' : 'ready'} again`,
    writes: [comment(item, asOwner(`try again.${note ? ` ${note}` : ''}`)), ...claimed, ...release(loop, item)],
  };
}

export function swap(loop: Loop, item: Item, team: TeamKey, note: string | undefined): ForgePlan {
  const name = loop.config.teams[team];
  const holder = teamOf(loop, item);
  const isTheirs = holder ? holder === team : !item.isPull && !routeOf(loop.config, item).includes(otherTeam(team));
  if (isTheirs) return refuse(`#${item.number} already belongs to ${name}.`);
  const isClaimed = !item.isPull && ['in-progress', 'blocked', 'needs-owner'].some((state) => hasLabel(item, state));
  return {
    summary: `Routed #${item.number} to ${name}${isClaimed ? '; it is ready again' : ''}`,
    writes: [
      ...(note ? [comment(item, asOwner(`handed to ${name}. ${note}`))] : []),
      ...reroute(item, team),
      ...(isClaimed ? release(loop, item) : []),
    ],
  };
}

export function skip({ config }: Loop, item: Item, note: string | undefined): ForgePlan {
  return {
    summary: `Moved #${item.number} to the backlog`,
    writes: [
      ...(note ? [comment(item, asOwner(`moved to the backlog. ${note}`))] : []),
      ...label(item, config.labels.backlog),
      ...unlabel(item, config.labels.ready, ...WAITING, 'in-progress'),
    ],
  };
}

export function unblock(loop: Loop, item: Item, team: TeamKey | null): ForgePlan {
  const noRoom = team && hasLabel(item, 'in-progress') ? checkRoom(loop, team) : null;
  return (
    checkOwnWork(loop, item, team) ??
    noRoom ?? { summary: `Unblocked #${item.number}`, writes: unlabel(item, 'blocked') }
  );
}

export function decide(item: Item, text: string): ForgePlan {
  return {
    summary: `Decided #${item.number}`,
    writes: [comment(item, asOwner(text)), ...unlabel(item, 'needs-owner')],
  };
}

/** For the owner, who may not have meant these comments as a "no". */
export function suspensionsBy(loop: Loop, writes: readonly Write[]): string[] {
  const ended = writes.flatMap((write) => (write.op === 'comment' ? wouldSuspend(loop, write.number, write.body) : []));
  const notes = ended.map((given) => {
    const team = given.kind === 'grant' ? given.team : null;
    const what = team ? `${loop.config.teams[team]}'s grant` : 'your earlier decision';
    return `This suspends ${what} for ${formatNumbers(given.pulls)}. To allow it again: swarmtop loop confirm ${given.pulls[0]}`;
  });
  return [...new Set(notes)];
}

export function teamComment(loop: Loop, item: Item, team: TeamKey, draft: Draft): ForgePlan {
  const { config } = loop;
  const { status } = draft;
  const lines = draftLines(draft);
  if (isRefusal(lines)) return lines;
  const waits = status === 'blocked' || status === 'needs-owner';
  if (waits && !isOpen(item)) return refuse(`#${item.number} is closed.`);
  const isAnothers = status === 'blocked' && checkOwnWork(loop, item, team);
  if (isAnothers) return isAnothers;
  const body = formatStatus({ status, team: config.teams[team], context: contextOf(item), lines });
  // A question does not undo a review: once it is answered, the pull request is the owner's again.
  const handedBack = item.isPull && status === 'needs-owner' ? [] : unlabel(item, 'ready-for-owner');
  // The comment first, so that the owner never sees the label without its question.
  const labels = waits ? [...label(item, status), ...handedBack] : [];
  return {
    summary: `Posted ${status} on #${item.number} for ${config.teams[team]}`,
    writes: [comment(item, body), ...labels],
  };
}
