/** The diff of each kind of work. */
import { basename, join, relative } from 'node:path';
import { findRepository } from '../../../files/git-repository.ts';
import { readBytes } from '../../../files/read-bytes.ts';
import { realPath } from '../../../files/real-path.ts';
import { tryStat } from '../../../files/try-stat.ts';
import { causeOf } from '../../../model/errors.ts';
import { LIMITS } from '../../../model/limits.ts';
import { listSome } from '../../../model/text.ts';
import { Repository } from '../../../programs/git-diff.ts';
import type { Runner } from '../../../programs/run.ts';
import { DIFF_LIMITS, type Diff, type WorkLocation } from '../work.ts';
import { compareFiles, compareFolders } from './compare-files.ts';

const nothing = (note: string): Diff => ({ text: '', notes: [note] });

export async function diffOfWork(work: WorkLocation, run: Runner, signal: AbortSignal): Promise<Diff> {
  switch (work.is) {
    case 'checkout':
      return inRepository(work.folder, run, signal, (repository) => diffCheckout(repository, work, signal));
    case 'branch':
      return inRepository(work.repository, run, signal, (repository) => diffBranch(repository, work.branch));
    case 'copy':
      if (!tryStat(work.copy)?.isDirectory()) return nothing(`${work.copy} has been deleted.`);
      return diffCopy(work, run, signal);
    case 'files':
      return compareFiles(work.pairs, signal);
    case 'patch':
      return readPatch(work.path);
  }
}

async function openRepository(folder: string, run: Runner, signal: AbortSignal): Promise<Repository | null> {
  const found = findRepository(folder);
  const checkout = found && { top: found.root, isLinked: found.isLinked };
  return checkout && Repository.open(run, folder, checkout, signal);
}

async function inRepository(
  folder: string,
  run: Runner,
  signal: AbortSignal,
  diff: (repository: Repository) => Promise<Diff>,
): Promise<Diff> {
  if (!tryStat(folder)?.isDirectory()) return nothing(`${folder} has been deleted.`);
  const repository = await openRepository(folder, run, signal);
  return repository
    ? diff(repository)
    : nothing(`${folder} is in no git repository, so there is nothing to compare its files with.`);
}

/** A branch that has been merged no longer differs from anything, so its own start is the base. */
async function baseOf(repository: Repository, tip: string, branch: string | null, evenIfMerged: boolean) {
  const fork = await repository.forkPoint(tip, branch);
  const start = fork === tip && branch !== null && evenIfMerged ? await repository.startOf(branch) : null;
  if (start !== null && start !== tip)
    return { base: start, notes: [`The commits of ${branch} have been merged already.`] };
  return { base: fork, notes: [] };
}

async function diffCheckout(
  repository: Repository,
  work: Extract<WorkLocation, { is: 'checkout' }>,
  signal: AbortSignal,
): Promise<Diff> {
  const path = (work.onlyBelow && relative(repository.checkout.top, realPath(work.folder))) || '.';
  const { tip, branch } = await repository.head();
  const { base, notes } =
    tip === null
      ? { base: await repository.emptyTree(), notes: [] }
      : await baseOf(repository, tip, branch, work.evenIfMerged ?? false);
  const [tracked, untracked] = await Promise.all([
    repository.patch(base ?? 'HEAD', null, path, DIFF_LIMITS),
    diffUntracked(repository, path, signal),
  ]);
  return { text: tracked + untracked.text, notes: [...notes, ...untracked.notes] };
}

async function diffUntracked(repository: Repository, path: string, signal: AbortSignal): Promise<Diff> {
  const listed = await repository.untracked(path);
  const inner = listed.filter((name) => name.endsWith('/'));
  const pairs = listed
    .filter((name) => !name.endsWith('/'))
    .map((name) => ({ name, before: null, after: join(repository.checkout.top, name) }));
  const diff = await compareFiles(pairs, signal);
  if (inner.length > 0) diff.notes.push(`Left out, being repositories of their own: ${listSome(inner)}.`);
  return diff;
}

async function diffBranch(repository: Repository, branch: string): Promise<Diff> {
  const tip = repository.tipOf(branch);
  if (tip === null) return nothing(`The branch ${branch} has been deleted.`);
  const { base, notes } = await baseOf(repository, tip, branch, true);
  if (base === null) return nothing(`The branch ${branch} has no other branch to be compared with.`);
  return { text: await repository.patch(base, tip, '.', DIFF_LIMITS), notes };
}

/** A copy is often made without the owner's hidden and ignored files, which may hold secrets and were never deleted. */
async function diffCopy(
  { original, copy, ignored }: Extract<WorkLocation, { is: 'copy' }>,
  run: Runner,
  signal: AbortSignal,
): Promise<Diff> {
  // A fork needs no git, so it is still compared where git is missing.
  const repository = await openRepository(original, run, signal).catch(() => null);
  const names = (await repository?.ignored()) ?? [];
  const gitIgnored = new Set(
    names.map((name) => relative(realPath(original), join(repository?.checkout.top ?? '', name))),
  );
  const mayBeUncopied = (name: string) => gitIgnored.has(name) || basename(name).startsWith('.');
  return compareFolders({ original, copy, ignored, mayBeUncopied }, signal);
}

function readPatch(path: string): Diff {
  try {
    const bytes = readBytes(path, LIMITS.fileBytes);
    return bytes ? { text: bytes.toString(), notes: [] } : nothing(`${path} has been deleted.`);
  } catch (error) {
    return nothing(`${path}: ${causeOf(error)}.`);
  }
}
