import { type TeamKey, teamNamed } from '../config.ts';
import { type Item, isBefore } from '../forge/forge.ts';
import { clarificationsOf } from './authority/clarifications.ts';
import { answerTo, type OwnerStatement, ownerStatements } from './authority/statements.ts';
import { type DenialCause, judgeRelease, quote, type ReleaseRequest } from './authority/verdict.ts';
import {
  commentsOn,
  formatNumbers,
  hasLabel,
  isOpen,
  itemNumbered,
  type Loop,
  numbersOf,
  pullIssueLinks,
  pullNumbered,
} from './board.ts';
import { checksOfPull, describeChecks } from './checks.ts';
import { checkClaim } from './claims.ts';
import { ENTERED_BY_OWNER, fieldOf, lastReport, reportsIn } from './comments.ts';
import { undeployedPulls } from './releases.ts';
import { describeRequestedChanges, ownerChangeRequest, reviewGap, unreadableReview } from './reviews.ts';
import { routeOf, SEVERITIES, type State, severityOf, stateOf, teamOf, workInProgress } from './states.ts';
import { checkHold, checkPause, checkStops, itemsInTrain, pauseOf } from './stops.ts';
import { blockedMergeOf, currentReports, pullsOf, reportOn } from './train-reports.ts';
import { unreadableItems } from './unreadable.ts';

interface Suggestion {
  kind:
    | 'clear'
    | 'merge'
    | 'gate'
    | 'deploy'
    | 'ask'
    | 'decision'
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
export interface CloneFacts {
  /** The trains that passed and can still merge. */
  trains: NonNullable<ReleaseRequest['trains']>;
  /** The pull requests that a killed run labelled. */
  abandoned: number[];
  /** The protected branch's newest commit, when it is not deployed. */
  tip?: { commit: string; direct: string[]; isCertified: boolean };
}

const trainCommand = (pulls: readonly number[], team: TeamKey) =>
  `swarmtop loop train ${pulls.join(' ')} --team ${team}`;

const canGoOn = (loop: Loop, { number }: Item) =>
  !checkPause(loop, [number]) && !unreadableItems(loop.board).has(number);

const inState = (loop: Loop, state: State) =>
  loop.board.items.filter((item) => stateOf(loop.config, item) === state && canGoOn(loop, item));

const isAllowed = (loop: Loop, request: ReleaseRequest) => judgeRelease(loop, request).allowed;

/** An allowed merge, or the hold of a killed train. These come first: a grant expires, and a hold stops both teams. */
function releaseSteps(loop: Loop, team: TeamKey, { trains, abandoned }: CloneFacts): Suggestion[] {
  const { board } = loop;
  const canMerge = (pulls: number[]) =>
    !checkHold(loop, abandoned) && isAllowed(loop, { step: 'merge', team, pulls, trains });
  const isFit = (pull: number) => {
    const item = itemNumbered(board, pull);
    return item && !hasLabel(item, 'blocked') && !hasLabel(item, 'needs-owner') && !reviewGap(loop, item);
  };
  const merges = trains.flatMap(({ name, pulls: all }): Suggestion | [] => {
    const items = all.filter((pull) => itemNumbered(board, pull)?.closedAt === null);
    const command = `swarmtop loop merge ${name} --team ${team} --yes`;
    const blocked = blockedMergeOf(loop, name);
    const note = blocked ? `. Its last try was stopped: ${blocked}` : '';
    const text = `Merge ${name} (${formatNumbers(items)}), which the owner has allowed${note}`;
    return items.every(isFit) && canMerge(items) ? { kind: 'merge', items, text, command } : [];
  });
  const steps = merges.slice(0, 1);

  const dead = numbersOf(itemsInTrain(loop)).filter((pull) => abandoned.includes(pull));
  if (dead.length > 0 && steps.length === 0) {
    const text = `Clear the hold of this clone's killed train on ${formatNumbers(dead)}, by building it again`;
    steps.push({ kind: 'clear', items: dead, text, command: trainCommand(dead, team) });
  }
  return steps;
}

/** A deploy that the owner has allowed, or what still stands in its way. */
function deployStep(loop: Loop, team: TeamKey, { trains, abandoned, tip }: CloneFacts): Suggestion | undefined {
  const items = undeployedPulls(loop);
  if (!items || !tip || checkStops(loop, items) || checkHold(loop, abandoned)) return undefined;
  const request: ReleaseRequest = {
    step: 'deploy',
    team,
    pulls: items,
    trains,
    commit: tip.commit,
    direct: tip.direct,
  };
  const release = `${loop.config.branch} @ ${tip.commit.slice(0, 7)}`;
  const verdict = judgeRelease(loop, request);
  if (!verdict.allowed) {
    const isOnlyDirect = isAllowed(loop, { ...request, direct: [] });
    return isOnlyDirect || verdict.cause === 'checks'
      ? { kind: 'ask', items, text: verdict.reason, command: null }
      : undefined;
  }
  if (!tip.isCertified && !isAllowed(loop, { ...request, needsException: true })) {
    const text = `Check out ${release} and run the gate on it: its deploy is allowed, but this clone has no certificate`;
    return { kind: 'gate', items, text, command: 'swarmtop loop gate' };
  }
  const text = `Deploy ${formatNumbers(items) || release}, which the owner has allowed`;
  return { kind: 'deploy', items, text, command: `swarmtop loop deploy --team ${team} --yes` };
}

/** The trains to build, leaving out any whose result is known, and the pull requests that stopped one. */
function trainSteps(loop: Loop, team: TeamKey, reviewed: readonly Item[], { trains }: CloneFacts) {
  const reports = currentReports(loop);
  const fixes: Suggestion[] = [];
  const [fresh, suspects]: [number[], number[]] = [[], []];
  for (const item of reviewed.filter(({ number }) => !trains.some(({ pulls }) => pulls.includes(number)))) {
    const { number } = item;
    const report = reportOn(reports, number);
    if (!report) fresh.push(number);
    else if (report.result === 'passed') {
      // A team can merge it only from the clone that built it.
      const isOurs = teamNamed(loop.config.teams, report.team) === team;
      if (isOurs || isAllowed(loop, { step: 'merge', team, pulls: [number], trains: [] })) fresh.push(number);
    } else if (pullsOf(report).length > 1) suspects.push(number);
    else if ((teamOf(loop, item) ?? team) === team) {
      const text = `Fix #${number}, which stopped ${report.name}: ${report.cause ?? item.title}`;
      fixes.push({ kind: 'fix', items: [number], text, command: null });
    }
  }
  const train = (items: number[], text: string): Suggestion[] =>
    items.length > 0 && itemsInTrain(loop).length === 0
      ? [{ kind: 'train', items, text, command: trainCommand(items, team) }]
      : [];
  const builds = [
    ...train(fresh, `Prepare a train of ${formatNumbers(fresh)}`),
    ...train(suspects.slice(0, 1), `Gate #${suspects[0]} alone: it was in a longer train that failed`),
  ];
  return { fixes, builds };
}

/** The team's pull requests that name this issue. */
const pullsFor = (loop: Loop, team: TeamKey, { number }: Item): Item[] =>
  pullIssueLinks(loop.board)
    .flatMap(({ pull, issue }) => (issue === number && itemNumbered(loop.board, pull)) || [])
    .filter((pull) => (teamOf(loop, pull) ?? team) === team);

/** Whether the team has since posted on the item, or has opened or pushed to a pull request for it. */
function hasActedOn(loop: Loop, team: TeamKey, item: Item, statement: OwnerStatement): boolean {
  const hasPosted = reportsIn(commentsOn(loop.board, item.number)).some(
    (report) => report.id > statement.comment.id && teamNamed(loop.config.teams, report.team) === team,
  );
  const isNewer = ({ number, createdAt }: Item) => {
    const pushed = pullNumbered(loop.board, number)?.pushed;
    return createdAt > statement.at || (pushed && isBefore(statement, pushed));
  };
  return hasPosted || (item.isPull ? [item] : pullsFor(loop, team, item)).some(isNewer);
}

/** The owner's last decision or answer on an item. An approval of a pull request leaves nothing to do there. */
function decisionOn(loop: Loop, item: Item): OwnerStatement | undefined {
  const answer = hasLabel(item, 'needs-owner') ? undefined : answerTo(loop, item);
  const last = ownerStatements(loop).findLast(
    (each) => each === answer || (each.hasPrefix && each.comment.item === item.number && !each.comment.isDeleted),
  );
  return item.isPull && ['assent', 'order', 'grant'].includes(last?.meaning.kind ?? '') ? undefined : last;
}

function decisionSteps(loop: Loop, team: TeamKey): Suggestion[] {
  const spokenOn = new Set(ownerStatements(loop).map(({ comment }) => comment.item));
  const isOurs = (item: Item) => {
    const state = stateOf(loop.config, item);
    if (state === 'ready') return !checkClaim(loop, item, team);
    if (!isOpen(item) || state === 'unlabelled' || state === 'backlog') return false;
    const holder = teamOf(loop, item);
    return holder ? holder === team : item.isPull || routeOf(loop.config, item).includes(team);
  };
  const items = loop.board.items.filter((item) => spokenOn.has(item.number) && isOurs(item));
  return items.flatMap((item): Suggestion | [] => {
    const decision = decisionOn(loop, item);
    if (!decision || hasActedOn(loop, team, item, decision)) return [];
    const isReady = stateOf(loop.config, item) === 'ready';
    const ending = isReady ? '' : '. A push, or a status comment there, ends this step';
    const command = isReady ? `swarmtop loop claim ${item.number} --team ${team} --plan "..."` : null;
    return {
      kind: 'decision',
      items: [item.number],
      text: `Follow the owner's decision ${quote(decision, 600)}${ending}`,
      command,
    };
  });
}

/** The team's pull requests that a reviewer or the owner has sent back, or whose checks fail. */
function sentBackSteps(loop: Loop, team: TeamKey): Suggestion[] {
  const own = loop.board.items.filter((item) => item.isPull && isOpen(item) && (teamOf(loop, item) ?? team) === team);
  return own.flatMap((item): Suggestion | [] => {
    const { number, title } = item;
    if (checkPause(loop, [number])) return [];
    const step = (why: string, command: string | null): Suggestion => {
      return { kind: 'fix', items: [number], text: `Fix #${number} (${title}): ${why}`, command };
    };
    if (hasLabel(item, 'blocked')) {
      const report = lastReport(loop, item, 'blocked');
      const isOwnNote =
        teamNamed(loop.config.teams, report?.team ?? '') === team && !report?.body.includes(ENTERED_BY_OWNER);
      const why = `it was sent back. ${(report && fieldOf(report, 'Waiting on')) ?? 'Nobody has said why.'}`;
      return isOwnNote ? [] : step(why, `swarmtop loop unblock ${number} --team ${team}`);
    }
    const checks = checksOfPull(loop, number);
    const why =
      describeRequestedChanges(loop, item) ?? (checks.state === 'failed' && `its checks ${describeChecks(checks)}`);
    return why ? step(why, null) : [];
  });
}

const WORTH_TELLING: readonly DenialCause[] = ['head-moved', 'checks', 'changes-requested'];

/** Why something that the owner allowed, or seemed to allow, cannot go ahead. */
function waitingSteps(loop: Loop, team: TeamKey): Suggestion[] {
  const ask = (items: number[], text: string): Suggestion => ({ kind: 'ask', items, text, command: null });
  const unclear = clarificationsOf(loop).map(({ kind, pulls, statements }) => {
    const words = statements.map((statement) => quote(statement)).join(' and ');
    const what = formatNumbers(pulls) || 'the deploy';
    const state = {
      suspended: `The authority for ${what} is suspended, since the owner then wrote`,
      unclear: `Nothing allows ${what} with certainty, though the owner wrote`,
      unapplied: 'No label shows yet what the owner wrote',
    }[kind];
    return ask(pulls, `${state} ${words}. Wait: it is in the owner's inbox`);
  });
  const held = (loop.board.pulls ?? []).flatMap(({ number, state }) => {
    const item = itemNumbered(loop.board, number);
    if (state !== 'open' || !item || !isOpen(item) || describeRequestedChanges(loop, item)) return [];
    const verdict = judgeRelease(loop, { step: 'merge', team, pulls: [number] });
    return !verdict.allowed && WORTH_TELLING.includes(verdict.cause) ? ask([number], verdict.reason) : [];
  });
  const unreadable = [...unreadableItems(loop.board)].map(([number, why]) => ask([number], `${why} Leave it for now`));
  return [...unclear, ...held, ...unreadable];
}

/** Best first: merges and deploys, its own work, a claim, then reviews, train preparation and the backlog batch. */
export function suggestionsFor(loop: Loop, team: TeamKey, clone: CloneFacts): Suggestion[] {
  const urgency = (item: Item) => SEVERITIES.indexOf(severityOf(item) ?? 'medium');
  const one = (kind: Suggestion['kind'], verb: string, { number, title }: Item, command: string | null) => ({
    kind,
    items: [number],
    text: `${verb} #${number}: ${title}`,
    command: command && `swarmtop loop ${kind} ${number} --team ${team}${command.trimEnd()}`,
  });
  // Once its pull request is up for review, an issue's next step is that pull request's.
  const isHandedIn = (item: Item) => pullsFor(loop, team, item).some((pull) => isOpen(pull) && !pull.isDraft);
  const own = workInProgress(loop, team).filter((item) => canGoOn(loop, item) && !isHandedIn(item));
  const claimable = inState(loop, 'ready')
    .filter((item) => !checkClaim(loop, item, team))
    .sort((a, b) => urgency(a) - urgency(b));
  const handedOver = inState(loop, 'ready-for-owner').filter((item) => item.isPull);
  const outdated = handedOver.filter((item) => reviewGap(loop, item));
  const reviewed = handedOver.filter((item) => !outdated.includes(item));
  const unapproved = [...outdated, ...inState(loop, 'in-review')];
  const needsReview = (item: Item) => !describeRequestedChanges(loop, item) && !ownerChangeRequest(loop, item.number);
  const isOursToReview = (item: Item) => {
    const reviewer = teamNamed(loop.config.teams, unreadableReview(loop, item)?.team ?? '');
    return reviewer ? reviewer === team : teamOf(loop, item) !== team;
  };
  const toReview = unapproved.filter((item) => isOursToReview(item) && needsReview(item));
  const reviewVerb = (item: Item) => {
    if (unreadableReview(loop, item)) return 'Give a verdict that can be read on';
    return outdated.includes(item) ? 'Review the new head of' : 'Review';
  };
  const deploy = deployStep(loop, team, clone);
  const { fixes, builds } = trainSteps(loop, team, reviewed, clone);
  const backlog = numbersOf(inState(loop, 'backlog'));
  const batch = `Batch the backlog for the owner to promote: ${formatNumbers(backlog)}`;

  const suggestions: Suggestion[] = [
    ...releaseSteps(loop, team, clone),
    ...(deploy && deploy.kind !== 'ask' ? [deploy] : []),
    ...decisionSteps(loop, team),
    ...fixes,
    ...sentBackSteps(loop, team),
    ...own.map((item) => one('continue', 'Finish', item, null)),
    ...claimable.slice(0, 5).map((item) => one('claim', 'Claim', item, ' --plan "..."')),
    ...toReview.map((item) => one('review', reviewVerb(item), item, ' ')),
    ...builds,
    ...waitingSteps(loop, team),
    ...(deploy?.kind === 'ask' ? [deploy] : []),
    ...(backlog.length > 0 ? [{ kind: 'backlog' as const, items: backlog, text: batch, command: null }] : []),
  ];
  const text = pauseOf(loop) ? 'Wait: the loop is paused' : 'Nothing waits for this team';
  return suggestions.length > 0 ? suggestions : [{ kind: 'wait', items: [], text, command: null }];
}
