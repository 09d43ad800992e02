/** The diff of each kind of work. */
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { findRepository } from '../../../files/git-repository.ts';
import { readBytes } from '../../../files/read-bytes.ts';
import { realPath } from '../../../files/real-path.ts';
import { tryStat } from '../../../files/try-stat.ts';
import { causeOf, SwarmError } from '../../../model/errors.ts';
import { LIMITS } from '../../../model/limits.ts';
import { listSome } from '../../../model/text.ts';
import { DiffGit } from '../../../programs/git/diff-git.ts';
import type { Runner } from '../../../programs/run.ts';
import { DIFF_LIMITS, type Diff, type WorkLocation } from '../work.ts';
import { compareFiles, compareFolders } from './compare-files.ts';

const LFS_POINTER_BYTES = 1024;

const nothing = (note: string): Diff => ({ text: '', notes: [note] });

/** `named` is a revision to compare with, in place of the one that the work came from. */
export async function diffOfWork(work: WorkLocation, run: Runner, signal: AbortSignal, named?: string): Promise<Diff> {
  if (named !== undefined && work.is !== 'checkout' && work.is !== 'branch') {
    throw new SwarmError('usage', '--base is for work in a git checkout or on a branch, and this is neither.');
  }
  switch (work.is) {
    case 'checkout':
      return inRepository(work.folder, run, signal, (repository) =>
        diffCheckout(repository, { ...work, named }, run, signal),
      );
    case 'branch':
      return inRepository(work.repository, run, signal, (repository) => diffBranch(repository, work.branch, named));
    case 'copy':
      if (!tryStat(work.copy)?.isDirectory()) return nothing(`${work.copy} has been deleted.`);
      return diffCopy(work, run, signal);
    case 'files':
      return compareFiles(work.pairs, signal);
    case 'patch':
      return readPatch(work.path);
  }
}

async function openRepository(folder: string, run: Runner, signal: AbortSignal): Promise<DiffGit | null> {
  const found = findRepository(folder);
  const checkout = found && { top: found.root, isLinked: found.isLinked };
  return checkout && DiffGit.open(run, folder, checkout, signal);
}

async function inRepository(
  folder: string,
  run: Runner,
  signal: AbortSignal,
  diff: (repository: DiffGit) => Promise<Diff>,
): Promise<Diff> {
  if (!tryStat(folder)?.isDirectory()) return nothing(`${folder} has been deleted.`);
  const repository = await openRepository(folder, run, signal);
  return repository
    ? diff(repository)
    : nothing(`${folder} is in no git repository, so there is nothing to compare its files with.`);
}

/** A branch that has been merged no longer differs from anything, so its own start is the base. */
async function baseOf(repository: DiffGit, tip: string, branch: string | null, evenIfMerged: boolean, named?: string) {
  if (named !== undefined) return { base: await repository.forkFrom(named, tip), notes: [] };
  const fork = await repository.forkPoint(tip, branch);
  const start = fork === tip && branch !== null && evenIfMerged ? await repository.startOf(branch) : null;
  if (start !== null && start !== tip)
    return { base: start, notes: [`The commits of ${branch} have been merged already.`] };
  return { base: fork, notes: [] };
}

async function diffCheckout(
  repository: DiffGit,
  work: Extract<WorkLocation, { is: 'checkout' }> & { named?: string },
  run: Runner,
  signal: AbortSignal,
): Promise<Diff> {
  const path = (work.onlyBelow && relative(repository.checkout.top, realPath(work.folder))) || '.';
  const { tip, branch } = await repository.head();
  const { base, notes } =
    tip === null
      ? { base: await repository.emptyTree(), notes: [] }
      : await baseOf(repository, tip, branch, work.evenIfMerged ?? false, work.named);
  const [diff, history, uncommitted] = await Promise.all([
    diffOnDisk(repository, base ?? 'HEAD', path, run, signal),
    tip === null ? null : historyOf(repository, base, tip, branch, work.named),
    repository.uncommitted(path),
  ]);
  const noBase = `No commit is shown, because ${branch ?? 'the checkout'} has no upstream or other branch to be compared with.`;
  return {
    text: diff.text,
    notes: [...notes, ...(base === null ? [noBase] : []), ...diff.notes],
    ...(history && { comparison: { ...history, uncommitted } }),
  };
}

async function historyOf(
  repository: DiffGit,
  commit: string | null,
  tip: string,
  branch: string | null,
  named?: string,
) {
  if (commit === null) return { base: branch, commit: tip, commits: 0 };
  const [base, commits] = await Promise.all([
    named ?? repository.nameOfFork(commit, branch),
    repository.countCommits(commit, tip),
  ]);
  return { base, commit, commits };
}

/** From a commit to what is on disk below `path`: tracked or not, filtered or not, and inside submodules too. */
async function diffOnDisk(
  repository: DiffGit,
  base: string,
  path: string,
  run: Runner,
  signal: AbortSignal,
): Promise<Diff> {
  const parts = await Promise.all([
    repository.patch(base, null, path, DIFF_LIMITS).then((text): Diff => ({ text, notes: [] })),
    diffUntracked(repository, path, signal),
    ...repository.filters.map(async (filter) => ({
      text: '',
      notes: await notesOnFilter(repository, filter, base, path, signal),
    })),
  ]);
  const { top, prefix = '' } = repository.checkout;
  for (const submodule of tryStat(join(top, '.gitmodules')) ? await repository.submodules(base) : []) {
    const folder = join(top, submodule.path);
    const isBelow = folder.startsWith(join(top, path, '/')) && folder !== top && realPath(folder) === folder;
    if (!isBelow || !tryStat(join(folder, '.git'))) continue;
    const inner = await DiffGit.open(
      run,
      folder,
      { top: folder, isLinked: false, prefix: `${prefix}${submodule.path}/` },
      signal,
    );
    const from = submodule.commit !== null && (await inner?.hasCommit(submodule.commit)) ? submodule.commit : 'HEAD';
    if (inner) parts.push(await diffOnDisk(inner, from, '.', run, signal));
  }
  return { text: parts.map(({ text }) => text).join(''), notes: parts.flatMap(({ notes }) => notes) };
}

/** No filter is run, so git cannot tell whether a filtered file has changed. One in Git LFS is known by its hash. */
async function notesOnFilter(
  repository: DiffGit,
  filter: string,
  base: string,
  path: string,
  signal: AbortSignal,
): Promise<string[]> {
  const { top, prefix = '' } = repository.checkout;
  const files = await repository.filteredFiles(filter, base, path);
  if (files.length === 0) return [];
  const named = (some: typeof files) => listSome(some.map(({ name }) => prefix + name));
  if (filter !== 'lfs')
    return [`Compared without git's filter "${filter}", so these may show changes that are none: ${named(files)}.`];
  const pointers = await repository.lfsPointers(files.map(({ blob }) => blob));
  const changed: typeof files = [];
  for (const file of files) {
    if (!(await holdsContent(join(top, file.name), pointers.get(file.blob), signal))) changed.push(file);
  }
  return changed.length > 0 ? [`Changed, and not shown, being in Git LFS: ${named(changed)}.`] : [];
}

/** Whether a file has the content that a pointer of Git LFS stands for, or is still that pointer. */
async function holdsContent(
  path: string,
  pointer: { sha256: string; size: number } | undefined,
  signal: AbortSignal,
): Promise<boolean> {
  const stats = tryStat(path);
  if (!pointer || !stats?.isFile()) return false;
  if (
    stats.size < LFS_POINTER_BYTES &&
    readBytes(path, LFS_POINTER_BYTES)?.includes(`\noid sha256:${pointer.sha256}\n`)
  )
    return true;
  if (stats.size !== pointer.size) return false;
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path, { signal })) hash.update(chunk);
  return hash.digest('hex') === pointer.sha256;
}

async function diffUntracked(repository: DiffGit, path: string, signal: AbortSignal): Promise<Diff> {
  const { prefix = '' } = repository.checkout;
  const listed = await repository.untracked(path);
  const inner = listed.filter((name) => name.endsWith('/'));
  const pairs = listed
    .filter((name) => !name.endsWith('/'))
    .map((name) => ({ name: prefix + name, before: null, after: join(repository.checkout.top, name) }));
  const diff = await compareFiles(pairs, signal);
  if (inner.length > 0)
    diff.notes.push(`Left out, being repositories of their own: ${listSome(inner.map((name) => prefix + name))}.`);
  return diff;
}

async function diffBranch(repository: DiffGit, branch: string, named?: string): Promise<Diff> {
  const tip = repository.tipOf(branch);
  if (tip === null) return nothing(`The branch ${branch} has been deleted.`);
  const { base, notes } = await baseOf(repository, tip, branch, true, named);
  if (base === null) return nothing(`The branch ${branch} has no other branch to be compared with.`);
  const [text, history] = await Promise.all([
    repository.patch(base, tip, '.', DIFF_LIMITS),
    historyOf(repository, base, tip, branch, named),
  ]);
  return { text, notes, comparison: { ...history, uncommitted: [] } };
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
