import type { Badge } from '../../../model/snapshot.ts';
import { DAY, toIso } from '../../../model/time.ts';
import type { Reading } from '../../system.ts';
import { teamNamed } from '../config/config.ts';
import { coordinationIssue, has, hashes, isOpen, itemNumbered, type Loop, openWith } from '../rules/board.ts';
import { liveGrants } from '../rules/standing.ts';
import { frozenBy, heldByTrain, pauseOf } from '../rules/stops.ts';
import { pullsOf, standingReports } from '../rules/train-reports.ts';
import type { Details, WaitingTrain } from './details.ts';
import { inboxOf } from './inbox.ts';
import { lastReport, taskOf, teamsOf } from './tasks.ts';

export function readingOf(
  source: string,
  loop: Loop,
  trains: WaitingTrain[],
  stalledMinutes: number,
  direct?: string[],
): Reading {
  const { teams, repository, branch, gateCommand, deployCommand, wipLimit } = loop.config;
  const coordination = coordinationIssue(loop.board);
  const tasks = loop.board.items.filter((item) => item !== coordination).map((item) => taskOf(source, loop, item));
  const asking = openWith(loop.board, 'needs-owner');
  const reported = standingReports(loop);
  const elsewhere = reported.flatMap((report) => {
    const team = teamNamed(teams, report.team);
    return team && report.result === 'passed' ? { team, pulls: pullsOf(report) } : [];
  });
  const details: Details = {
    ...{ teams, repository, branch, gateCommand, deployCommand, wipLimit, trains, elsewhere, direct },
    tip: loop.board.tip,
    frozen: frozenBy(loop).map(({ number }) => number),
    held: heldByTrain(loop).map(({ number }) => number),
    resumed: pauseOf(loop)?.resumed ?? null,
    asked: Object.fromEntries(
      asking.map((item) => [item.number, String(lastReport(loop, item, 'needs-owner')?.id ?? '')]),
    ),
  };
  return {
    source: { details, badges: badgesOf(loop, details) },
    tasks,
    agents: teamsOf(source, loop, tasks),
    inbox: inboxOf(loop, tasks, { own: trains, reported }, stalledMinutes),
  };
}

function badgesOf(loop: Loop, { frozen, held, resumed }: Details): Badge[] {
  const badges: Badge[] = [];
  if (resumed) badges.push({ text: resumed.length > 0 ? `paused but for ${hashes(resumed)}` : 'paused', tone: 'bad' });
  if (frozen.length > 0) badges.push({ text: 'frozen', tone: 'bad' });
  if (held.length > 0) badges.push({ text: `train running ${hashes(held)}`, tone: 'warn' });
  for (const { team, steps, pulls, until } of liveGrants(loop)) {
    const isSpent = (number: number) => {
      const item = itemNumbered(loop.board, number);
      return item && !isOpen(item) && (!steps.includes('deploy') || has(item, 'deployed'));
    };
    if (pulls.every(isSpent)) continue;
    const end = toIso(until).slice(until - loop.now < DAY ? 11 : 0, 16);
    badges.push({
      text: `${loop.config.teams[team]} may ${steps.join('+')} ${hashes(pulls)} until ${end}Z`,
      tone: 'good',
    });
  }
  return badges;
}
