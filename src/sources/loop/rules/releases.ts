/** Release reports, which are comments: `Status: deployed | Team: A | main @ 1a2b3c4`. */
import { listSome } from '../../../model/text.ts';
import type { Comment } from '../forge/forge.ts';
import { hasLabel, type Loop, pullNumbered } from './board.ts';
import { type Report, reportsIn } from './comments.ts';

export interface Release {
  report: Report;
  /** Often abbreviated. */
  commit: string;
  /** `aborted`: the command did not succeed. `failed`: it did, and the release was marked as failed later. */
  result: 'good' | 'aborted' | 'failed';
}

export const releaseContext = (branch: string, commit: string): string => `${branch} @ ${commit.slice(0, 7)}`;
export const ABORTED = 'deploy failed';
export const MARKED_FAILED = 'release failed';

/** Oldest first. */
export function releasesIn(comments: readonly Comment[], branch: string): Release[] {
  const releases: Release[] = [];
  for (const report of reportsIn(comments)) {
    const [, kind, name, commit] = /^(?:([a-z ]+): )?(\S+) @ ([0-9a-f]{7,64})$/.exec(report.context) ?? [];
    if (name !== branch || !commit) continue;
    const earlier = releases.findLast(
      (release) => release.commit.slice(0, 7) === commit.slice(0, 7) && release.result !== 'aborted',
    );
    // Teams on the original scripts repeat the header on each item that they link to the report.
    const isCopy = earlier && earlier === releases.at(-1) && earlier.report.item !== report.item;
    if (report.status === 'deployed' && !kind && !isCopy) releases.push({ report, commit, result: 'good' });
    if (report.status === 'blocked' && kind === ABORTED) releases.push({ report, commit, result: 'aborted' });
    if (report.status === 'blocked' && kind === MARKED_FAILED && earlier) earlier.result = 'failed';
  }
  return releases;
}

/** What is running now, as far as the reports say. */
export const lastRelease = (comments: readonly Comment[], branch: string): Release | undefined =>
  releasesIn(comments, branch).findLast(({ result }) => result !== 'aborted');

/** The merged pull requests that a deploy would bring; `null` when there is nothing to deploy, or no way to. */
export function undeployedPulls({ config, board }: Loop): number[] | null {
  const last = lastRelease(board.comments, config.branch);
  if (!config.deployCommand || !board.tip || (last && board.tip.startsWith(last.commit))) return null;
  const since = last?.report.createdAt ?? '';
  const isForBranch = (number: number) => (pullNumbered(board, number)?.baseBranch ?? config.branch) === config.branch;
  const merged = board.items.filter((item) => item.mergedAt && item.mergedAt >= since && !hasLabel(item, 'deployed'));
  return merged.map(({ number }) => number).filter(isForBranch);
}

export const describeDirect = (direct: readonly string[]): string =>
  `${direct.length === 1 ? 'a commit' : `${direct.length} commits`} from no pull request (${listSome(direct)})`;
