/** What an item's labels mean. */
import { type Config, TEAM_KEYS, type TeamKey, teamNamed } from '../config.ts';
import type { Item, Label } from '../forge/forge.ts';
import { closedBy, commentsOn, hasLabel, isOpen, isOwnerLogin, itemNumbered, type Loop } from './board.ts';
import { ENTERED_BY_OWNER, OWNER_AS_TEAM, reportsIn } from './comments.ts';

export type State =
  | 'unlabelled'
  | 'backlog'
  | 'ready'
  | 'in-progress'
  | 'blocked'
  | 'needs-owner'
  | 'draft'
  | 'in-review'
  | 'ready-for-owner'
  | 'train-running'
  | 'closed'
  | 'merged'
  | 'deployed';

/** An item can have several state labels, as a claim leaves `ready` on. The furthest along counts. */
export function stateOf({ labels }: Config, item: Item): State {
  if (!isOpen(item) && hasLabel(item, 'deployed')) return 'deployed';
  if (!isOpen(item)) return item.mergedAt ? 'merged' : 'closed';
  if (item.isPull && hasLabel(item, labels.train)) return 'train-running';
  const waiting = (['needs-owner', 'blocked', 'ready-for-owner'] as const).find((label) => hasLabel(item, label));
  if (waiting) return waiting;
  if (item.isPull) return item.isDraft ? 'draft' : 'in-review';
  if (hasLabel(item, 'in-progress')) return 'in-progress';
  if (hasLabel(item, labels.ready)) return 'ready';
  return hasLabel(item, labels.backlog) ? 'backlog' : 'unlabelled';
}

export const stateLabels = ({ labels }: Config): string[] => [
  labels.backlog,
  labels.ready,
  'in-progress',
  'blocked',
  'needs-owner',
  'ready-for-owner',
  labels.train,
];

/** The closed items whose labels still say that work on them goes on or waits. */
export function closedWithStateLabels({ config, board }: Loop): Item[] {
  const busy = ['in-progress', 'blocked', 'needs-owner', 'ready-for-owner'];
  // A train that is merging takes these labels off by itself when it ends.
  if (board.items.some((item) => isOpen(item) && hasLabel(item, config.labels.train))) return [];
  return board.items.filter((item) => !isOpen(item) && busy.some((label) => hasLabel(item, label)));
}

export const teamLabel = (team: string): string => `team:${team}`;
export const otherTeam = (team: TeamKey): TeamKey => (team === 'a' ? 'b' : 'a');
const labelledTeams = (item: Item) => TEAM_KEYS.filter((team) => hasLabel(item, teamLabel(team)));

/** The teams that may claim it. */
export function routeOf(config: Config, item: Item): readonly TeamKey[] {
  if (hasLabel(item, 'team:any')) return TEAM_KEYS;
  const teams = labelledTeams(item);
  return teams.length > 0 ? teams : [config.defaultTeam];
}

/** The team whose work it is, if that can be told. */
export function teamOf(loop: Loop, item: Item): TeamKey | undefined {
  const { config, board } = loop;
  const [only, second] = labelledTeams(item);
  if (only && !second) return only;
  if (!item.isPull) {
    if (!second && !hasLabel(item, 'in-progress')) return undefined;
    // Two labels are what a race between the original scripts leaves behind.
    const [claim] = reportsIn(commentsOn(board, item.number), 'claimed');
    return claim && teamNamed(config.teams, claim.team);
  }
  const posted = reportsIn(board.comments.filter(({ author }) => author === item.author));
  const [byLogin, another] = new Set(posted.flatMap(({ team }) => teamNamed(config.teams, team) ?? []));
  if (byLogin && !another) return byLogin;
  const issue = closedBy(item)
    .map((number) => itemNumbered(board, number))
    .find((linked) => linked && !linked.isPull);
  return issue && teamOf(loop, issue);
}

/** Work that is blocked or waits for the owner does not count against the limit. */
export const workInProgress = (loop: Loop, team: TeamKey): Item[] =>
  loop.board.items.filter((item) => stateOf(loop.config, item) === 'in-progress' && teamOf(loop, item) === team);

export const SEVERITIES = ['critical', 'high', 'medium', 'low'] as const;
export const severityOf = (item: Item) => SEVERITIES.find((level) => hasLabel(item, `severity:${level}`));

/** The loop's labels that are not among `existing`. */
export function missingLabels({ labels, teams }: Config, existing: string[]): Label[] {
  const rows: [string, string, string][] = [
    [labels.backlog, 'c5ccd3', 'Not to be claimed until the owner promotes it'],
    [labels.ready, '2da44e', 'May be claimed; authorises no merge or deploy'],
    ['in-progress', 'e3b341', 'A team has claimed it'],
    ['blocked', 'cf222e', 'Cannot go on until something else happens'],
    ['needs-owner', 'e16f24', 'A team has asked the owner to decide'],
    ['ready-for-owner', '1a7f37', 'Reviewed, and waits for a train or a merge'],
    [labels.train, 'ffc8a8', 'In the running train; nothing else merges'],
    [labels.freeze, 'a40e26', 'No merge or deploy while an open item has this'],
    ['paused', '82071e', 'Only what is on the restart list goes on'],
    ['deployed', '1b7c83', 'Part of a reported release'],
    ['team:a', '0969da', `For ${teams.a}`],
    ['team:b', '8250df', `For ${teams.b}`],
    ['team:any', '6e7781', 'For whichever team claims it first'],
    ['severity:low', 'd0d7de', 'Can wait for the backlog batch'],
    ['severity:medium', 'fae17d', 'Ordinary priority'],
    ['severity:high', 'fb8f44', 'Should come first'],
    ['severity:critical', 'a40e26', 'Needs the owner now'],
  ];
  return rows
    .filter(([name]) => !hasLabel({ labels: existing }, name))
    .map(([name, color, description]) => ({ name, color, description: description.slice(0, 100) }));
}

/** The owners' logins that a team has also posted from. */
export function sharedLogins(loop: Loop): string[] {
  const byTeams = reportsIn(loop.board.comments).filter(
    ({ team, lines }) => team !== OWNER_AS_TEAM && lines.at(-1) !== ENTERED_BY_OWNER,
  );
  return [...new Set(byTeams.map(({ author }) => author))].filter((login) => isOwnerLogin(loop, login));
}
