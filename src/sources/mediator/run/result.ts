/** The end of a run: its result, and the owner's verdict on it. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Outcome } from '../../../model/action.ts';
import { messageOf, SwarmError } from '../../../model/errors.ts';
import { type Edit, refuse } from '../../../model/plan.ts';
import { maskSecrets } from '../../../model/secrets.ts';
import type { Task } from '../../../model/snapshot.ts';
import { listSome, oneLine, plural, printableJson } from '../../../model/text.ts';
import { toIso } from '../../../model/time.ts';
import { isFinished } from '../../../model/vocabulary.ts';
import type { WorkGit } from '../../../programs/git/work-git.ts';
import { checkMergeHook, prepareWorktree, worktreePathFor } from '../../shared/worktree.ts';
import { commitTeamPlan, type MediatorJob } from '../changes/commit-plan.ts';
import { logEdit, type PlanContext, runEdit } from '../changes/plan-context.ts';
import { parseRun, type Run, workOn } from '../formats/run-file.ts';
import type { MediatorSource } from '../source.ts';
import { CANDIDATE_SUBJECT } from '../vocabulary.ts';
import { gitAtRoot, type RunContext } from './run-context.ts';

const removeCandidate = ({ team }: PlanContext): Edit => ({ op: 'remove', path: team.layout.candidate });

/** Tasks that pass the gate one by one can fail it together, so the merged work goes through it once more. */
export async function presentResult(context: RunContext, signal: AbortSignal): Promise<void> {
  const commit = await context.tip();
  const head = context.currentRun()?.head;
  const red = context.needsGate(commit) ? await gateInNewWorktree(context, commit, signal).catch(messageOf) : null;
  const found = await ignoredInMergedWork(context);
  // The run lists its work in the order in which the tasks happened to finish.
  const ignored = found.map(({ text }) => text).sort();
  if (signal.aborted) return;
  await context.commit((plan) => {
    const run = plan.files.parse(plan.team.layout.run, parseRun);
    const { tasks } = plan.view;
    if (!run || run.head !== head || run.ending !== null || !tasks.every(({ status }) => isFinished(status)))
      return null;
    const outcome = red === null ? 'passed' : 'failed';
    const gate = run.settings.gate === null ? 'there is no gate' : `the gate ${outcome}`;
    const skipped = tasks.filter(({ status }) => status === 'skipped');
    const counts = `${plural(tasks.length - skipped.length, 'task')} done, ${skipped.length} skipped`;
    const alsoGone = ignored.length > 0 ? `, and deletes what git ignores in the worktrees: ${ignored.join('; ')}` : '';
    const text = candidateText(run, commit, tasks, { red: red && maskSecrets(red), ignored }, plan.now);
    return {
      summary: `The result waits for your verdict: ${counts}, and ${gate}. \`swarmtop candidate accept\` merges it into ${run.target}${red === null ? '' : ' all the same'}${alsoGone}`,
      subject: CANDIDATE_SUBJECT,
      edits: [
        { op: 'write', path: plan.team.layout.candidate, text },
        runEdit(plan, { ...run, result: commit, ignoredStamps: found.map(({ stamp }) => stamp) }),
        logEdit(plan, { action: 'result', fields: { commit }, note: `${counts}, and ${gate}` }),
      ],
    };
  });
}

/** `text` is such as `/code/shop-api: .env, dist/ (3 files)`. It gives `null` if git ignores nothing there. */
async function describeIgnored(git: WorkGit, folder: string): Promise<{ text: string; stamp: string } | null> {
  if (!existsSync(join(folder, '.git'))) return null;
  const { names, stamp } = await git.in(folder).describeIgnored();
  return names.length > 0 ? { text: `${folder}: ${names.join(', ')}`, stamp } : null;
}

/** What git ignores in the worktrees that accepting removes. The last task's worktree may be going just now. */
function ignoredInMergedWork(context: RunContext) {
  return context.inTurn('worktrees', async () => {
    const found = [];
    for (const { stage, checkout } of context.currentRun()?.work ?? []) {
      const ignored = stage === 'merged' && checkout && (await describeIgnored(context.git, checkout.folder));
      if (ignored) found.push(ignored);
    }
    return found;
  });
}

async function gateInNewWorktree(context: RunContext, commit: string, signal: AbortSignal): Promise<string | null> {
  const { git, source } = context;
  const { project } = source.layout;
  const folder = worktreePathFor(project, `result-${commit.slice(0, 8)}`);
  if (!existsSync(folder)) await git.output(['worktree', 'add', '--quiet', '--detach', '--', folder, commit]);
  try {
    await prepareWorktree(source.context, folder, { signal, output() {} });
    return await context.gate(context.projectIn(folder), commit, signal);
  } finally {
    await git
      .output(['worktree', 'remove', '--', folder])
      .catch(() => context.say(`${folder} stays, since the gate left files in it`));
  }
}

/** Says so where a task's status would mislead about what the result holds. */
function remarkOn({ id, status }: Task, run: Run): string {
  const work = workOn(run, id);
  if (status === 'skipped')
    return work?.wasMerged ? ' (but what was merged before it was reopened is in the result)' : '';
  if (!work?.checkout) return ' (not by this run)';
  return work.stage === 'merged' ? '' : ` (but its work in ${work.checkout.folder} is not in the result)`;
}

/** The fields are those of the plugin's own results. Every value is JSON, so no agent's text can add a field. */
function candidateText(
  run: Run,
  commit: string,
  tasks: readonly Task[],
  { red, ignored }: { red: string | null; ignored: string[] },
  now: number,
): string {
  const named = (status: Task['status']) =>
    tasks
      .filter((task) => task.status === status)
      .map((task) => `${task.id}: ${oneLine(task.title)}${remarkOn(task, run)}`);
  const passed = run.settings.gate === null ? 'unchecked' : 'passed';
  const fields = {
    quality: red === null ? passed : 'failed',
    gate: run.settings.gate ?? 'none',
    integration_errors: red === null ? [] : [red],
    ...(run.wasRejected && { rejected_before: 'This result has the work of the one that you rejected.' }),
    skipped: named('skipped'),
    done: named('done'),
    artifacts: [run.branch],
    commit,
    merges_into: run.target,
    ...(ignored.length > 0 && { deleted_on_accept: ignored }),
    task_failures: [],
    conflicts: [],
    rollback_hint: `Nothing is merged until you accept. Rejecting keeps the work on ${run.branch}.`,
  };
  const value = (text: string) => printableJson(text).replaceAll('`', '\\u0060');
  const lines = Object.entries(fields).map(([key, given]) => {
    if (!Array.isArray(given)) return `${key}: ${value(given)}`;
    return given.length === 0 ? `${key}: []` : [`${key}:`, ...given.map((each) => `  - ${value(each)}`)].join('\n');
  });
  return `# ${toIso(now)}\n${lines.join('\n')}\n`;
}

export async function withdrawResult(context: RunContext): Promise<void> {
  await context.commit((plan) => {
    const run = plan.files.parse(plan.team.layout.run, parseRun);
    const summary = 'The result is withdrawn, since there is more to do';
    return run && { summary, edits: [removeCandidate(plan), runEdit(plan, { ...run, result: null })] };
  });
}

/** The merge comes before the record of it. After a kill in between, accepting again merges nothing and finishes. */
export async function acceptRun(job: MediatorJob, source: MediatorSource): Promise<Outcome> {
  job.checkBasis();
  const { run, candidate } = source.team;
  if (!run?.result) throw new SwarmError('refused', 'No result waits.');
  const { branch, target, result } = run;
  const git = gitAtRoot(source);
  const [tip, ours] = await Promise.all([git.tipOf(branch), git.tipOf(target)]);
  if (tip !== null && tip !== result)
    throw new SwarmError(
      'refused',
      `${branch} has moved since its result was made. Nothing was merged. Pause the run and start it again, for a new result.`,
    );
  if (ours === null) throw new SwarmError('refused', `There is no branch ${target} to merge into. Nothing was merged.`);
  const merge = await git.merge(ours, result, `Merge the agent team's work\n\nBranch: ${branch}`);
  if (merge.is === 'conflict') {
    const cause = `The result conflicts with ${target} in ${listSome(merge.files, 10)}`;
    throw new SwarmError(
      'refused',
      `${cause}. Nothing was merged. Resolve it with \`git merge ${branch}\`, and accept again.`,
    );
  }
  if (!job.dryRun) await checkMergeHook(source.context, git, { target, ours, theirs: result }, job);
  job.checkBasis();
  if (!job.dryRun && merge.commit !== ours) await git.fastForward(target, merge.commit);
  const accepted = await commitTeamPlan(job, source, (context) => ({
    summary: `Merged the result into ${target}`,
    subject: CANDIDATE_SUBJECT,
    edits: [
      logEdit(context, { action: 'run_verdict', subject: 'accept', fields: { commit: result, into: target } }),
      removeCandidate(context),
      { op: 'remove', path: source.layout.run },
    ],
    data: { verdict: 'accept', branch: target, commit: merge.commit },
    final: 'it is a merge; take that back with git',
  }));
  return job.dryRun
    ? accepted
    : {
        ...accepted,
        warnings: [...(accepted.warnings ?? []), ...(await removeMergedWork(git, run, candidate?.value.deleted ?? []))],
      };
}

/** Removes the branches that the owner's now has, and names the work that stays. `named` are the ignored files that may go. */
async function removeMergedWork(
  git: WorkGit,
  { work, branch, target, ignoredStamps = [] }: Run,
  named: readonly string[],
): Promise<string[]> {
  const kept: string[] = [];
  const deleted: string[] = [];
  const remove = async (checkout: { folder: string; branch: string }) => {
    const ignored = await describeIgnored(git, checkout.folder);
    if (ignored !== null && !(named.includes(ignored.text) && ignoredStamps.includes(ignored.stamp))) return false;
    await git.removeMerged(checkout.folder, checkout.branch, target);
    if (ignored !== null) deleted.push(ignored.text);
    return true;
  };
  for (const { stage, checkout } of work) {
    if (!checkout) continue;
    const isRemoved = stage === 'merged' && (await remove(checkout).catch(() => false));
    if (!isRemoved) kept.push(checkout.folder);
  }
  await git.removeMerged('', branch, target).catch(() => kept.push(branch));
  return [
    ...(deleted.length > 0 ? [`Deleted with the worktrees, as git ignores them: ${deleted.sort().join('; ')}.`] : []),
    ...(kept.length > 0
      ? [
          `These stay, since they may hold work that was not merged, or ignored files that changed after the result: ${listSome(kept.sort(), 10)}. Remove them with git.`,
        ]
      : []),
  ];
}

export function rejectRun(job: MediatorJob, source: MediatorSource, note?: string): Promise<Outcome> {
  return commitTeamPlan(job, source, (context) => {
    const run = context.files.parse(source.layout.run, parseRun);
    if (!run?.result) return refuse('No result waits.');
    return {
      summary: `Rejected the result. Its work stays on ${run.branch}`,
      subject: CANDIDATE_SUBJECT,
      edits: [
        logEdit(context, { action: 'run_verdict', subject: 'reject', fields: { commit: run.result }, note }),
        removeCandidate(context),
        runEdit(context, { ...run, result: null, wasRejected: true, ending: 'rejected' }),
      ],
      data: { verdict: 'reject', note, branch: run.branch },
      final: '`swarmtop run` shows the result again',
    };
  });
}
