/** What became of the gate, from the trains' reports, which every clone shares, and from this clone's own records. */
import type { Comment } from '../forge/forge.ts';
import { numbersIn } from './authority/statements.ts';
import { reportsIn } from './comments.ts';
import type { Evidence } from './scorecard.ts';
import { pullsOf, trainReportsIn } from './train-reports.ts';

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
