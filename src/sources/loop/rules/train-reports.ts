/** What a train posts when it ends. It is all that another clone knows of it. */
import type { Comment } from '../forge/forge.ts';
import { itemNumbered, type Loop } from './board.ts';
import { fieldOf, formatStatus, reportsIn } from './comments.ts';

/** Hashes are abbreviated, and missing where a report leaves them out. */
export interface TrainReport {
  name: string;
  /** As the comment's header has it. */
  team: string;
  result: 'passed' | 'failed' | 'conflict';
  /** For a conflict, only the one that would not merge. */
  cars: { number: number; head?: string }[];
  base?: string;
  tree?: string;
  gateRan: boolean;
  cause?: string;
}

export type PostedReport = TrainReport & { createdAt: string };

const REUSED = '(from an earlier run)';
const short = (hash = '') => hash.slice(0, 7);

export function formatTrainReport(train: TrainReport, branch: string, certificate = ''): string {
  const { name, team, result, cars, base, tree, gateRan, cause } = train;
  const list = cars.map(({ number, head }) => `#${number} @ ${short(head)}`).join(', ');
  const hasPassed = result === 'passed';
  const rest = hasPassed
    ? [
        `Certificate: ${certificate} ${gateRan ? '' : REUSED}`,
        "Next: a merge needs the owner's decision or a live grant.",
      ]
    : [`Cause: ${cause}.`];
  return formatStatus({
    status: hasPassed ? 'tested-green' : 'blocked',
    team,
    context: `train ${name}${tree ? ` tree ${short(tree)}` : ''}`,
    lines: [`Gate: ${result === 'conflict' ? 'not run' : result} for ${list}, on ${branch} @ ${short(base)}.`, ...rest],
  });
}

/** Oldest first. */
export function trainReportsIn(comments: readonly Comment[]): PostedReport[] {
  return reportsIn(comments).flatMap((report) => {
    const [, name, tree] = /^train (\S+)(?: tree ([0-9a-f]{7,64}))?$/.exec(report.context) ?? [];
    const [, outcome, list = ''] = /^(passed|failed|not run) for (.*)$/.exec(fieldOf(report, 'Gate') ?? '') ?? [];
    const cars = [...list.matchAll(/#(\d{1,9})\b(?: @ ([0-9a-f]{7,64}))?/g)].map(([, number, head]) => ({
      number: Number(number),
      head,
    }));
    if (!name || cars.length === 0 || report.status !== (outcome === 'passed' ? 'tested-green' : 'blocked')) return [];
    const result = outcome === 'passed' || outcome === 'failed' ? outcome : 'conflict';
    return {
      ...{ name, tree, cars, team: report.team, createdAt: report.createdAt },
      result,
      base: /, on \S+ @ ([0-9a-f]{7,64})\.$/.exec(list)?.[1],
      gateRan: result !== 'conflict' && !fieldOf(report, 'Certificate')?.endsWith(REUSED),
      cause: fieldOf(report, 'Cause'),
    } as const;
  });
}

/** Newest first: those that building again would only repeat. A conflict stays one when the branch moves on. */
export function standingReports({ board }: Loop): PostedReport[] {
  const isAsItWas = ({ number, head = '' }: TrainReport['cars'][number]) =>
    itemNumbered(board, number)?.closedAt === null &&
    (board.heads?.find((each) => each.number === number)?.commit ?? head).startsWith(head);
  return trainReportsIn(board.comments)
    .filter(
      ({ result, base, cars }) =>
        cars.every(isAsItWas) && (result === 'conflict' || !base || board.tip?.startsWith(base)),
    )
    .reverse();
}

export const pullsOf = ({ cars }: TrainReport): number[] => cars.map(({ number }) => number);

/** A train that passed can still merge, whatever became of a later one. */
export function reportOn(reports: readonly PostedReport[], pull: number): PostedReport | undefined {
  const own = reports.filter((report) => pullsOf(report).includes(pull));
  return own.find(({ result }) => result === 'passed') ?? own[0];
}
