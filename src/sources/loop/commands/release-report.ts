/** What a release holds, and what is posted about it. */

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, SwarmError } from '../../../model/errors.ts';
import { oneLine, shorten } from '../../../model/text.ts';
import { DAY } from '../../../model/time.ts';
import type { Comment, Item } from '../forge/forge.ts';
import { inBatches } from '../forge/http/in-batches.ts';
import { utcSeconds } from '../rules/authority/decisions.ts';
import { closedBy, hasLabel, type Loop } from '../rules/board.ts';
import { lastRelease, type Release } from '../rules/releases.ts';
import { comment, label } from '../rules/writes.ts';
import { branchAt, fetchCommits } from './checkout.ts';
import type { CloneRun } from './clone-lock.ts';
import type { LoopSession } from './session.ts';
import type { TrainGit } from './train-git.ts';

/** How far back the first release looks for its pull requests. */
const FIRST_RELEASE_DAYS = 30;

export interface ReleaseContents {
  commit: string;
  previous: Release | undefined;
  pulls: Item[];
  issues: Item[];
  /** `1a2b3c4 Subject` of each commit that came with no pull request. */
  direct: string[];
}

/** This file holds `<commit> started` while the command runs, then the report until it is posted. */
export const pendingPath = ({ checkout }: CloneRun) => join(checkout.stateFolder, 'deploy');

export async function releaseContentsOf(
  session: LoopSession,
  git: TrainGit,
  { board, config, now }: Loop,
  commit: string,
): Promise<ReleaseContents> {
  const forge = await session.forge();
  await fetchCommits(session, git, [branchAt(session, commit)]);
  const previous = lastRelease(board.comments, config.branch);
  const since = utcSeconds(previous ? Date.parse(previous.report.createdAt) - DAY : now - FIRST_RELEASE_DAYS * DAY);
  const closed = (await forge.items({ state: 'closed', since })).sort((one, other) => one.number - other.number);
  const merged = closed.filter((item) => item.mergedAt && !hasLabel(item, 'deployed'));
  const merges = new Set<string | null>();
  const pulls = await inBatches(merged, async (item) => {
    const { mergeCommit } = await forge.pull(item.number);
    merges.add(mergeCommit);
    const isIn = mergeCommit && (await git.isAncestor(mergeCommit, commit));
    return isIn && !(previous && (await git.isAncestor(mergeCommit, previous.commit))) ? [item] : [];
  });
  const linked = new Set(pulls.flat().flatMap(closedBy));
  const issues = closed.filter((item) => !item.isPull && linked.has(item.number) && !hasLabel(item, 'deployed'));
  return { commit, previous, pulls: pulls.flat(), issues, direct: await directCommits(git, commit, previous, merges) };
}

/** With no earlier release to start from, the history before the first pull request is taken as given. */
async function directCommits(git: TrainGit, tip: string, previous: Release | undefined, merges: Set<string | null>) {
  const known = previous && (await git.hasCommit(previous.commit)) ? previous.commit : undefined;
  const line = await git.mainLine(tip, known);
  const added = known ? line : line.slice(0, line.findLastIndex(({ commit }) => merges.has(commit)) + 1);
  return added
    .filter(({ commit }) => !merges.has(commit))
    .map(({ commit, subject }) => `${commit.slice(0, 7)} ${shorten(oneLine(subject), 50)}`);
}

/** Posts the report and links to it. Issues go first and each label last, so that a second try finds what is left. */
export async function publish(
  session: LoopSession,
  run: CloneRun,
  issue: Item,
  body: string,
  { pulls, issues }: ReleaseContents,
  posted?: Comment,
) {
  try {
    const forge = await session.forge();
    const url = (posted ?? (await session.write([comment(issue, body)]))[0])?.url;
    const link = `${body.slice(0, body.lastIndexOf(' | ', body.indexOf('\n')))} | in a release\nReport: ${url}`;
    for (const item of [...issues, ...pulls]) {
      const isLinked = posted && (await forge.comments(item.number)).some((each) => each.body.trim() === link);
      await session.write([...(isLinked ? [] : [comment(item, link)]), ...label(item, 'deployed')]);
    }
    rmSync(pendingPath(run), { force: true });
    return url;
  } catch (error) {
    throw new SwarmError(
      'failed',
      `The deploy succeeded, but its report is not complete: ${messageOf(error)} Run "loop deploy" again to finish it; the command will not run twice.`,
    );
  }
}
