/**
 * Landing an agent's work. All that can refuse it is tried first on a scratch copy of git's index and objects, so that a
 * refusal changes nothing. Each later step can be repeated, so a landing that was cut short is finished by the next.
 */

import { findRepository } from '../../../files/git-repository.ts';
import { tryStat } from '../../../files/try-stat.ts';
import type { Outcome } from '../../../model/action.ts';
import { messageOf, SwarmError } from '../../../model/errors.ts';
import { fingerprint } from '../../../model/fingerprint.ts';
import { isWithin, listSome, plural, shellQuote } from '../../../model/text.ts';
import { ScratchGit } from '../../../programs/git/scratch-git.ts';
import { type IgnoredFiles, WorkGit } from '../../../programs/git/work-git.ts';
import type { JobFor } from '../../handler.ts';
import { revealHidden } from '../../shared/evidence/reveal-hidden.ts';
import { DIFF_LIMITS } from '../../shared/work.ts';
import { checkMergeHook } from '../../shared/worktree.ts';
import type { LAND, RESOLVE } from '../actions/work.ts';
import type { RunningAgent } from '../running-agent.ts';
import { givePrompt } from '../sending/give-prompt.ts';
import { withCheckedAgent } from '../sending/typing-guard.ts';
import type { RunningAgents } from '../source.ts';
import { forgetAgent, stopAgent } from './lifecycle.ts';

type LandJob = JobFor<typeof LAND>;

/** An agent's worktree, and the branch that its work goes into. */
interface Route {
  git: WorkGit;
  /** The main checkout, or the bare repository. It outlasts the worktree. */
  main: WorkGit;
  branch: string;
  into: string;
  intoTip: string;
}

/** What landing would do now. */
interface Trial {
  /** The worktree's files, committed or not. */
  tree: string;
  /** The commit that the work and its target share. The target gets all that the work has changed since. */
  base: string | null;
  conflicts: string[];
  /** The files of the target that the merge changes. */
  files: string[];
  diff: string;
}

const refused = (message: string) => new SwarmError('refused', message);

async function routeOf({ id, folder }: RunningAgent, { context }: RunningAgents, signal: AbortSignal): Promise<Route> {
  if (!tryStat(folder)) throw refused(`${id}'s folder, ${folder}, does not exist.`);
  const repository = findRepository(folder);
  if (!repository?.isLinked) {
    throw refused(`${id} has no worktree of its own: the changes in ${folder} may be yours too. Commit them with git.`);
  }
  const git = new WorkGit(context.run, repository.root, { signal });
  await git.checkNoConflict();
  const [branch, [first]] = await Promise.all([git.branch(), git.worktrees()]);
  if (branch === null) throw refused(`${repository.root} is on no branch.`);
  const into = await git.targetOf(branch);
  const intoTip = into === null ? null : await git.tipOf(into);
  if (into === null || intoTip === null || !first) throw refused(`It is not known which branch ${branch} came from.`);
  return { git, main: git.in(first.path), branch, into, intoTip };
}

function tryLanding(
  { git, intoTip }: Route,
  { context }: RunningAgents,
  signal: AbortSignal,
  withDiff: boolean,
): Promise<Trial> {
  return ScratchGit.with(context.run, git.folder, { signal, asCommitted: true }, async (scratch) => {
    const tree = await scratch.workingTree();
    const commit = await scratch.commitOfTree(tree);
    const [{ tree: merged, conflicts }, base] = await Promise.all([
      scratch.mergeTrees(intoTip, commit),
      scratch.mergeBase(intoTip, commit),
    ]);
    const patch = ['diff-tree', '-r', '--patch', '--find-renames', '--no-ext-diff', '--no-textconv', intoTip, merged];
    const settings = ['-c', 'core.quotePath=false', '-c', `core.bigFileThreshold=${DIFF_LIMITS.fileBytes}`];
    const [files, diff] = await Promise.all([
      scratch.filesBetween(intoTip, merged),
      withDiff && conflicts.length === 0 ? scratch.output([...settings, ...patch]) : '',
    ]);
    return { tree, base, conflicts, files, diff };
  });
}

export async function landAgent(job: LandJob, source: RunningAgents, message: string): Promise<Outcome> {
  const { ref, name } = job.selection.agent;
  const known = source.find(ref);
  if (!known) throw refused(`${name} is no longer known.`);
  if (job.inputs.tree === undefined && job.confirmedAtTerminal && !job.dryRun) {
    throw refused(`${name}'s diff was not shown. Nothing was changed.`);
  }
  if (!known.ended) return withCheckedAgent(job, source, (running) => land(job, source, running, message));
  return source.memory.withLock(known.key, async () => {
    await source.lookAgain();
    job.checkBasis();
    return land(job, source, known, message);
  });
}

async function land(job: LandJob, source: RunningAgents, agent: RunningAgent, message: string): Promise<Outcome> {
  const { name, id, ref } = job.selection.agent;
  const route = await routeOf(agent, source, job.signal);
  const { git, main, branch, into } = route;
  const others = source.running.filter(
    (each) => each.key !== agent.key && !each.ended && isWithin(each.folder, git.folder),
  );
  const busy = others.find(({ status }) => status.state === 'working' || status.state === 'asking');
  if (busy) throw refused(`${busy.id} is working in ${git.folder} too. Nothing was changed.`);

  const [uncommitted, ignored] = await Promise.all([git.uncommitted(), git.describeIgnored()]);
  // git lists a repository inside the worktree as a folder, and would commit a link to it in place of its files.
  const nested = uncommitted.find((file) => file.endsWith('/'));
  if (nested) {
    const cause = `${nested} in ${git.folder} is a git repository of its own, so its files would not land`;
    throw refused(`${cause}. Ignore it, make it a submodule, or remove its .git. Nothing was changed.`);
  }

  const trial = await tryLanding(route, source, job.signal, job.dryRun);
  const tree = checkAsSeen(job, route, trial, ignored);
  source.overlaps.noteLandingConflict(agent, trial.conflicts.length > 0 ? { into, files: trial.conflicts } : null);
  if (trial.conflicts.length > 0) {
    const offer = `To hand it to ${name}, take its item in the inbox or run: swarmtop agent resolve ${shellQuote(id)}`;
    throw refused(
      `${branch} conflicts with ${into} in ${listSome(trial.conflicts, 20)}. Nothing was changed. ${offer}`,
    );
  }
  await git.checkNotInTheWay(into, trial.files);
  const keeps = job.inputs.keep === true || others.length > 0;
  const warnings =
    others.length > 0 ? [`The worktree stays, as ${listSome(others.map((each) => each.id))} is in it too.`] : [];
  const data = { source: job.selection.agent.source, id, branch, into, tree, files: trial.files };
  if (job.dryRun) {
    const { diff, notes } = showable(trial.diff, name);
    return {
      summary: describe(route, { ...trial, uncommitted, ignored: ignored.names }, keeps ? null : name),
      data,
      diff,
      warnings: [...warnings, ...notes],
    };
  }

  const commit = await commitAndMerge(job, source, route, trial, message);
  const merged = trial.files.length > 0 ? `Merged ${branch} into ${into}` : `${into} has all of ${branch}`;
  job.record(merged, id);
  source.overlaps.recheck();
  const outcome = { summary: merged, data: { ...data, commit, removed: false }, warnings };
  if (keeps) return outcome;
  try {
    job.progress(`Stopping ${name} and removing its worktree`);
    if (!agent.ended) await stopAgent(source, agent);
    await checkIgnoredAsSeen(git, tree);
    await main.removeMerged(git.folder, branch, into);
  } catch (error) {
    return { ...outcome, warnings: [`The worktree stays. ${messageOf(error)}`] };
  }
  await source.lookAgain();
  await forgetAgent(source, ref);
  return { summary: `${merged}, and removed ${name} with its worktree`, data: { ...outcome.data, removed: true } };
}

/**
 * Gives the value of `--tree` for this landing, and throws if the job has another. The target's tip is no part of it,
 * because the target moves forward when several agents land from one prompt. It ends in the stamp of the ignored files.
 * An ignored file that was only rewritten, such as a server's log, does not stop the merge, but keeps the worktree.
 */
function checkAsSeen(
  { inputs, selection }: LandJob,
  { git, into }: Route,
  trial: Trial,
  ignored: IgnoredFiles,
): string {
  const toMerge = `${trial.tree}:${fingerprint([into, trial.base, ignored.listStamp])}:`;
  if (inputs.tree === undefined) return toMerge + ignored.stamp;
  if (inputs.tree.startsWith(toMerge)) return inputs.tree;
  const changed = inputs.tree.startsWith(trial.tree)
    ? `What ${into} would get, or what git ignores in ${git.folder},`
    : `${selection.agent.name}'s work`;
  throw refused(`${changed} has changed since its diff was shown. Nothing was changed; look again.`);
}

async function checkIgnoredAsSeen(git: WorkGit, tree: string): Promise<void> {
  const { stamp, newest } = await git.describeIgnored();
  if (tree.endsWith(stamp)) return;
  const hint = newest === null ? '' : ` (the newest file is ${newest})`;
  throw refused(
    `What git ignores in ${git.folder} has changed meanwhile${hint}. Copy what you need, stop whatever writes there, and land again.`,
  );
}

async function commitAndMerge(
  job: LandJob,
  { context }: RunningAgents,
  { git, branch, into }: Route,
  { tree, base }: Trial,
  message: string,
): Promise<string> {
  job.progress(`Committing on ${branch}`);
  const head = await git.commitAll(message).catch((error) => {
    throw new SwarmError('failed', `${messageOf(error)} Nothing was merged, and the work stays in its worktree.`);
  });
  if ((await git.treeOf(head)) !== tree) {
    const cause = 'its files changed as they were committed, perhaps through a hook';
    throw refused(`The work is committed on ${branch}, but ${cause}. Nothing was merged; look again.`);
  }
  const ours = await git.tipOf(into);
  if (ours === null || (base !== null && !(await git.isAncestor(base, ours)))) {
    throw refused(`${into} has just lost commits that ${branch} would bring back. Nothing was merged; look again.`);
  }
  const merge = await git.merge(ours, head, `Merge branch '${branch}'`);
  if (merge.is === 'conflict')
    throw refused(`${into} has just moved, and now conflicts in ${listSome(merge.files, 20)}. Nothing was merged.`);
  await checkMergeHook(context, git, { target: into, ours, theirs: head }, job);
  if (merge.commit !== ours) await git.fastForward(into, merge.commit);
  return merge.commit;
}

/** A diff that is cut would let the rest land unseen. */
function showable(diff: string, name: string): { diff: string; notes: string[] } {
  if (diff.length > DIFF_LIMITS.characters) {
    const limit = `${DIFF_LIMITS.characters / 2 ** 20} MB`;
    throw refused(`${name}'s diff is over ${limit}, too large to show. Read it with git, and then land it with --yes.`);
  }
  const { text, notes } = revealHidden(diff);
  return { diff: text, notes };
}

/** The question that the owner answers. `stopped` is the agent to stop, unless it is kept. */
function describe(
  { git, branch, into }: Route,
  { files, uncommitted, ignored }: Record<'files' | 'uncommitted' | 'ignored', string[]>,
  stopped: string | null,
): string {
  const first = uncommitted.length > 0 ? `Commit ${plural(uncommitted.length, 'file')} and merge` : 'Merge';
  const merge = `${first} ${branch} into ${into}, which changes ${files.length > 0 ? plural(files.length, 'file') : 'nothing'} there.`;
  if (stopped === null) return merge;
  const alsoGone = ignored.length > 0 ? `, with what git ignores there: ${ignored.join(', ')}` : '';
  return `${merge} Then stop ${stopped}, and remove its branch and ${git.folder}${alsoGone}.`;
}

export function handOverConflict(job: JobFor<typeof RESOLVE>, source: RunningAgents): Promise<Outcome> {
  const { name, id } = job.selection.agent;
  return withCheckedAgent(job, source, async (agent, checked) => {
    const route = await routeOf(agent, source, job.signal);
    const { branch, into } = route;
    const { conflicts } = await tryLanding(route, source, job.signal, false);
    if (conflicts.length === 0) {
      source.overlaps.noteLandingConflict(agent, null);
      throw refused(`${branch} does not conflict with ${into}. Nothing was sent.`);
    }
    const prompt = [
      `Your work on the branch ${branch} conflicts with the branch ${into} in these files:`,
      ...conflicts.slice(0, 50).map((file) => `- ${JSON.stringify(file)}`),
      `Commit your work, merge ${into} into your branch, resolve the conflicts so that the intent of both sides is kept, and commit the merge. Leave ${into} itself as it is.`,
    ].join('\n');
    const summary = `Asked ${name} to resolve its conflict with ${into}`;
    const data = { source: job.selection.agent.source, id, files: conflicts };
    if (job.dryRun) return { summary, data, diff: prompt };
    const { taken, note } = await givePrompt(source, agent, checked, { text: prompt });
    job.record(summary, id);
    if (taken) source.overlaps.noteLandingConflict(agent, null);
    return { summary, data: { ...data, taken }, delivery: Promise.resolve({ told: taken, note }) };
  });
}
