import { isRefusal } from '../../../model/plan.ts';
import { type TeamKey, teamNamed } from '../config/config.ts';
import type { Item } from '../forge/forge.ts';
import { authorise, releaseDecision, type Wish } from './authority.ts';
import { has, hashes, itemNumbered, type Loop } from './board.ts';
import { checkClaim } from './claims.ts';
import { lastRelease } from './releases.ts';
import { awaitsChanges, reviewGap } from './reviews.ts';
import { SEVERITIES, type State, severityOf, stateOf, teamOf, workInProgress } from './states.ts';
import { checkHold, checkPause, checkStops, heldByTrain, pauseOf } from './stops.ts';
import { pullsOf, reportOn, standingReports } from './train-reports.ts';

export interface Suggestion {
  kind:
    | 'clear'
    | 'merge'
    | 'gate'
    | 'deploy'
    | 'ask'
    | 'fix'
    | 'continue'
    | 'claim'
    | 'review'
    | 'train'
    | 'backlog'
    | 'wait';
  items: number[];
  text: string;
  command: string | null;
}

/** What only the team's own clone knows. */
export interface Clone {
  /** Those that passed and can still merge. */
  trains: Wish['trains'];
  /** The pull requests that a killed run labelled. */
  abandoned: number[];
  /** The protected branch's, when it is not deployed. */
  tip?: { commit: string; direct: string[]; isCertified: boolean };
}

const numbersOf = (items: readonly Item[]) => items.map(({ number }) => number);
const trainCommand = (pulls: readonly number[], team: TeamKey) =>
  `swarmtop loop train ${pulls.join(' ')} --team ${team}`;

const inState = (loop: Loop, state: State) =>
  loop.board.items.filter((item) => stateOf(loop.config, item) === state && !checkPause(loop, [item.number]));

const isAllowed = (loop: Loop, wish: Wish) => !isRefusal(authorise(loop, wish));

/** What holds up both teams, and what a grant allows only for a time. */
function releaseSteps(loop: Loop, team: TeamKey, { trains, abandoned }: Clone): Suggestion[] {
  const { board } = loop;
  const canMerge = (pulls: number[]) =>
    !checkStops(loop, pulls) && !checkHold(loop, abandoned) && isAllowed(loop, { step: 'merge', team, pulls, trains });
  const isFit = (pull: number) => {
    const item = itemNumbered(board, pull);
    return item && !has(item, 'blocked') && !has(item, 'needs-owner') && !reviewGap(loop, item);
  };
  const merges = trains.flatMap(({ name, pulls: all }): Suggestion | [] => {
    const items = all.filter((pull) => itemNumbered(board, pull)?.closedAt === null);
    const command = `swarmtop loop merge ${name} --team ${team} --yes`;
    const text = `Merge ${name} (${hashes(items)}), which the owner has allowed`;
    return items.every(isFit) && canMerge(items) ? { kind: 'merge', items, text, command } : [];
  });
  const steps = merges.slice(0, 1);

  const dead = numbersOf(heldByTrain(loop)).filter((pull) => abandoned.includes(pull));
  if (dead.length > 0 && steps.length === 0) {
    const text = `Clear the hold of this clone's killed train on ${hashes(dead)}, by building it again`;
    steps.push({ kind: 'clear', items: dead, text, command: trainCommand(dead, team) });
  }
  return steps;
}

/** The merged pull requests that a deploy would bring; `null` when there is nothing to deploy, or no way to. */
export function undeployed({ config, board }: Loop): number[] | null {
  const last = lastRelease(board.comments, config.branch);
  if (!config.deployCommand || !board.tip || (last && board.tip.startsWith(last.commit))) return null;
  const since = last?.report.createdAt ?? '';
  return numbersOf(board.items.filter((item) => item.mergedAt && item.mergedAt >= since && !has(item, 'deployed')));
}

/** A deploy that the owner has allowed, or what still stands in its way. */
function deployStep(loop: Loop, team: TeamKey, { trains, abandoned, tip }: Clone): Suggestion | undefined {
  const items = undeployed(loop);
  if (!items || !tip || checkStops(loop, items) || checkHold(loop, abandoned)) return undefined;
  const wish: Wish = { step: 'deploy', team, pulls: items, trains, commit: tip.commit, direct: tip.direct };
  const release = `${loop.config.branch} @ ${tip.commit.slice(0, 7)}`;
  const verdict = authorise(loop, wish);
  if (isRefusal(verdict)) {
    const isOnlyDirect = isAllowed(loop, { ...wish, direct: [] });
    return isOnlyDirect ? { kind: 'ask', items, text: verdict.refusal, command: null } : undefined;
  }
  if (!tip.isCertified && !releaseDecision(loop, wish, true)) {
    const text = `Check out ${release} and run the gate on it: its deploy is allowed, but this clone has no certificate`;
    return { kind: 'gate', items, text, command: 'swarmtop loop gate' };
  }
  const text = `Deploy ${hashes(items) || release}, which the owner has allowed`;
  return { kind: 'deploy', items, text, command: `swarmtop loop deploy --team ${team} --yes` };
}

/** Never a train whose result is known already. */
function trainSteps(loop: Loop, team: TeamKey, reviewed: readonly Item[], { trains }: Clone) {
  const reports = standingReports(loop);
  const fixes: Suggestion[] = [];
  const [fresh, suspects]: [number[], number[]] = [[], []];
  for (const item of reviewed.filter(({ number }) => !trains.some(({ pulls }) => pulls.includes(number)))) {
    const { number } = item;
    const report = reportOn(reports, number);
    if (!report) fresh.push(number);
    else if (report.result === 'passed') {
      // It can merge only from the clone that built it.
      const isOurs = teamNamed(loop.config.teams, report.team) === team;
      if (isOurs || isAllowed(loop, { step: 'merge', team, pulls: [number], trains: [] })) fresh.push(number);
    } else if (pullsOf(report).length > 1) suspects.push(number);
    else if ((teamOf(loop, item) ?? team) === team) {
      const text = `Fix #${number}, which stopped ${report.name}: ${report.cause ?? item.title}`;
      fixes.push({ kind: 'fix', items: [number], text, command: null });
    }
  }
  const train = (items: number[], text: string): Suggestion[] =>
    items.length > 0 && heldByTrain(loop).length === 0
      ? [{ kind: 'train', items, text, command: trainCommand(items, team) }]
      : [];
  const builds = [
    ...train(fresh, `Prepare a train of ${hashes(fresh)}`),
    ...train(suspects.slice(0, 1), `Gate #${suspects[0]} alone: it was in a longer train that failed`),
  ];
  return { fixes, builds };
}

/** Best first: merges and deploys, its own work, a claim, then reviews, train preparation and the backlog batch. */
export function suggestionsFor(loop: Loop, team: TeamKey, clone: Clone): Suggestion[] {
  const urgency = (item: Item) => SEVERITIES.indexOf(severityOf(item) ?? 'medium');
  const one = (kind: Suggestion['kind'], verb: string, { number, title }: Item, command: string | null) => ({
    kind,
    items: [number],
    text: `${verb} #${number}: ${title}`,
    command: command && `swarmtop loop ${kind} ${number} --team ${team}${command.trimEnd()}`,
  });
  const own = workInProgress(loop, team).filter(({ number }) => !checkPause(loop, [number]));
  const claimable = inState(loop, 'ready')
    .filter((item) => !checkClaim(loop, item, team))
    .sort((a, b) => urgency(a) - urgency(b));
  const handedOver = inState(loop, 'ready-for-owner').filter((item) => item.isPull);
  const outdated = handedOver.filter((item) => reviewGap(loop, item));
  const reviewed = handedOver.filter((item) => !outdated.includes(item));
  const unapproved = [...outdated, ...inState(loop, 'in-review')];
  const sentBack = unapproved.filter((item) => awaitsChanges(loop, item));
  const toReview = unapproved.filter((item) => teamOf(loop, item) !== team && !sentBack.includes(item));
  const toFix = sentBack.filter((item) => (teamOf(loop, item) ?? team) === team);
  const deploy = deployStep(loop, team, clone);
  const { fixes, builds } = trainSteps(loop, team, reviewed, clone);
  const backlog = numbersOf(inState(loop, 'backlog'));
  const batch = `Batch the backlog for the owner to promote: ${hashes(backlog)}`;

  const suggestions: Suggestion[] = [
    ...releaseSteps(loop, team, clone),
    ...(deploy && deploy.kind !== 'ask' ? [deploy] : []),
    ...fixes,
    ...toFix.map((item) => one('fix', 'Make the changes that its review asks of', item, null)),
    ...own.map((item) => one('continue', 'Finish', item, null)),
    ...claimable.slice(0, 5).map((item) => one('claim', 'Claim', item, ' --plan "..."')),
    ...toReview.map((item) => one('review', outdated.includes(item) ? 'Review the new head of' : 'Review', item, ' ')),
    ...builds,
    ...(deploy?.kind === 'ask' ? [deploy] : []),
    ...(backlog.length > 0 ? [{ kind: 'backlog' as const, items: backlog, text: batch, command: null }] : []),
  ];
  const text = pauseOf(loop) ? 'Wait: the loop is paused' : 'Nothing waits for this team';
  return suggestions.length > 0 ? suggestions : [{ kind: 'wait', items: [], text, command: null }];
}
