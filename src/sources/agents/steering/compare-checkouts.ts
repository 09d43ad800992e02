/** What each checkout of a repository has changed, and whether two checkouts' changes would conflict. */
import { join } from 'node:path';
import { tryStat } from '../../../files/try-stat.ts';
import { ScratchGit } from '../../../programs/git/scratch-git.ts';
import type { Runner } from '../../../programs/run.ts';

export interface Changes {
  tip: string;
  /** The tip of the branch that its work belongs in, which is its own tip if there is none. */
  targetTip: string;
  committed: string[];
  uncommitted: string[];
  files: ReadonlySet<string>;
}

export interface Collision {
  /** Differs once either side has committed, or has touched one of the files. */
  stamp: string;
  files: string[];
  conflicts: string[];
}

export interface WatchedCheckout {
  root: string;
  /** `null` until it has been read, and while git cannot read it. */
  changes: Changes | null;
  /** With the other checkouts, by their roots. Both sides hold the same object. */
  collisions: Map<string, Collision>;
}

/** Reads each of `due` again and compares it with the rest of `all`, for as long as `goOn` says so after each. */
export function compareCheckouts<Checkout extends WatchedCheckout>(
  { run, signal }: { run: Runner; signal: AbortSignal },
  due: readonly Checkout[],
  all: readonly Checkout[],
  goOn: (done: Checkout) => boolean,
): Promise<void> {
  return ScratchGit.with(run, due[0]?.root ?? '', { signal }, async (git) => {
    const commits = new Map<Changes, Promise<string>>();
    const commitOf = (root: string, changes: Changes) => {
      const own = git.in(root);
      const made = commits.get(changes) ?? own.workingTree(changes.uncommitted).then((tree) => own.commitOfTree(tree));
      commits.set(changes, made);
      return made;
    };
    for (const checkout of due) {
      checkout.changes = await readChanges(git.in(checkout.root), checkout.changes).catch(() => null);
      for (const other of all.filter((each) => each !== checkout)) {
        noteCollision(checkout, other, await collisionOf(git, checkout, other, commitOf));
      }
      if (signal.aborted || !goOn(checkout)) return;
    }
  });
}

function noteCollision(one: WatchedCheckout, other: WatchedCheckout, collision: Collision | null): void {
  if (collision) {
    one.collisions.set(other.root, collision);
    other.collisions.set(one.root, collision);
  } else {
    one.collisions.delete(other.root);
    other.collisions.delete(one.root);
  }
}

async function readChanges(git: ScratchGit, before: Changes | null): Promise<Changes | null> {
  const [tip, branch, uncommitted] = await Promise.all([git.commitOf('HEAD'), git.branch(), git.surelyUncommitted()]);
  if (tip === null) return null;
  const target = await git.targetOf(branch);
  const targetTip = (target !== null && (await git.tipOf(target))) || tip;
  let committed = before?.committed ?? [];
  if (before?.tip !== tip || before.targetTip !== targetTip) {
    const fork = tip === targetTip ? tip : await git.mergeBase(tip, targetTip);
    committed = fork === null || fork === tip ? [] : await git.filesBetween(fork, tip);
  }
  return { tip, targetTip, committed, uncommitted, files: new Set([...committed, ...uncommitted]) };
}

async function collisionOf(
  git: ScratchGit,
  one: WatchedCheckout,
  other: WatchedCheckout,
  commitOf: (root: string, changes: Changes) => Promise<string>,
): Promise<Collision | null> {
  const [ours, theirs] = [one.changes, other.changes];
  let files = [...(ours?.files ?? [])].filter((file) => theirs?.files.has(file)).sort();
  if (!ours || !theirs || files.length === 0) return null;
  const stampOf = ({ root, changes }: WatchedCheckout) =>
    [changes?.tip, ...files.map((file) => `${file} ${tryStat(join(root, file))?.ctimeMs}`)].join();
  const stamp = [stampOf(one), stampOf(other)].sort().join();
  const known = one.collisions.get(other.root);
  if (known?.stamp === stamp) return known;
  try {
    const [our, their] = [await commitOf(one.root, ours), await commitOf(other.root, theirs)];
    // What one branch took over from the other is one change, and not two.
    const base = ours.committed.length * theirs.committed.length > 0 ? await git.mergeBase(our, their) : null;
    for (const side of base === null ? [] : [our, their]) {
      const own = new Set(await git.filesBetween(base ?? side, side));
      files = files.filter((file) => own.has(file));
    }
    const conflicts = new Set((await git.mergeTrees(our, their)).conflicts);
    return { stamp, files, conflicts: files.filter((file) => conflicts.has(file)) };
  } catch {
    // An agent was writing just then, or git is too old to try a merge. The files are still known.
    return { stamp: '', files, conflicts: known?.conflicts.filter((file) => files.includes(file)) ?? [] };
  }
}
