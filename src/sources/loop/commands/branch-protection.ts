/** Reads the protected branch's rules before a merge, so that a train merges whole or does not start. */

import { SwarmError } from '../../../model/errors.ts';
import { inBatches } from '../forge/http/in-batches.ts';
import { coordinationIssue, formatNumbers, itemNumbered, type Loop, type PullDetails } from '../rules/board.ts';
import { obstaclesToTrain, whyStackedPullIsRefused } from '../rules/branch-rules.ts';
import { blockedMergeOf, formatBlockedMerge } from '../rules/train-reports.ts';
import { comment } from '../rules/writes.ts';
import { headFromGit } from './checkout.ts';
import type { LoopSession } from './session.ts';
import type { TrainGit } from './train-git.ts';

/** Throws unless the branch's rules let every pull request of the train in. A team also tells the owner why not. */
export async function requireWholeTrainMergeable(
  session: LoopSession,
  git: TrainGit,
  loop: Loop,
  train: { name: string; base: string; pulls: PullDetails[] },
): Promise<void> {
  const { name, base, pulls } = train;
  const rules = await (await session.forge()).branchRules(loop.config.branch);
  const head = pulls[0]?.head ?? base;
  // A dry run fetches nothing, so it may not have the commits to compare.
  const isFirstBehind =
    (await git.hasCommit(head)) && (await git.hasCommit(base)) && !(await git.isAncestor(base, head));
  const cause = [
    ...obstaclesToTrain(loop, rules, pulls, isFirstBehind),
    ...(await openDependencies(session, pulls)),
    ...(await carriedPulls(session, git, loop, base, pulls)),
  ].join(' ');
  if (!cause) return;
  const [team, issue] = [session.actingTeam(), coordinationIssue(loop.board)];
  if (team && issue && !session.job.dryRun && blockedMergeOf(loop, name) !== cause) {
    // The refusal below says the same, so a report that cannot be posted loses nothing for the one who runs this.
    await session.write([comment(issue, formatBlockedMerge(session.nameOf(team), name, cause))]).catch(() => {});
  }
  throw new SwarmError('refused', `${name} cannot merge whole. ${cause} Nothing was merged.`);
}

/** A dependency on a pull request that merges earlier in the same train is met by then. */
async function openDependencies(session: LoopSession, pulls: readonly PullDetails[]): Promise<string[]> {
  const forge = await session.forge();
  const blockers = await inBatches(pulls, ({ number }) => forge.blockersOf(number));
  return pulls.flatMap(({ number }, index) => {
    const earlier = pulls.slice(0, index).map((pull) => `/${session.config.repository}/pulls/${pull.number}`);
    const open = (blockers[index] ?? []).filter(({ url }) => !earlier.some((ending) => url.endsWith(ending)));
    return open.length > 0 ? `#${number} depends on ${formatNumbers(open)}, which the forge wants closed first.` : [];
  });
}

/** A branch that is stacked on another pull request brings that one's commits along. */
async function carriedPulls(
  session: LoopSession,
  git: TrainGit,
  loop: Loop,
  base: string,
  pulls: readonly PullDetails[],
) {
  const obstacles: string[] = [];
  const unread = (loop.board.failures ?? []).flatMap(({ part, item }) =>
    part === 'pull' && !itemNumbered(loop.board, item)?.mergedAt ? item : [],
  );
  const fromGit = await inBatches(unread, async (number) => {
    const head = await headFromGit(session, git, number);
    return head ? [{ number, head, state: 'open' as const }] : [];
  });
  const others = [...(loop.board.pulls ?? []), ...fromGit.flat()].filter(
    (other) => !pulls.some(({ number }) => number === other.number),
  );
  for (const pull of pulls) {
    const isFetched = (await git.hasCommit(pull.head)) && (await git.hasCommit(base));
    const commits = isFetched ? await git.commitsBetween(base, pull.head) : [];
    obstacles.push(
      ...others.flatMap((other) => whyStackedPullIsRefused(loop, session.actingTeam(), pull, commits, other) ?? []),
    );
  }
  return [...new Set(obstacles)];
}
