import type { Outcome } from '../../../model/action.ts';
import { messageOf, SwarmError } from '../../../model/errors.ts';
import { throwIfRefused } from '../../../model/plan.ts';
import type { Comment } from '../forge/forge.ts';
import type { TrainPull } from '../formats/manifest.ts';
import { namePulls } from '../rules/authority/decisions.ts';
import type { ReleaseRequest } from '../rules/authority/verdict.ts';
import { closedBy, formatNumbers, isOpen, itemNumbered, type Loop } from '../rules/board.ts';
import { checksOn, describeChecks } from '../rules/checks.ts';
import { checkReviewed } from '../rules/reviews.ts';
import { stateLabels } from '../rules/states.ts';
import { checkHold, checkStops } from '../rules/stops.ts';
import { type PostedReport, pullsOf, reportOfTree, trainReports } from '../rules/train-reports.ts';
import { checkReadable } from '../rules/unreadable.ts';
import { describeWrite, unlabel } from '../rules/writes.ts';
import { requireWholeTrainMergeable } from './branch-protection.ts';
import { branchAt, fetchCommits, gitFor, isCertified, requireTip } from './checkout.ts';
import { type CloneRun, withCloneLock } from './clone-lock.ts';
import { mergeOne, tipAfter } from './merge-one.ts';
import { isOwnerInPerson, requireAuthority, requirePermission } from './permission.ts';
import type { LoopSession } from './session.ts';
import {
  addToManifest,
  findTrain,
  markVoid,
  readTrain,
  rebuildTrain,
  reportedHeads,
  type Train,
} from './stored-train.ts';
import { checkFit, detailedPull, reviewedCandidates, whyTrainIsStale } from './train-candidates.ts';
import type { TrainGit } from './train-git.ts';

export function merge(session: LoopSession, name: string): Promise<Outcome> {
  return withCloneLock(session, async (run) => {
    const report = await reportToRebuild(session, name);
    const numbers = report ? pullsOf(report) : readTrain(session, name).trainPulls.map(({ number }) => number);
    const loop = await session.readBoardOrRefuse(numbers);
    throwIfRefused(checkReadable(loop, numbers));
    if (report) await session.requireOwner(loop);
    if (report && session.job.dryRun) {
      const diff = reportedHeads(loop, report).map(({ number, head }) => `#${number}: merge ${head.slice(0, 7)}`);
      const summary = `${name} (${formatNumbers(numbers)}) would be built again from its report, checked and merged`;
      return { summary, diff: diff.join('\n') };
    }
    if (report) await rebuildTrain(session, run, loop, report);
    return mergeTrain(session, run, loop, readTrain(session, name));
  });
}

/** The report of a train that passed in another clone, unless this clone has that build. */
async function reportToRebuild(session: LoopSession, name: string): Promise<PostedReport | undefined> {
  if (session.actingTeam() !== null) return undefined;
  const { config, boardCache, context } = session;
  const local = findTrain(session, name);
  const passedIn = (loop: Loop) => {
    const report = trainReports(loop).findLast((each) => each.name === name);
    return report?.result === 'passed' && report.trainPulls.length > 0 ? report : undefined;
  };
  // The command began by reading the forge, so the cached board is current.
  const board = boardCache.lastBoard(config);
  const known = board ? passedIn({ config, board, now: context.now() }) : undefined;
  if (!local) return known ?? passedIn(await session.readBoard());
  if ('void' in local) return known && Date.parse(known.at) > local.voidSince ? known : undefined;
  const isAnotherBuild = known?.tree && !local.tree.startsWith(known.tree) && Date.parse(known.at) >= local.builtAt;
  return isAnotherBuild && local.authorization === null ? known : undefined;
}

async function mergeTrain(session: LoopSession, run: CloneRun, loop: Loop, train: Train): Promise<Outcome> {
  const { job, config } = session;
  const { git } = run.checkout;
  const { name } = train;
  const isByOwner = await isOwnerInPerson(session, loop);
  if (!isCertified(session, train.tree) && !(isByOwner && reportOfTree(loop, train.tree)))
    throw new SwarmError(
      'refused',
      `${name} has no certificate for tree ${train.tree.slice(0, 7)}: its gate failed or never ran.`,
    );

  const { trainPulls, base } = await remainderOf(session, git, loop, train);
  const pulls = trainPulls.map(({ number }) => number);
  throwIfRefused(checkStops(loop, pulls) ?? checkHold(loop));
  const candidates = await reviewedCandidates(session, loop, git, base, pulls);
  const trains = [{ name, builtAt: train.builtAt, pulls }];
  const request: ReleaseRequest = { step: 'merge', team: session.actingTeam(), pulls, trains, isByOwner };
  const decision = await requirePermission(session, loop, request, `merge ${namePulls(pulls)} in train ${name}.`);
  await requireWholeTrainMergeable(session, git, loop, { name, base, pulls: candidates.map(({ pull }) => pull) });
  const warnings = trainPulls.flatMap(({ number, head }) => {
    const checks = checksOn(loop.board, head);
    return ['passed', 'none'].includes(checks.state) ? [] : `The checks of #${number} ${describeChecks(checks)}.`;
  });
  if (job.dryRun) {
    const merges = trainPulls.map(({ number, head }) => `#${number}: merge ${head.slice(0, 7)}`);
    const diff = [...decision.map(describeWrite), ...merges].join('\n');
    return { summary: `${name} (${formatNumbers(pulls)}) would be merged into ${config.branch}`, diff, warnings };
  }

  await session.write(decision);
  await run.hold(pulls);
  const commit = await mergeInOrder(session, train, { trainPulls, base, request, loop });
  await dropStates(session, loop, train.trainPulls).catch((error) =>
    warnings.push(`Some state labels are still on: ${messageOf(error)}`),
  );
  const summary = `Merged ${name} (${formatNumbers(pulls)}) into ${config.branch}`;
  return { summary, warnings, data: { train: name, pulls, commit, tree: train.tree } };
}

/** A merge that was cut short goes on from where it stopped, if the branch is exactly as it left it. */
async function remainderOf(session: LoopSession, git: TrainGit, loop: Loop, train: Train) {
  const pulls = train.trainPulls.map(({ number }) => detailedPull(loop, number).pull);
  const done = pulls.findIndex(({ state, head }, at) => state !== 'merged' || head !== train.trainPulls[at]?.head);
  if (done === -1) throw new SwarmError('refused', `${train.name} has been merged already.`);
  const tip = requireTip(session, loop.board.tip);
  const base = done === 0 ? train.base : (pulls[done - 1]?.mergeCommit ?? train.base);
  const trainPulls = train.trainPulls.slice(done);
  const moved = whyTrainIsStale(loop.config.branch, base, tip, trainPulls, pulls.slice(done));
  if (moved) throw markVoid(session, train, moved);
  const last = train.trainPulls[done - 1];
  if (last && !session.job.dryRun) await checkTree(session, git, train, last, tip);
  return { trainPulls, base };
}

/** Reads the forge again, since a freeze or an owner's word can come at any moment. Gives the comments that allow it. */
async function checkRest(
  session: LoopSession,
  train: Train,
  request: ReleaseRequest,
  rest: TrainPull[],
  { tip, formerTip }: { tip: string; formerTip: string },
  isRetry: boolean,
) {
  session.checkCancelled();
  const pulls = rest.map(({ number }) => number);
  const loop = await session.readBoardOrRefuse(pulls);
  throwIfRefused(checkStops(loop, pulls) ?? checkHold(loop, request.pulls));
  const now = pulls.map((number) => detailedPull(loop, number));
  const moved = whyTrainIsStale(
    loop.config.branch,
    tip,
    // The forge can still show the branch's former commit for a moment after a merge.
    loop.board.tip === formerTip ? tip : loop.board.tip,
    rest,
    now.map(({ pull }) => pull),
  );
  // A merge whose reply was lost may have landed in the meantime. That does not void the train.
  if (moved)
    throw isRetry ? new SwarmError('refused', `${train.name} stopped: ${moved}.`) : markVoid(session, train, moved);
  for (const { item, pull } of now)
    throwIfRefused(checkFit(loop, item, pull) ?? checkReviewed(loop, item, pull.head, []));
  return requireAuthority(loop, { ...request, pulls });
}

interface MergePlan {
  trainPulls: TrainPull[];
  base: string;
  request: ReleaseRequest;
  /** The board before the first merge. */
  loop: Loop;
}

async function mergeInOrder(
  session: LoopSession,
  train: Train,
  { trainPulls, base, request, loop }: MergePlan,
): Promise<string> {
  const { job } = session;
  // This git ignores the job's signal, so that a merge that was sent is checked even if the job is cancelled.
  const git = gitFor(session);
  const merged: TrainPull[] = [];
  let [formerTip, tip] = [base, base];
  try {
    for (const trainPull of trainPulls) {
      job.progress(`Merging #${trainPull.number} (${merged.length + 1} of ${trainPulls.length})`);
      const rest = trainPulls.slice(merged.length);
      let authority: Comment[] = [];
      const commit = await mergeOne(session, trainPull, async (isRetry) => {
        authority = await checkRest(session, train, request, rest, { tip, formerTip }, isRetry);
      });
      merged.push(trainPull);
      job.record(`Merged #${trainPull.number} of ${train.name}`, String(trainPull.number));
      if (merged.length === 1 && train.authorization === null) {
        addToManifest(train, 'owner_authorization', authority.map(({ body, url }) => `${body} (${url})`).join('; '));
      }
      [formerTip, tip] = [tip, commit ?? (await tipAfter(session, tip))];
      await checkTree(session, git, train, trainPull, tip);
    }
    return tip;
  } catch (error) {
    await dropStates(session, loop, merged).catch(() => {});
    throw withProgress(error, merged);
  }
}

function withProgress(error: unknown, merged: readonly TrainPull[]): SwarmError {
  const isRefused = error instanceof SwarmError && error.code === 'refused';
  const nothing = isRefused ? 'Nothing was merged.' : 'Nothing is known to have merged.';
  const progress = merged.length > 0 ? `Merged so far: ${formatNumbers(merged)}.` : nothing;
  return new SwarmError(isRefused ? 'refused' : 'failed', `${messageOf(error)} ${progress}`);
}

async function checkTree(
  session: LoopSession,
  git: TrainGit,
  train: Train,
  trainPull: TrainPull,
  tip: string,
): Promise<void> {
  await fetchCommits(session, git, [branchAt(session, tip)]);
  const tree = await git.treeOf(tip);
  if (tree === trainPull.tree) return;
  const { branch } = session.config;
  throw markVoid(
    session,
    train,
    `after #${trainPull.number}, ${branch} has tree ${tree.slice(0, 7)} and not the tested ${trainPull.tree.slice(0, 7)}; look at ${branch} before anything else merges`,
  );
}

/** Takes the state labels off the merged pull requests and their issues, and closes issues that the forge left open. */
async function dropStates(
  session: LoopSession,
  { board, config }: Loop,
  trainPulls: readonly TrainPull[],
): Promise<void> {
  const merged = trainPulls.flatMap(({ number }) => itemNumbered(board, number) ?? []);
  const issues = [...new Set(merged.flatMap(closedBy))]
    .flatMap((number) => itemNumbered(board, number) ?? [])
    .filter(({ isPull }) => !isPull);
  await session.write([
    ...issues.filter(isOpen).map(({ number }) => ({ op: 'close', number }) as const),
    ...[...merged, ...issues].flatMap((item) => unlabel(item, ...stateLabels(config))),
  ]);
}
