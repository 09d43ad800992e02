import { setTimeout as sleep } from 'node:timers/promises';
import { FreshFiles } from '../../../files/fresh.ts';
import { tryStat } from '../../../files/reader.ts';
import { appendOnce } from '../../../files/write-file.ts';
import { type Outcome, textInput } from '../../../model/action.ts';
import { messageOf, SwarmError } from '../../../model/errors.ts';
import { lineEndOf } from '../../../model/text.ts';
import { SECOND } from '../../../model/time.ts';
import type { Git } from '../../../programs/git.ts';
import { type Comment, hasStatus, type Pull } from '../forge/forge.ts';
import { inBatches } from '../forge/load-board.ts';
import { once } from '../forge/once.ts';
import { formatPairs } from '../records/key-values.ts';
import { type Car, type Manifest, manifestPath, parseManifest, TRAIN_NAME } from '../records/manifest.ts';
import { authorise, type Wish } from '../rules/authority.ts';
import { closedBy, hashes, isOpen, itemNumbered, type Loop } from '../rules/board.ts';
import { namePulls } from '../rules/mandates.ts';
import { changedAt } from '../rules/reviews.ts';
import { stateLabels } from '../rules/states.ts';
import { checkHold, checkStops } from '../rules/stops.ts';
import { describeWrite, unlabel } from '../rules/writes.ts';
import { checkFit, reviewedCandidates, whatMoved } from './cars.ts';
import { branchAt, fetchCommits, gitFor, isCertified, requireTip, writeRecord } from './checkout.ts';
import { exclusively } from './hold.ts';
import { permit } from './permission.ts';
import { obey, refused, type Session } from './session.ts';

/** After each merge a forge works out afresh whether the next one can go in, and answers 405 until it knows. */
const BUSY_WAITS_MS = [300, 700, 1000, 2000, 2000, 4000, 5000, 5000];

type Train = Manifest & { path: string; builtAt: number };

function readTrain({ root, job }: Session): Train {
  const name = textInput(job.inputs, 'train') ?? '';
  const path = manifestPath(root, name);
  const manifest = TRAIN_NAME.test(name) ? new FreshFiles().parse(path, parseManifest) : null;
  if (!manifest) {
    throw new SwarmError(
      'usage',
      `There is no train "${name}" in this checkout. One with a conflict or a failed gate leaves no manifest.`,
    );
  }
  return {
    ...manifest,
    path,
    builtAt: manifest.builtAt ?? Math.floor((tryStat(path)?.mtimeMs ?? 0) / SECOND) * SECOND,
  };
}

function addToManifest({ path }: Train, key: string, value: string): void {
  const { text, encoding } = new FreshFiles().original(path);
  const line = formatPairs([[key, value]]).replace('\n', lineEndOf(text ?? ''));
  const addition = text?.endsWith('\n') ? line : lineEndOf(text ?? '') + line;
  if (encoding.charset === 'utf8') appendOnce(path, Buffer.from(addition));
  else writeRecord(path, text + addition);
}

function voided(session: Session, train: Train, why: string): SwarmError {
  if (!session.job.dryRun) addToManifest(train, 'void', why);
  return refused(`${train.name} is void: ${why}. Build a new train.`);
}

export async function merge(session: Session): Promise<Outcome> {
  const { job, config } = session;
  const team = session.actingTeam();
  return exclusively(session, async (run) => {
    const train = readTrain(session);
    const { name } = train;
    if (train.voidBecause !== null) throw refused(`${name} is void: ${train.voidBecause}. Build a new train.`);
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
          checkFit(loop, itemNumbered(loop.board, each.number) ?? (await session.item(each.number)), each);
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

async function mergeOne(session: Session, { number, head }: Car, check: () => Promise<void>): Promise<Pull | null> {
  const forge = await session.forge();
  const lookUp = async () => {
    const pull = await forge.pull(number);
    return pull.state === 'merged' && pull.head === head ? pull : undefined;
  };
  const send = async () => {
    // A request that seemed lost may have landed after all.
    const landed = await lookUp();
    if (landed) return landed;
    await check();
    session.hasWritten = true;
    await forge.merge(number, head);
    return null;
  };
  for (let attempt = 0; ; attempt++) {
    try {
      return await once<Pull | null>(`the merge of #${number}`, send, lookUp);
    } catch (error) {
      if (!hasStatus(error, 405, 409)) throw error;
      const wait = /try again|being checked|was modified|out of date|not mergeable/i.test(messageOf(error))
        ? BUSY_WAITS_MS[attempt]
        : undefined;
      if (wait === undefined) throw refused(`The forge would not merge #${number}. ${messageOf(error)}`);
      await sleep(wait);
    }
  }
}

/** The branch's address can trail a merge by a moment. */
async function tipAfter(session: Session, before: string, pull: Pull | null): Promise<string> {
  const forge = await session.forge();
  for (const wait of [0, ...BUSY_WAITS_MS]) {
    await sleep(wait);
    const tip = requireTip(session, await forge.branchTip(session.config.branch));
    if (tip !== before) return tip;
  }
  return pull?.mergeCommit ?? before;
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
