import type { Outcome } from '../../../model/action.ts';
import { messageOf, SwarmError } from '../../../model/errors.ts';
import type { Git } from '../../../programs/git.ts';
import type { Comment } from '../forge/forge.ts';
import { inBatches } from '../forge/load-board.ts';
import type { Car } from '../records/manifest.ts';
import { authorise, type Wish } from '../rules/authority.ts';
import { closedBy, hashes, isOpen, itemNumbered, type Loop } from '../rules/board.ts';
import { namePulls } from '../rules/mandates.ts';
import { changedAt } from '../rules/reviews.ts';
import { stateLabels } from '../rules/states.ts';
import { checkHold, checkStops } from '../rules/stops.ts';
import { describeWrite, unlabel } from '../rules/writes.ts';
import { checkFit, reviewedCandidates, whatMoved } from './cars.ts';
import { branchAt, fetchCommits, gitFor, isCertified, requireTip } from './checkout.ts';
import { exclusively } from './hold.ts';
import { mergeOne, tipAfter } from './merge-one.ts';
import { permit } from './permission.ts';
import { obey, refused, type Session } from './session.ts';
import { addToManifest, readTrain, type Train, voided } from './stored-train.ts';

export async function merge(session: Session): Promise<Outcome> {
  const { job, config } = session;
  const team = session.actingTeam();
  return exclusively(session, async (run) => {
    const train = readTrain(session);
    const { name } = train;
    if (!isCertified(session, train.tree))
      throw refused(`${name} has no certificate for tree ${train.tree.slice(0, 7)}: its gate failed or never ran.`);

    const loop = await session.lookOrFreeze();
    const { cars, base } = await remainderOf(session, run.checkout.git, loop, train);
    const pulls = cars.map(({ number }) => number);
    obey(checkStops(loop, pulls) ?? checkHold(loop));
    const candidates = await reviewedCandidates(session, loop, run.checkout.git, base, pulls);
    const changes = candidates.flatMap(({ pull, verdicts }) => [
      [pull.number, changedAt(pull.head, verdicts) ?? ''] as const,
    ]);
    const wish: Wish = {
      step: 'merge',
      team,
      pulls,
      trains: [{ name, builtAt: train.builtAt, pulls }],
      changedAt: new Map(changes),
    };
    const decision = await permit(session, loop, wish, `merge ${namePulls(pulls)} in train ${name}.`);
    if (job.dryRun) {
      const diff = [
        ...decision.map(describeWrite),
        ...cars.map(({ number, head }) => `#${number}: merge ${head.slice(0, 7)}`),
      ];
      return { summary: `${name} (${hashes(pulls)}) would be merged into ${config.branch}`, diff: diff.join('\n') };
    }

    const [own] = await session.write(decision);
    await run.hold(pulls);
    const commit = await mergeInOrder(session, train, { cars, base, wish, own });
    const summary = `Merged ${name} (${hashes(pulls)}) into ${config.branch}`;
    const warnings = await dropStates(session, train).then(
      () => [],
      (error) => [`Some state labels are still on: ${messageOf(error)}`],
    );
    return { summary, warnings, data: { train: name, pulls, commit, tree: train.tree } };
  });
}

/** A merge that was cut short goes on from where it stopped, if the branch is exactly as it left it. */
async function remainderOf(session: Session, git: Git, { board, config }: Loop, train: Train) {
  const forge = await session.forge();
  const pulls = await inBatches(train.cars, ({ number }) => forge.pull(number));
  const done = pulls.findIndex(({ state, head }, at) => state !== 'merged' || head !== train.cars[at]?.head);
  if (done === -1) throw refused(`${train.name} has been merged already.`);
  const tip = requireTip(session, board.tip);
  const base = done === 0 ? train.base : (pulls[done - 1]?.mergeCommit ?? train.base);
  const cars = train.cars.slice(done);
  const moved = whatMoved(config.branch, base, tip, cars, pulls.slice(done));
  if (moved) throw voided(session, train, moved);
  const last = train.cars[done - 1];
  if (last && !session.job.dryRun) await checkTree(session, git, train, last, tip);
  return { cars, base };
}

interface Departure {
  cars: Car[];
  base: string;
  wish: Wish;
  /** The decision that the owner made by running this. */
  own: Comment | undefined;
}

/** Everything is checked again before each merge: a freeze or the end of a grant can come at any moment. */
async function mergeInOrder(session: Session, train: Train, { cars, base, wish, own }: Departure): Promise<string> {
  const { job, config } = session;
  const forge = await session.forge();
  // Not the job's git: once a merge is sent, its result is checked even if the job is cancelled.
  const git = gitFor(session);
  const merged: Car[] = [];
  let tip = base;
  try {
    for (const car of cars) {
      job.progress(`Merging #${car.number} (${merged.length + 1} of ${cars.length})`);
      const rest = cars.slice(merged.length);
      let authority: Comment[] = [];
      const pull = await mergeOne(session, car, async () => {
        session.checkCancelled();
        const loop = await session.lookOrFreeze();
        const pulls = rest.map(({ number }) => number);
        obey(checkStops(loop, pulls) ?? checkHold(loop, wish.pulls));
        // The forge's clock stamped the owner's own decision and ours the train, so those two are not compared.
        authority = obey(
          authorise(loop, {
            ...wish,
            pulls,
            trains: wish.trains.map((each) => (own ? { ...each, builtAt: 0 } : each)),
          }),
        );
        const now = await inBatches(pulls, forge.pull);
        const moved = whatMoved(config.branch, tip, loop.board.tip, rest, now);
        if (moved) throw voided(session, train, moved);
        for (const each of now)
          obey(checkFit(loop, itemNumbered(loop.board, each.number) ?? (await session.item(each.number)), each));
      });
      merged.push(car);
      job.record(`Merged #${car.number} of ${train.name}`, String(car.number));
      if (merged.length === 1 && train.authorization === null) {
        addToManifest(train, 'owner_authorization', authority.map(({ body, url }) => `${body} (${url})`).join('; '));
      }
      tip = await tipAfter(session, tip, pull);
      await checkTree(session, git, train, car, tip);
    }
    return tip;
  } catch (error) {
    if (merged.length > 0) await dropStates(session, train).catch(() => {});
    const sofar = merged.length > 0 ? `Merged so far: ${hashes(merged)}.` : 'Nothing is known to have merged.';
    const isRefused = error instanceof SwarmError && error.code === 'refused';
    throw new SwarmError(
      isRefused ? 'refused' : 'failed',
      `${messageOf(error)} ${isRefused && merged.length === 0 ? 'Nothing was merged.' : sofar}`,
    );
  }
}

async function checkTree(session: Session, git: Git, train: Train, car: Car, tip: string): Promise<void> {
  await fetchCommits(session, git, [branchAt(session, tip)]);
  const tree = await git.treeOf(tip);
  if (tree === car.tree) return;
  const { branch } = session.config;
  throw voided(
    session,
    train,
    `after #${car.number}, ${branch} has tree ${tree.slice(0, 7)} and not the tested ${car.tree.slice(0, 7)}; look at ${branch} before anything else merges`,
  );
}

/** Of the merged pull requests, and of the issues that they close, which a forge may be slow to close or leave open. */
async function dropStates(session: Session, train: Train): Promise<void> {
  const { board, config } = await session.look();
  const merged = train.cars
    .flatMap(({ number }) => itemNumbered(board, number) ?? [])
    .filter(({ mergedAt }) => mergedAt);
  const issues = [...new Set(merged.flatMap(closedBy))]
    .flatMap((number) => itemNumbered(board, number) ?? [])
    .filter(({ isPull }) => !isPull);
  await session.write([
    ...issues.filter(isOpen).map(({ number }) => ({ op: 'close', number }) as const),
    ...[...merged, ...issues].flatMap((item) => unlabel(item, ...stateLabels(config))),
  ]);
}
