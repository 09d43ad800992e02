import type { Badge } from '../../model/snapshot.ts';
import { DAY, toIso } from '../../model/time.ts';
import type { SourceReading } from '../system.ts';
import { type TeamKey, teamNamed } from './config.ts';
import { pullsWorthReading } from './forge/load/load-pulls.ts';
import { inboxOf } from './inbox.ts';
import { type Clarification, clarificationsOf, isConfirmable } from './rules/authority/clarifications.ts';
import { liveGrants, quote } from './rules/authority/verdict.ts';
import { coordinationIssue, formatNumbers, isOpen, type Loop, numbersOf } from './rules/board.ts';
import { undeployedPulls } from './rules/releases.ts';
import { closedWithStateLabels, routeOf } from './rules/states.ts';
import { frozenBy, itemsInTrain, pauseOf } from './rules/stops.ts';
import { currentReports, pullsOf } from './rules/train-reports.ts';
import type { LoopDetails, WaitingTrain } from './view/details.ts';
import { checksInWords, evidenceLines, evidenceRevision, warningAbout } from './view/evidence.ts';
import { clarificationItem, leftoverLabelsItem, undeployedItem, unreadableInboxItems } from './view/owner-items.ts';
import { taskOf, teamsOf } from './view/tasks.ts';

export function readingOf(
  source: string,
  loop: Loop,
  trains: WaitingTrain[],
  stalledMinutes: number,
  direct: string[] = [],
): SourceReading {
  const { teams, repository, branch, gateCommand, deployCommand, wipLimit } = loop.config;
  const coordination = coordinationIssue(loop.board);
  const tasks = loop.board.items.filter((item) => item !== coordination).map((item) => taskOf(source, loop, item));
  const reported = currentReports(loop);
  const elsewhere = reported.flatMap((report) => {
    const team = teamNamed(teams, report.team);
    return report.result === 'passed' ? { team, name: report.name, pulls: pullsOf(report) } : [];
  });
  const clarifications = clarificationsOf(loop);
  const openIssues = loop.board.items.filter((item) => isOpen(item) && !item.isPull);
  const routedTo = (team: TeamKey) => numbersOf(openIssues.filter((item) => routeOf(loop.config, item).includes(team)));
  const details: LoopDetails = {
    ...{ teams, repository, branch, gateCommand, deployCommand, wipLimit, trains, elsewhere },
    coordination: coordination?.number,
    tip: loop.board.tip,
    pulls: numbersOf(loop.board.items.filter(({ isPull }) => isPull)),
    routed: { a: routedTo('a'), b: routedTo('b') },
    frozen: numbersOf(frozenBy(loop)),
    held: numbersOf(itemsInTrain(loop)),
    untidy: numbersOf(closedWithStateLabels(loop)),
    resumed: pauseOf(loop)?.resumed ?? null,
    evidence: evidenceOf(loop, [...elsewhere, ...trains]),
    undeployed: { pulls: undeployedPulls(loop) ?? [], checks: checksInWords(loop, loop.board.tip ?? ''), direct },
    confirmable: clarifications.filter(isConfirmable).map(({ id, pulls, suspended, statements }) => ({
      id,
      pulls,
      words: [...suspended, ...statements].map((each) => `${each.comment.author} wrote ${quote(each, Infinity)}`),
    })),
  };
  return {
    source: { details, badges: badgesOf(loop, details, clarifications) },
    tasks,
    agents: teamsOf(source, loop, tasks),
    inbox: [
      ...inboxOf(loop, tasks, { own: trains, reported }, stalledMinutes),
      ...clarifications.map((each) => clarificationItem(source, loop, each)),
      ...unreadableInboxItems(source, loop),
      ...undeployedItem(source, loop),
      ...leftoverLabelsItem(source, loop),
    ],
  };
}

/** It covers the pull requests that every reading keeps, so that a command which reads others changes no basis. */
function evidenceOf(loop: Loop, trains: readonly { pulls: number[] }[]): LoopDetails['evidence'] {
  const others = [...(undeployedPulls(loop) ?? []), ...trains.flatMap(({ pulls }) => pulls)];
  return Object.fromEntries(
    [...new Set([...numbersOf(pullsWorthReading(loop)), ...others])].map((number) => [
      number,
      {
        lines: evidenceLines(loop, number),
        warning: warningAbout(loop, number),
        revision: evidenceRevision(loop, number),
      },
    ]),
  );
}

function badgesOf(loop: Loop, { frozen, held, resumed }: LoopDetails, clarifications: Clarification[]): Badge[] {
  const badges: Badge[] = [];
  if (resumed)
    badges.push({ text: resumed.length > 0 ? `paused but for ${formatNumbers(resumed)}` : 'paused', tone: 'bad' });
  if (frozen.length > 0) badges.push({ text: 'frozen', tone: 'bad' });
  if (held.length > 0) badges.push({ text: `train running ${formatNumbers(held)}`, tone: 'warn' });
  for (const { team, steps, pulls, until } of liveGrants(loop)) {
    const end = toIso(until).slice(until - loop.now < DAY ? 11 : 0, 16);
    badges.push({
      text: `${loop.config.teams[team]} may ${steps.join('+')} ${formatNumbers(pulls)} until ${end}Z`,
      tone: 'good',
    });
  }
  const suspended = clarifications.filter(({ kind }) => kind === 'suspended');
  const pulls = [...new Set(suspended.flatMap((each) => each.pulls))];
  if (suspended.length > 0) badges.push({ text: `suspended ${formatNumbers(pulls) || 'deploy'}`, tone: 'warn' });
  return badges;
}
