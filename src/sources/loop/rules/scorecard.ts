/** Scores the team's work over a range of time. */

import { DAY, HOUR, MINUTE, toIso } from '../../../model/time.ts';
import type { Comment, Item } from '../forge/forge.ts';
import { numbersIn } from './authority/statements.ts';
import { reportsIn } from './comments.ts';
import { releasesIn } from './releases.ts';
import { pullsOf, trainReportsIn } from './train-reports.ts';

// What became of the gate, from the trains' reports, which every clone shares, and from this clone's own records.

interface OwnRecords {
  /** The trees that have a certificate here. */
  passed: string[];
  trains: { tree: string; pulls: number[] }[];
  gateRuns: number[];
}

/** `trees` has the branch's tree after each merged pull request. */
export function gateEvidence(
  comments: readonly Comment[],
  trees: ReadonlyMap<number, string>,
  own: OwnRecords,
): Pick<Evidence, 'gateRuns' | 'trains' | 'certified'> {
  const reports = trainReportsIn(comments);
  const green = reportsIn(comments, 'tested-green');
  const hasPassed = (tree: string) =>
    own.passed.includes(tree) || green.some(({ body }) => body.includes(tree.slice(0, 7)));
  const passed = [
    ...reports.flatMap((report) => (report.result === 'passed' ? { tree: report.tree, pulls: pullsOf(report) } : [])),
    ...own.trains.filter(({ tree }) => hasPassed(tree)),
  ];
  const whole = passed.filter(({ tree, pulls }) => tree && trees.get(pulls.at(-1) ?? 0)?.startsWith(tree));
  const trains = [...new Map(whole.map(({ pulls }) => [pulls.at(-1), pulls])).values()];

  const inProse = green.filter((comment) => trainReportsIn([comment]).length === 0);
  const certified = new Map<number, boolean>();
  for (const [pull, tree] of trees) {
    const isCertified = hasPassed(tree) || whole.some(({ pulls }) => pulls.includes(pull));
    // A merge with no report counts as uncertified only if trains are reported here and no free-form comment names it.
    const isUnsure = () => inProse.some(({ item, body }) => [item, ...numbersIn(body)].includes(pull));
    if (isCertified || (reports.length > 0 && !isUnsure())) certified.set(pull, isCertified);
  }
  const isAllHere = [...trees].every(
    ([pull, tree]) => own.passed.includes(tree) || own.trains.some(({ pulls }) => pulls.includes(pull)),
  );
  const reported = reports.flatMap(({ gateRan, at }) => (gateRan ? Date.parse(at) : []));
  const ownRuns = isAllHere && own.gateRuns.length > 0 ? own.gateRuns : null;
  const gateRuns = reports.length > 0 ? reported : ownRuns;
  return { gateRuns, trains, certified };
}

/** From `since`, up to but not including `until`. */
export interface TimeRange {
  since: number;
  until: number;
}

interface Evidence {
  branch: string;
  items: Item[];
  comments: Comment[];
  /** When each run of the gate ended; `null` where there is no whole record. */
  gateRuns: number[] | null;
  /** The pull requests of each train that merged. */
  trains: number[][];
  /** By merged pull request. One that is missing could not be checked. */
  certified: ReadonlyMap<number, boolean>;
}

const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);
const ratio = (part: number, whole: number) => (whole === 0 ? null : part / whole);

function median(values: readonly number[]): number | null {
  const middle = (values.length - 1) / 2;
  const pair = values.toSorted((a, b) => a - b).slice(Math.floor(middle), Math.ceil(middle) + 1);
  return ratio(sum(pair), pair.length);
}

/** By nearest rank, so it is always a time that really occurred. */
const p90 = (values: readonly number[]) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * 0.9) - 1] ?? null;

/** Times are in minutes and shares from 0 to 1. What is unknown is `null`, never zero. */
export function scoreOf(
  { branch, items, comments, gateRuns, trains, certified }: Evidence,
  { since, until }: TimeRange,
) {
  const isIn = (ms: number) => ms >= since && ms < until;
  const within = (iso: string | null | undefined) => iso != null && isIn(Date.parse(iso));
  const minutes = (from: string, to: string | null) => Math.max(0, Date.parse(to ?? from) - Date.parse(from)) / MINUTE;
  const issues = items.filter(({ isPull }) => !isPull);
  const merged = items.filter(({ mergedAt }) => within(mergedAt));
  const closed = issues.filter(({ closedAt }) => within(closedAt));
  const opened = issues.filter(({ createdAt }) => within(createdAt));
  const firstClaims = new Map(
    reportsIn(comments, 'claimed')
      .reverse()
      .map((claim) => [claim.item, claim.createdAt]),
  );
  const latencies = issues.flatMap(({ number, createdAt }) => {
    const claimedAt = firstClaims.get(number) ?? null;
    return within(claimedAt) ? minutes(createdAt, claimedAt) : [];
  });
  const pullCycles = merged.map(({ createdAt, mergedAt }) => minutes(createdAt, mergedAt));
  const issueCycles = closed.map(({ createdAt, closedAt }) => minutes(createdAt, closedAt));
  const sizes = trains
    .filter((pulls) => merged.some(({ number }) => number === pulls.at(-1)))
    .map(({ length }) => length);
  const deploys = releasesIn(comments, branch).filter(({ report }) => within(report.createdAt));
  const isCheckable = merged.every(({ number }) => certified.has(number));
  return {
    mergedPulls: merged.length,
    gateRunsPerMergedPull: gateRuns && isCheckable ? ratio(gateRuns.filter(isIn).length, merged.length) : null,
    claimLatencyMedian: median(latencies),
    pullCycleMedian: median(pullCycles),
    pullCycleP90: p90(pullCycles),
    issueCycleMedian: median(issueCycles),
    issueCycleP90: p90(issueCycles),
    issuesOpened: opened.length,
    issuesClosed: closed.length,
    queueNetChange: opened.length - closed.length,
    meanTrainSize: isCheckable ? ratio(sum(sizes), sizes.length) : null,
    certifiedShare: isCheckable
      ? ratio(merged.filter(({ number }) => certified.get(number)).length, merged.length)
      : null,
    deploys: deploys.length,
    failedDeployShare: ratio(deploys.filter(({ result }) => result !== 'good').length, deploys.length),
  };
}

type Score = ReturnType<typeof scoreOf>;

const rounded = (value: number, digits = 2) => String(Number(value.toFixed(digits)));
const percent = (share: number) => `${Math.round(share * 100)}%`;
const signed = (count: number) => (count > 0 ? `+${count}` : String(count));
function span(minutes: number): string {
  const ms = minutes * MINUTE;
  if (ms < 2 * HOUR) return `${rounded(minutes, 1)} min`;
  return ms < 2 * DAY ? `${rounded(ms / HOUR, 1)} h` : `${rounded(ms / DAY, 1)} d`;
}

const ROWS: [keyof Score, string, (value: number) => string][] = [
  ['mergedPulls', 'Merged pull requests', String],
  ['gateRunsPerMergedPull', 'Gate runs per merged PR', rounded],
  ['claimLatencyMedian', 'Claim latency, median', span],
  ['pullCycleMedian', 'PR cycle time, median', span],
  ['pullCycleP90', 'PR cycle time, p90', span],
  ['issueCycleMedian', 'Issue cycle time, median', span],
  ['issueCycleP90', 'Issue cycle time, p90', span],
  ['queueNetChange', 'Issues opened minus closed', signed],
  ['meanTrainSize', 'Mean train size', rounded],
  ['certifiedShare', 'Merged PRs with a certified tree', percent],
  ['deploys', 'Deploys', String],
  ['failedDeployShare', 'Deploys marked as failed', percent],
];

/** A Markdown table, padded so that it also reads as plain text. */
export function scorecardText(window: TimeRange, current: Score, previous: Score): string {
  const cells = ROWS.map(([key, name, show]) => [
    name,
    ...[current[key], previous[key]].map((value) => (value === null ? 'unknown' : show(value))),
  ]);
  const line = ([name = '', now = '', before = '']: string[]) =>
    `| ${name.padEnd(32)} | ${now.padStart(11)} | ${before.padStart(11)} |`;
  const rule = `|${'-'.repeat(34)}|${'-'.repeat(12)}:|${'-'.repeat(12)}:|`;
  const [since, until] = [window.since, window.until].map((ms) => toIso(ms).slice(0, 16).replace('T', ' '));
  return [
    `Scorecard from ${since} to ${until} UTC`,
    '',
    line(['Measure', 'This window', 'Previous']),
    rule,
    ...cells.map(line),
  ].join('\n');
}
