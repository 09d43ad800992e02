/** Reading a stored train, and building it again. */
import { UTF8 } from '../../../files/encoding.ts';
import { FreshFiles } from '../../../files/fresh.ts';
import { tryStat } from '../../../files/try-stat.ts';
import { appendOnce } from '../../../files/write-file.ts';
import { SwarmError } from '../../../model/errors.ts';
import { lineEndOf, listSome } from '../../../model/text.ts';
import { SECOND } from '../../../model/time.ts';
import { formatPairs } from '../formats/key-values.ts';
import {
  formatManifest,
  type Manifest,
  manifestPath,
  parseManifest,
  TRAIN_NAME,
  whyVoid,
} from '../formats/manifest.ts';
import { utcSeconds } from '../rules/authority/decisions.ts';
import { formatNumbers, type Loop, pullNumbered } from '../rules/board.ts';
import { type PostedReport, pullsOf } from '../rules/train-reports.ts';
import { branchAt, fetchCommits, requireTip, writeRecord } from './checkout.ts';
import type { CloneRun } from './clone-lock.ts';
import type { LoopSession } from './session.ts';

// The manifest of the train that is to merge, and the lines that a merge adds to it.

export type Train = Manifest & { path: string; builtAt: number };

const voidError = (name: string, why: string) =>
  new SwarmError('refused', `${name} is void: ${why}. Build a new train.`);

/** This clone's manifest of that name: the train, why it is void, or `null` if there is none. */
export function findTrain({ root }: LoopSession, name: string): Train | { void: string; voidSince: number } | null {
  const path = manifestPath(root, name);
  const parse = (text: string) => whyVoid(text) ?? parseManifest(text, path);
  const manifest = TRAIN_NAME.test(name) ? new FreshFiles().parse(path, parse) : null;
  const modified = tryStat(path)?.mtimeMs ?? 0;
  if (manifest === null) return null;
  if (typeof manifest === 'string') return { void: manifest, voidSince: modified };
  const builtAt = manifest.builtAt ?? Math.floor(modified / SECOND) * SECOND;
  return { ...manifest, path, builtAt };
}

export function readTrain(session: LoopSession, name: string): Train {
  const train = findTrain(session, name);
  if (!train) throw new SwarmError('usage', `There is no train "${name}" in this checkout.`);
  if ('void' in train) throw voidError(name, train.void);
  return train;
}

export function addToManifest({ path }: Train, key: string, value: string): void {
  const { text, encoding } = new FreshFiles().original(path);
  const line = formatPairs([[key, value]]).replace('\n', lineEndOf(text ?? ''));
  const addition = text?.endsWith('\n') ? line : lineEndOf(text ?? '') + line;
  if (encoding.charset === UTF8.charset) appendOnce(path, Buffer.from(addition));
  else writeRecord(path, text + addition);
}

export function markVoid(session: LoopSession, train: Train, why: string): SwarmError {
  if (!session.job.dryRun) addToManifest(train, 'void', why);
  return voidError(train.name, why);
}

// Lets the owner merge a train that another clone built. It is built again from its report, and its tree compared.

/** The heads that the report names, as the forge has them in full. Throws if one has moved. */
export function reportedHeads({ board }: Loop, { name, trainPulls }: PostedReport) {
  return trainPulls.map(({ number, head: reported = '' }) => {
    const head = pullNumbered(board, number)?.head;
    if (head?.startsWith(reported)) return { number, head };
    throw new SwarmError(
      'refused',
      `${name} is void: the head of #${number} moved from ${reported}. Build a new train.`,
    );
  });
}

/** Writes the train's manifest in this clone. The gate does not run again, since the tree is the one that passed it. */
export async function rebuildTrain(
  session: LoopSession,
  run: CloneRun,
  loop: Loop,
  report: PostedReport,
): Promise<void> {
  const { name, team, tree: reportedTree } = report;
  const { job, root, config } = session;
  const tip = requireTip(session, loop.board.tip);
  const heads = reportedHeads(loop, report);
  // The manifest that this writes changes what the offer shows, so the basis is checked before it.
  session.checkBasis();
  job.progress(`Building ${team}'s ${name} again from its report`);
  const refs = heads.map(({ number, head }) => ({ ref: `refs/pull/${number}/head`, commit: head }));
  await fetchCommits(session, run.checkout.git, [branchAt(session, tip), ...refs]);
  // After a merge that stopped half way, the base is behind the tip.
  const base = report.base ? await run.checkout.git.requireCommit(report.base) : tip;
  const git = await run.worktree(base);
  const mismatch = (why: string) =>
    new SwarmError(
      'refused',
      `${name} cannot be built again from ${formatNumbers(pullsOf(report))}: ${why}. Build a new train.`,
    );
  const trainPulls = [];
  for (const { number, head } of heads) {
    const conflicts = await git.merge(head);
    if (conflicts.length > 0)
      throw mismatch(`#${number} has a conflict with ${config.branch} in ${listSome(conflicts)}`);
    trainPulls.push({ number, head, tree: await git.treeOf('HEAD') });
  }
  const tree = trainPulls.at(-1)?.tree ?? '';
  if (!reportedTree || !tree.startsWith(reportedTree))
    throw mismatch(`that gives tree ${tree.slice(0, 7)}, and ${team} tested ${reportedTree?.slice(0, 7)}`);
  writeRecord(
    manifestPath(root, name),
    formatManifest({ name, base, trainPulls, tree }, utcSeconds(Date.parse(report.at))),
  );
}
