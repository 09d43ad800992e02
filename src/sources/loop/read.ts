import type { Badge } from '../../model/snapshot.ts';
import { DAY, toIso } from '../../model/time.ts';
import type { SourceReading } from '../system.ts';
import { teamNamed } from './config.ts';
import { inboxOf } from './inbox.ts';
import { type Clarification, clarificationsOf } from './rules/authority/clarifications.ts';
import { liveGrants } from './rules/authority/verdict.ts';
import { coordinationIssue, formatNumbers, itemNumbered, type Loop, openWith } from './rules/board.ts';
import { lastReport } from './rules/comments.ts';
import { undeployedPulls } from './rules/releases.ts';
import { frozenBy, itemsInTrain, pauseOf } from './rules/stops.ts';
import { currentReports, pullsOf } from './rules/train-reports.ts';
import type { LoopDetails, WaitingTrain } from './view/details.ts';
import { checksInWords, confirmationOf, evidenceLines, evidenceRevision, warningAbout } from './view/evidence.ts';
import { clarificationItem, undeployedItem } from './view/owner-items.ts';
import { taskOf, teamsOf } from './view/tasks.ts';

export function readingOf(
  source: string,
  loop: Loop,
  trains: WaitingTrain[],
  stalledMinutes: number,
  direct?: string[],
): SourceReading {
  const { teams, repository, branch, gateCommand, deployCommand, wipLimit } = loop.config;
  const coordination = coordinationIssue(loop.board);
  const tasks = loop.board.items.filter((item) => item !== coordination).map((item) => taskOf(source, loop, item));
  const asking = openWith(loop.board, 'needs-owner');
  const reported = currentReports(loop);
  const elsewhere = reported.flatMap((report) => {
    const team = teamNamed(teams, report.team);
    return report.result === 'passed' ? { team, name: report.name, pulls: pullsOf(report) } : [];
  });
  const clarifications = clarificationsOf(loop);
  const details: LoopDetails = {
    ...{ teams, repository, branch, gateCommand, deployCommand, wipLimit, trains, elsewhere, direct },
    ...evidenceOf(loop, [...elsewhere, ...trains], clarifications),
    coordination: coordination?.number,
    tip: loop.board.tip,
    frozen: frozenBy(loop).map(({ number }) => number),
    held: itemsInTrain(loop).map(({ number }) => number),
    resumed: pauseOf(loop)?.resumed ?? null,
    asked: Object.fromEntries(
      asking.map((item) => [item.number, String(lastReport(loop, item, 'needs-owner')?.id ?? '')]),
    ),
  };
  return {
    source: { details, badges: badgesOf(loop, details, clarifications) },
    tasks,
    agents: teamsOf(source, loop, tasks),
    inbox: [
      ...inboxOf(loop, tasks, { own: trains, reported }, stalledMinutes),
      ...clarifications.map((each) => clarificationItem(source, loop, each)),
      ...undeployedItem(source, loop),
    ],
  };
}

function evidenceOf(loop: Loop, trains: readonly { name: string; pulls: number[] }[], clarifications: Clarification[]) {
  const { board } = loop;
  const undeployed = undeployedPulls(loop) ?? [];
  const heads = new Map(board.pulls?.map(({ number, head }) => [number, head]));
  const numbers = new Set([...heads.keys(), ...undeployed, ...trains.flatMap(({ pulls }) => pulls)]);
  const stillOpen = (pulls: number[]) => pulls.filter((number) => itemNumbered(board, number)?.closedAt === null);
  return {
    evidence: Object.fromEntries(
      [...numbers].map((number) => [
        number,
        { lines: evidenceLines(loop, number), head: heads.get(number), warning: warningAbout(loop, number) },
      ]),
    ),
    revisions: Object.fromEntries(trains.map(({ name, pulls }) => [name, evidenceRevision(loop, stillOpen(pulls))])),
    undeployed: {
      pulls: undeployed,
      checks: checksInWords(loop, board.tip ?? ''),
      revision: evidenceRevision(loop, undeployed),
    },
    confirmations: clarifications.flatMap((each) => (each.decisions.length > 0 ? confirmationOf(loop, each) : [])),
  };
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
