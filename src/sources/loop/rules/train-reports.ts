/** What a train posts when it ends. It is all that another clone knows of the train. */

import { memoize } from '../../../model/memoize.ts';
import { type Comment, type ForgeTime, isBefore } from '../forge/forge.ts';
import { itemNumbered, type Loop, openWith, pullNumbered } from './board.ts';
import { fieldOf, formatStatus, type Report, reportsIn } from './comments.ts';

/** Hashes are abbreviated, and missing where a report leaves them out. */
export interface TrainReport {
  name: string;
  /** As the comment's header has it. */
  team: string;
  result: 'passed' | 'failed' | 'conflict';
  /** For a conflict, only the one that would not merge. */
  trainPulls: { number: number; head?: string }[];
  base?: string;
  tree?: string;
  gateRan: boolean;
  cause?: string;
}

export type PostedReport = TrainReport &
  ForgeTime & {
    url: string;
    /** It lists its pull requests with their heads, and nobody has edited it. */
    isExact: boolean;
  };

const REUSED = '(from an earlier run)';
const short = (hash = '') => hash.slice(0, 7);

export function formatTrainReport(train: TrainReport, branch: string, certificate = ''): string {
  const { name, team, result, trainPulls, base, tree, gateRan, cause } = train;
  const list = trainPulls.map(({ number, head }) => `#${number} @ ${short(head)}`).join(', ');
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

const pullsListed = (text: string) =>
  [...text.matchAll(/#(\d{1,9})\b(?: @ ([0-9a-f]{7,64}))?/g)].map(([, number, head]) => ({
    number: Number(number),
    head,
  }));

function headerOf(report: Report) {
  const [, name, shortTree] = /^train `?([\w.-]+)`?(?: tree `?([0-9a-f]{7,64})`?)?$/.exec(report.context) ?? [];
  // The certificate is named after the whole hash.
  const whole = shortTree && new RegExp(`\\b${shortTree}[0-9a-f]*`).exec(fieldOf(report, 'Certificate') ?? '')?.[0];
  const { team, url, createdAt: at, id: order } = report;
  return name ? { name, tree: whole || shortTree, team, url, at, order } : null;
}

/** The reports in swarmtop's own form, oldest first. */
export function trainReportsIn(comments: readonly Comment[]): PostedReport[] {
  return reportsIn(comments).flatMap((report) => {
    const header = headerOf(report);
    const [, outcome, list = ''] = /^(passed|failed|not run) for (.*)$/.exec(fieldOf(report, 'Gate') ?? '') ?? [];
    const trainPulls = pullsListed(list);
    if (!header || trainPulls.length === 0 || report.status !== (outcome === 'passed' ? 'tested-green' : 'blocked'))
      return [];
    const result = outcome === 'passed' || outcome === 'failed' ? outcome : 'conflict';
    return {
      ...header,
      trainPulls,
      result,
      isExact: !report.isEdited && trainPulls.every(({ head }) => head),
      base: /, on \S+ @ ([0-9a-f]{7,64})\.$/.exec(list)?.[1],
      gateRan: result !== 'conflict' && !fieldOf(report, 'Certificate')?.endsWith(REUSED),
      cause: fieldOf(report, 'Cause'),
    } as const;
  });
}

/**
 * The original's `tested-green` comment names a train and a tree, but no heads and often no pull requests. They are
 * taken to be those that it names or is posted on, or else all that waited for the owner. A merge from such a report
 * builds the tree again, which shows whether that was right.
 */
function originalReports({ board }: Loop): PostedReport[] {
  const reports = new Map<string, PostedReport>();
  for (const comment of reportsIn(board.comments, 'tested-green')) {
    const header = headerOf(comment);
    if (!header?.tree || trainReportsIn([comment]).length > 0) continue;
    const key = `${header.name} ${short(header.tree)}`;
    const earlier = reports.get(key)?.trainPulls ?? [];
    const numbers = [...earlier, ...pullsListed(comment.body), { number: comment.item }].map(({ number }) => number);
    const trainPulls = [...new Set(numbers)].flatMap((number) =>
      itemNumbered(board, number)?.isPull ? { number } : [],
    );
    reports.set(key, { ...header, trainPulls, result: 'passed', gateRan: true, isExact: false });
  }
  return [...reports.values()].map((report) => {
    if (report.trainPulls.length > 0) return report;
    const waiting = openWith(board, 'ready-for-owner').filter((item) => item.isPull && item.createdAt <= report.at);
    return { ...report, trainPulls: waiting.map(({ number }) => ({ number })) };
  });
}

/** The reports in both forms, oldest first. */
export const trainReports = memoize((loop: Loop) =>
  [...trainReportsIn(loop.board.comments), ...originalReports(loop)].sort(
    (one, other) => (one.order ?? 0) - (other.order ?? 0),
  ),
);

/** Newest first: those that building again would only repeat. A conflict stays one when the branch moves on. */
export function currentReports(loop: Loop): PostedReport[] {
  const { board } = loop;
  const isUnchanged = (report: PostedReport, { number, head }: TrainReport['trainPulls'][number]) => {
    const pull = pullNumbered(board, number);
    const isSameHead = head ? pull?.head.startsWith(head) : !(pull?.pushed && isBefore(report, pull.pushed));
    return itemNumbered(board, number)?.closedAt === null && isSameHead !== false;
  };
  const isOnTip = ({ base, at }: PostedReport) =>
    base ? board.tip?.startsWith(base) : !board.items.some(({ mergedAt }) => mergedAt && mergedAt > at);
  return trainReports(loop)
    .filter(
      (report) =>
        report.trainPulls.length > 0 && report.trainPulls.every((trainPull) => isUnchanged(report, trainPull)),
    )
    .filter((report) => report.result === 'conflict' || isOnTip(report))
    .reverse();
}

export const pullsOf = ({ trainPulls }: TrainReport): number[] => trainPulls.map(({ number }) => number);

/** A train that passed can still merge, whatever became of a later one. */
export function reportOn(reports: readonly PostedReport[], pull: number): PostedReport | undefined {
  const own = reports.filter((report) => pullsOf(report).includes(pull));
  return own.find(({ result }) => result === 'passed') ?? own[0];
}

/** The report that says that this tree passed the gate in some clone, unless a later one says that it failed. */
export function reportOfTree(loop: Loop, tree: string): PostedReport | undefined {
  const last = trainReports(loop).findLast((report) => report.tree && tree.startsWith(report.tree));
  return last?.result === 'passed' ? last : undefined;
}

/** What a team posts when the branch's rules stop its train, so that the owner learns why nothing merged. */
export const formatBlockedMerge = (team: string, train: string, cause: string): string =>
  formatStatus({ status: 'blocked', team, context: `merge of ${train}`, lines: [`Cause: ${cause}`] });

/** Why the branch's rules stopped this train, if they did since it was last built. */
export function blockedMergeOf(loop: Loop, train: string): string | undefined {
  const built = trainReports(loop).findLast(({ name }) => name === train)?.order ?? 0;
  const report = reportsIn(loop.board.comments, 'blocked').findLast(({ context }) => context === `merge of ${train}`);
  return report && report.id > built ? fieldOf(report, 'Cause') : undefined;
}
