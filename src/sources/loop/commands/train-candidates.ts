/** What must be true of a pull request both when its train is built and when it merges. */

import { SwarmError } from '../../../model/errors.ts';
import { type Refusal, refuse, throwIfRefused } from '../../../model/plan.ts';
import type { Item, Pull } from '../forge/forge.ts';
import { inBatches } from '../forge/http/in-batches.ts';
import { hasLabel, itemNumbered, type Loop, type PullDetails, pullNumbered } from '../rules/board.ts';
import { checkReviewed } from '../rules/reviews.ts';
import { riskyAmong } from '../rules/risk.ts';
import { checkReadable } from '../rules/unreadable.ts';
import { branchAt, fetchCommits } from './checkout.ts';
import type { LoopSession } from './session.ts';
import type { TrainGit } from './train-git.ts';

export interface Candidate {
  item: Item;
  pull: PullDetails;
  files: string[];
}

export function checkFit({ config }: Loop, item: Item, pull: Pull): Refusal | null {
  const it = `#${item.number}`;
  const waiting = ['blocked', 'needs-owner'].find((label) => hasLabel(item, label));
  if (pull.state !== 'open') return refuse(`${it} is ${pull.state}.`);
  if (pull.baseBranch !== config.branch) return refuse(`${it} is for ${pull.baseBranch}, not ${config.branch}.`);
  if (item.isDraft) return refuse(`${it} is a draft.`);
  return waiting ? refuse(`${it} has the ${waiting} label.`) : null;
}

/** Throws all the refusals together, so that they need not be found one try at a time. */
function refuseAll(checks: readonly (Refusal | null)[]): void {
  const reasons = checks.flatMap((check) => check?.refusal ?? []);
  if (reasons.length > 0) throw new SwarmError('refused', reasons.join(' '));
}

/** `loop` must have been read with these pull requests in detail. */
export function detailedPull(loop: Loop, number: number): { item: Item; pull: PullDetails } {
  const { board, config } = loop;
  throwIfRefused(checkReadable(loop, [number]));
  const [item, pull] = [itemNumbered(board, number), pullNumbered(board, number)];
  if (!item) throw new SwarmError('usage', `${config.repository} has no issue or pull request #${number}.`);
  if (!pull) throw new SwarmError('usage', `#${number} is an issue, not a pull request.`);
  return { item, pull };
}

export async function reviewedCandidates(
  session: LoopSession,
  loop: Loop,
  git: TrainGit,
  base: string,
  numbers: readonly number[],
): Promise<Candidate[]> {
  const found = numbers.map((number) => detailedPull(loop, number));
  refuseAll(found.map(({ item, pull }) => checkFit(loop, item, pull)));
  const heads = found.map(({ pull }) => ({ ref: `refs/pull/${pull.number}/head`, commit: pull.head }));
  const { dryRun } = session.job;
  if (!dryRun) await fetchCommits(session, git, [branchAt(session, base), ...heads]);
  const candidates = await inBatches(found, async (each) => ({
    ...each,
    // Git's list is of exactly this head, and has no limit; a dry run makes do with the forge's.
    files: dryRun ? each.pull.files : await git.filesChanged(base, each.pull.head),
  }));
  refuseAll(
    candidates.map(({ item, pull, files }) => checkReviewed(loop, item, pull.head, riskyAmong(loop.config, files))),
  );
  return candidates;
}

/** Why a train no longer stands, or `null`. */
export function whyTrainIsStale(
  branch: string,
  base: string,
  tip: string | null,
  trainPulls: readonly { head: string }[],
  pulls: readonly Pull[],
): string | null {
  const short = (commit: string | null | undefined) => commit?.slice(0, 7) ?? 'nothing';
  if (tip !== base) return `the base moved: ${branch} went from ${short(base)} to ${short(tip)}`;
  const index = pulls.findIndex(({ head, state }, at) => head !== trainPulls[at]?.head || state !== 'open');
  const pull = pulls[index];
  if (!pull) return null;
  if (pull.state !== 'open') return `#${pull.number} was ${pull.state} outside the train`;
  return `the head of #${pull.number} moved from ${short(trainPulls[index]?.head)} to ${short(pull.head)}`;
}
