/**
 * The git commands with which an agent's work begins and ends: a worktree, a commit, a merge. They run as the owner's
 * own would, with the repository's hooks. None of them forces, resets or stashes, so a failure loses no work.
 */

import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SwarmError } from '../../model/errors.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { isWithin, listSome, plural } from '../../model/text.ts';
import { Git, HEADS, STATUS, splitAtZeros, type Worktree } from './git.ts';

const CREATED_FROM = 'branch: Created from ';

export type Merge = { is: 'merged'; commit: string } | { is: 'conflict'; files: string[] };

/** What removing a worktree would delete. */
export interface IgnoredFiles {
  /** For a prompt, such as `.env` and `dist/ (3 files)`. */
  names: string[];
  /** The file that changed last. */
  newest: string | null;
  /** It differs once any file has come or gone, however deep in a folder. */
  listStamp: string;
  /** It also differs once any file has been rewritten. */
  stamp: string;
}

/** No program can set a file's ctime back. But it also moves when the file is linked elsewhere, as pnpm does all the time. */
function versionOf(path: string): { size: number; changedAt: number } {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return { size: 0, changedAt: 0 };
  return { size: stats.size, changedAt: stats.nlink > 1 ? stats.mtimeMs : stats.ctimeMs };
}

export class WorkGit extends Git {
  tipOf(branch: string): Promise<string | null> {
    return this.commitOf(HEADS + branch);
  }

  /** The branch that is checked out here; `null` on a detached head. */
  async branch(): Promise<string | null> {
    return (await this.query(['symbolic-ref', '--quiet', 'HEAD']))?.slice(HEADS.length) ?? null;
  }

  mergeBase(one: string, other: string): Promise<string | null> {
    return this.query(['merge-base', '--end-of-options', one, other]);
  }

  /** The files that differ between two commits or trees, with both names of a renamed one. */
  filesBetween(from: string, to: string): Promise<string[]> {
    return this.list(['diff-tree', '-r', '-z', '--name-only', '--end-of-options', from, to]);
  }

  /** The files here that differ from HEAD, or that git neither tracks nor ignores. */
  async uncommitted(): Promise<string[]> {
    return (await this.list(STATUS)).map((entry) => entry.slice(3));
  }

  /** Every file here that git ignores. A repository among them is listed as a folder, without its files. */
  private ignoredFiles(): Promise<string[]> {
    return this.list(['ls-files', '-z', '--others', '--ignored', '--exclude-standard']);
  }

  async describeIgnored(): Promise<IgnoredFiles> {
    const [entries, files] = await Promise.all([this.ignored(), this.ignoredFiles()]);
    const countIn = (folder: string) => plural(files.filter((file) => file.startsWith(folder)).length, 'file');
    const names = entries.map((name) => (name.endsWith('/') ? `${name} (${countIn(name)})` : name));
    const versions = files.map((file) => ({ file, ...versionOf(join(this.folder, file)) }));
    const newest = versions.toSorted((one, other) => other.changedAt - one.changedAt)[0]?.file ?? null;
    const listStamp = fingerprint([this.folder, files]);
    return { names, newest, listStamp, stamp: fingerprint([listStamp, versions]) };
  }

  /** The edited files that git neither lists nor commits, as they are marked skip-worktree or assume-unchanged. */
  private async hiddenEdits(): Promise<string[]> {
    const marked = (await this.list(['ls-files', '-z', '-v', '--stage'])).flatMap((entry) => {
      const [, id, file] = /^[Sa-z] 100\d+ (\w+) \d\t(.*)$/s.exec(entry) ?? [];
      return file !== undefined && existsSync(join(this.folder, file)) ? { id, file } : [];
    });
    if (marked.length === 0) return [];
    const input = marked.map(({ file }) => `"${file.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"\n`).join('');
    const ids = (await this.output(['hash-object', '--stdin-paths'], { input })).split('\n');
    return marked.filter(({ id }, index) => id !== ids[index]).map(({ file }) => file);
  }

  /** The local branch that `branch` was made from, as its reflog has it. `null` if it names none. */
  async parentOf(branch: string): Promise<string | null> {
    const first = (await this.reflog(branch))[0]?.subject ?? '';
    const parent = first.startsWith(CREATED_FROM) ? first.slice(CREATED_FROM.length).replace(HEADS, '') : null;
    return parent !== null && (await this.tipOf(parent)) !== null ? parent : null;
  }

  /** The branch that the work on `branch` belongs in: its parent, or else that of the main checkout. */
  async targetOf(branch: string | null): Promise<string | null> {
    const target =
      (branch === null ? null : await this.parentOf(branch)) ??
      (await this.query(['symbolic-ref', '--quiet', 'main-worktree/HEAD']))?.slice(HEADS.length);
    return target === undefined || target === branch ? null : target;
  }

  /** Throws if the name is taken or is no branch's, or if `base` names nothing. Gives where the branch would start. */
  async checkNewBranch(branch: string, base: string): Promise<{ commit: string; from: string }> {
    const [isValid, commit, fullName, taken] = await Promise.all([
      this.query(['check-ref-format', HEADS + branch]),
      this.commitOf(base),
      this.attempt(['rev-parse', '--verify', '--quiet', '--symbolic-full-name', '--end-of-options', base]),
      this.tipOf(branch),
    ]);
    if (isValid === null || /^(-|HEAD$|@$)/.test(branch)) {
      throw new SwarmError('usage', `"${branch}" cannot be the name of a git branch.`);
    }
    if (taken !== null) {
      const path = (await this.worktrees()).find((worktree) => worktree.branch === branch)?.path;
      const other = path ? `, or work in its checkout, ${path}` : '';
      throw new SwarmError('refused', `The branch ${branch} exists already. Choose another name${other}.`);
    }
    if (commit === null) {
      const cause = base === 'HEAD' ? 'has no commit yet to start a branch from' : `has no branch or commit "${base}"`;
      throw new SwarmError('usage', `${this.folder} ${cause}.`);
    }
    const from = fullName.stdout.startsWith(HEADS) ? fullName.stdout.trim().slice(HEADS.length) : commit;
    return { commit, from };
  }

  /** Makes a branch at `base`, notes in its reflog which branch that was, and gives its commit. */
  async createBranch(branch: string, base: string): Promise<string> {
    const { commit, from } = await this.checkNewBranch(branch, base);
    await this.output(['update-ref', '--create-reflog', '-m', CREATED_FROM + from, HEADS + branch, commit, '']);
    return commit;
  }

  /** Checks a branch out in a new worktree. Asked again, also while an earlier git is still at it, it changes nothing. */
  async addWorktree(path: string, branch: string): Promise<void> {
    for (let waits = 0; existsSync(path); waits++) {
      const found = (await this.worktrees()).find((worktree) => worktree.path === path);
      if (found?.branch === branch && !found.isBeingMade) return;
      if (!found?.isBeingMade)
        throw new SwarmError('refused', `${path} exists already, and is no worktree of ${branch}.`);
      if (waits === 300) throw new SwarmError('failed', `${path} is a worktree that git did not finish. Remove it.`);
      await sleep(200, undefined, { signal: this.options.signal });
    }
    const add = () => this.output(['worktree', 'add', '--quiet', '--end-of-options', path, branch]);
    await add().catch(async (error) => {
      // Git still lists a worktree whose folder was deleted by hand.
      if (existsSync(path) || (await this.attempt(['worktree', 'remove', '--', path])).code !== 0) throw error;
      await add();
    });
  }

  /** Throws if a rebase is under way here, or a file still has the markers of a conflict. */
  async checkNoConflict(): Promise<void> {
    const gitFolder = await this.line(['rev-parse', '--absolute-git-dir']);
    if (['rebase-merge', 'rebase-apply'].some((name) => existsSync(join(gitFolder, name)))) {
      throw new SwarmError('refused', `A rebase is under way in ${this.folder}. Finish it first.`);
    }
    const unmerged = (await this.list(['ls-files', '-z', '--unmerged'])).map((entry) =>
      entry.slice(entry.indexOf('\t') + 1),
    );
    const hasMarkers = (path: string) => existsSync(path) && /^<{7} /m.test(readFileSync(path, 'latin1'));
    const marked = [...new Set(unmerged)].filter((file) => hasMarkers(join(this.folder, file)));
    if (marked.length > 0) {
      throw new SwarmError('refused', `${this.folder} has an unresolved conflict in ${listSome(marked)}.`);
    }
  }

  /** Commits every change here, which also concludes a merge, and gives HEAD. With no change it commits nothing. */
  async commitAll(message: string): Promise<string> {
    await this.checkNoConflict();
    await this.output(['add', '--all']);
    const hasChanges = (await this.query(['diff-index', '--cached', '--quiet', 'HEAD', '--'])) === null;
    if (hasChanges || (await this.commitOf('MERGE_HEAD')) !== null) {
      await this.output(['commit', '--quiet', '--cleanup=whitespace', '--file=-'], { input: message });
    }
    return this.line(['rev-parse', '--verify', 'HEAD']);
  }

  /**
   * Merges a branch into this checkout, and leaves a conflict in its files for someone to resolve. It gives those files.
   * A checkout with changes to tracked files, or with a new file in the way, is left as it is.
   */
  async beginMerge(revision: string): Promise<string[]> {
    const entries = await this.list(STATUS);
    const args = [
      'merge',
      '--quiet',
      '--ff',
      '--no-edit',
      '--no-squash',
      '--no-autostash',
      '--end-of-options',
      revision,
    ];
    const result = entries.every((entry) => entry.startsWith('??')) ? await this.attempt(args) : null;
    const conflicts = await this.conflicts();
    if (result && result.code !== 0 && conflicts.length + entries.length === 0) throw this.failure(args, result);
    return conflicts;
  }

  /** The tree that merging two commits gives, and the files in conflict. It touches no ref, index or file. */
  async mergeTrees(ours: string, theirs: string): Promise<{ tree: string; conflicts: string[] }> {
    const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ours, theirs];
    const result = await this.attempt(args);
    if (result.code === 129) throw new SwarmError('failed', 'Merging needs git 2.38 or later.');
    const [tree, ...files] = splitAtZeros(result.stdout);
    if (tree === undefined) throw this.failure(args, result);
    // A conflict between folders that were renamed may name no file.
    return { tree, conflicts: result.code === 0 || files.length > 0 ? files : ['a renamed folder'] };
  }

  /** The commit that has both commits, given by their ids. It is a new one only if neither has the other. No ref moves. */
  async merge(ours: string, theirs: string, message: string, knownBase?: string | null): Promise<Merge> {
    const base = knownBase ?? (await this.mergeBase(ours, theirs));
    if (base === theirs || base === ours) return { is: 'merged', commit: base === theirs ? ours : theirs };
    const { tree, conflicts } = await this.mergeTrees(ours, theirs);
    if (conflicts.length > 0) return { is: 'conflict', files: conflicts };
    const sign = (await this.query(['config', '--type=bool', 'commit.gpgSign'])) === 'true' ? ['-S'] : [];
    const commit = await this.line(['commit-tree', ...sign, '-p', ours, '-p', theirs, tree], { input: `${message}\n` });
    return { is: 'merged', commit };
  }

  /** Throws if the checkout of `branch` has uncommitted work in one of the `changed` files. */
  async checkNotInTheWay(branch: string, changed: readonly string[]): Promise<void> {
    const checkout = (await this.worktrees()).find((worktree) => worktree.branch === branch);
    if (checkout && changed.length > 0 && (await this.in(checkout.path).commitOf('MERGE_HEAD')) !== null) {
      throw new SwarmError('refused', `A merge is under way in ${checkout.path}. Finish it first. Nothing was merged.`);
    }
    const dirty = new Set(checkout ? await this.in(checkout.path).uncommitted() : []);
    const inTheWay = changed.filter((file) => dirty.has(file));
    if (inTheWay.length === 0) return;
    const cause = `${checkout?.path} has uncommitted changes to ${listSome(inTheWay)}, which the merge would overwrite`;
    throw new SwarmError('refused', `${cause}. Commit them or move them first. Nothing was merged.`);
  }

  /** Unlike update-ref, a fetch moves a branch only forward, and not while a worktree has it checked out or is rebasing it. */
  async moveForward(branch: string, commit: string): Promise<void> {
    const quietly = ['--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--no-recurse-submodules', '--no-prune'];
    const args = ['fetch', ...quietly, '.', `${commit}:${HEADS}${branch}`];
    const result = await this.attempt(args);
    if (result.code === 0) return;
    const [, checkout] = /refusing to fetch into branch .* checked out at '(.*)'/.exec(result.stderr) ?? [];
    if (checkout === undefined) throw this.failure(args, result);
    throw new SwarmError('refused', `${branch} is checked out or being rebased in ${checkout}, so it was not moved.`);
  }

  /** Moves a branch forward, with its files where it is checked out. Uncommitted work in other files stays as it is. */
  async fastForward(branch: string, commit: string): Promise<void> {
    const checkout = (await this.worktrees()).find((worktree) => worktree.branch === branch);
    if (!checkout) return this.moveForward(branch, commit);
    await this.checkNotInTheWay(branch, await this.filesBetween(HEADS + branch, commit));
    const keeping = ['--ff-only', '--no-squash', '--no-autostash', '--no-overwrite-ignore'];
    await this.in(checkout.path).output(['merge', '--quiet', ...keeping, '--end-of-options', commit]);
  }

  /** Merges a commit into a branch, whether or not that is checked out. A conflict or a refusal changes nothing. */
  async mergeInto(branch: string, commit: string, message: string): Promise<Merge> {
    const tip = await this.tipOf(branch);
    if (tip === null) throw new SwarmError('refused', `There is no branch ${branch} to merge into.`);
    const merge = await this.merge(tip, commit, message);
    if (merge.is === 'merged' && merge.commit !== tip) await this.fastForward(branch, merge.commit);
    return merge;
  }

  /**
   * Removes a worktree, with the files that git ignores there, and its branch. It refuses unless `into` has all of the
   * branch and nothing is uncommitted. Call it from another checkout. What is gone already is no error.
   */
  removeMerged(path: string, branch: string, into: string): Promise<void> {
    return this.removeIfWithin(path, branch, HEADS + into);
  }

  /** Like `removeMerged`, where `kept` is any revision that outlasts the branch. */
  async removeIfWithin(path: string, branch: string, kept: string): Promise<void> {
    const [tip, worktrees] = await Promise.all([this.tipOf(branch), this.worktrees()]);
    if (tip !== null && !(await this.isAncestor(tip, kept))) {
      throw new SwarmError(
        'refused',
        `${branch} has commits that ${kept.replace(HEADS, '')} lacks, so it and ${path} stay.`,
      );
    }
    const worktree = worktrees.find((each) => each.path === path || each.branch === branch);
    if (worktree && (worktree.path !== path || worktree.branch !== branch)) {
      throw new SwarmError('refused', `${path} no longer has ${branch} checked out, so both stay.`);
    }
    if (worktree && existsSync(path)) await this.in(path).checkNothingOverlooked(worktrees);
    // With `status.showUntrackedFiles` off, git would take a worktree with new files for a clean one.
    if (worktree) await this.output(['-c', 'status.showUntrackedFiles=all', 'worktree', 'remove', '--', path]);
    if (tip !== null) await this.output(['update-ref', '-d', HEADS + branch, tip]);
  }

  /** Throws if this worktree has work that git would delete with it, without a word. */
  private async checkNothingOverlooked(worktrees: readonly Worktree[]): Promise<void> {
    const { folder } = this;
    const inner = worktrees.find(({ path }) => path !== folder && isWithin(path, folder) && existsSync(path));
    if (inner) throw new SwarmError('refused', `${folder} holds another worktree, ${inner.path}.`);
    const [hidden, ignored] = await Promise.all([this.hiddenEdits(), this.ignoredFiles()]);
    if (hidden.length > 0)
      throw new SwarmError('refused', `${folder} has edits to ${listSome(hidden)}, which git was told to overlook.`);
    const repository = ignored.find((file) => file.endsWith('/'));
    if (repository) throw new SwarmError('refused', `${folder} holds another git repository, ${repository}.`);
    const unreadable = ignored.find((file) => file.includes('\uFFFD'));
    if (unreadable)
      throw new SwarmError(
        'refused',
        `${folder} holds ${unreadable}, whose name is not UTF-8, so a change to it would go unseen.`,
      );
  }
}
