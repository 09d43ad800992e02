/**
 * Carries out one step for one task. Each step can be done again after a kill, and ends in one change of the team's files,
 * which is dropped if the owner has decided something about the task meanwhile.
 */
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { messageOf, SwarmError } from '../../../model/errors.ts';
import { fingerprint } from '../../../model/fingerprint.ts';
import { graphOf } from '../../../model/graph.ts';
import { isRefusal, type Plan, throwIfRefused } from '../../../model/plan.ts';
import { maskSecrets } from '../../../model/secrets.ts';
import type { Task } from '../../../model/snapshot.ts';
import { listSome, oneLine, shorten } from '../../../model/text.ts';
import type { WorkGit } from '../../../programs/git/work-git.ts';
import { isAtWork } from '../../shared/agent-lifecycle.ts';
import { prepareWorktree, worktreePathFor } from '../../shared/worktree.ts';
import { planTaskChange, type TaskChange } from '../changes/change-task.ts';
import { planEscalation } from '../changes/escalate.ts';
import { freshTask, type PlanContext, runEdit } from '../changes/plan-context.ts';
import { type Failure, parseRun, type Run, type Work, withWork, workOn } from '../formats/run-file.ts';
import type { Status } from '../formats/status.ts';
import { slugOf } from '../layout.ts';
import type { TaskStep } from './next-steps.ts';
import { workerPrompt } from './prompts.ts';
import type { RunContext } from './run-context.ts';

/** An agent's words are cut to this length in the team's files and in later prompts. */
const LONGEST_TEXT = 4000;
const forTheRecord = (text: string) => shorten(maskSecrets(text), LONGEST_TEXT);

type Checkout = NonNullable<Work['checkout']>;

export class TaskSteps {
  /** The revision of the task's work that this step was chosen for, or that it has written since. */
  revision: number;
  private readonly task: Task | undefined;
  private readonly git: WorkGit;

  constructor(
    private readonly context: RunContext,
    private readonly id: string,
    private run: Run,
    private readonly tasks: readonly Task[],
    /** It aborts when the run stops, and when the owner overtakes the step. */
    private readonly signal: AbortSignal,
  ) {
    this.task = graphOf(tasks).task(id);
    this.revision = this.work?.revision ?? 0;
    this.git = context.git;
  }

  private get work(): Work | undefined {
    return workOn(this.run, this.id);
  }

  private get prepare(): string | null {
    return this.context.source.context.settings.start.prepare;
  }

  private asPrepared(checkout: Checkout): Checkout {
    return { ...checkout, isPrepared: true, preparedBy: this.prepare };
  }

  carryOut(step: TaskStep): Promise<unknown> {
    const { id } = this;
    switch (step.is) {
      case 'give out':
        return this.giveOut();
      case 'start':
        return this.start().catch((error) => this.failFor(error, 'Its agent could not be started: ', true));
      case 'hand over':
        return this.handOver().catch((error) => this.failFor(error, 'No worktree could be made for it: ', true));
      case 'stop':
        return this.stop();
      case 'report': {
        const report = step.report === null ? null : forTheRecord(step.report);
        const summary = `${id} is finished, and is being checked`;
        return this.change({ stage: 'checking', report }, 'in_progress', { summary, event: { action: 'check' } });
      }
      case 'check':
        return this.check().catch((error) => this.failFor(error, 'Its work could not be merged: ', true));
      case 'fail':
        return step.failure.isTimeout ? this.timeOut(step.failure) : this.fail(step.failure);
      case 'requeue':
        return this.change({ stage: 'resting' }, 'pending');
      case 'escalate':
        return this.escalate();
      case 'rest':
        return this.change({ stage: 'resting' });
    }
  }

  /** The agent is named before it is started, so that a runner which is killed in between finds it again. */
  private async giveOut(): Promise<void> {
    const { id, task, context } = this;
    const checkout = this.work?.checkout ?? (await this.newCheckout());
    const isGivenOut = await this.commit((plan, run) => {
      const isApproved = workOn(run, id)?.stage === 'approved';
      const isReady = graphOf(plan.view.tasks).task(id)?.status === task?.status;
      if (!isReady || run.ending !== null || (plan.team.mode === 'commander' && !isApproved)) return null;
      // Two projects may run tasks of the same name at once.
      const unique = `${fingerprint([context.source.layout.project, run.branch]).slice(-4)}-${run.agents + 1}`;
      const agent = `${slugOf(id).slice(0, 24).replace(/-$/, '')}-${unique}`;
      const next = withWork({ ...run, agents: run.agents + 1 }, id, {
        stage: 'starting',
        agent,
        checkout,
        report: null,
      });
      const program = context.programFor(task?.agent ?? null);
      const fields = { owner: task?.agent, program, branch: checkout.branch };
      const summary = `${id} goes to ${task?.agent ? `${task.agent} on ` : ''}${program}, in ${checkout.folder}`;
      return planTaskChange(plan, id, 'in_progress', { summary, event: { action: 'claim', fields } }, next);
    });
    if (!isGivenOut) context.startsLeft++;
  }

  private async newCheckout(): Promise<Checkout> {
    const { project } = this.context.source.layout;
    const stem = /^\w+(-\w+)*$/.test(this.id) ? this.id : `${slugOf(this.id)}-${fingerprint(this.id).slice(-4)}`;
    for (let number = 1; ; number++) {
      const branch = `agent/${stem}${number === 1 ? '' : `.${number}`}`;
      const folder = worktreePathFor(project, branch);
      if (!existsSync(folder) && (await this.git.tipOf(branch)) === null) return { branch, folder, isPrepared: false };
    }
  }

  /** Makes the task's worktree, or brings the one that it has up to date. It gives the files that are in conflict there. */
  private async openCheckout(checkout: Checkout): Promise<string[]> {
    const { branch, folder } = checkout;
    const { git, context, signal } = this;
    const isNew = (await git.tipOf(branch)) === null;
    if (isNew)
      await git.output([
        'branch',
        '--no-track',
        '--create-reflog',
        branch,
        `refs/heads/${await context.currentBranch()}`,
      ]);
    const isPrepared = checkout.isPrepared && checkout.preparedBy === this.prepare && existsSync(folder);
    await context.inTurn('worktrees', () => git.addWorktree(folder, branch));
    const conflicts = isNew ? [] : await git.in(folder).beginMerge(`refs/heads/${await context.currentBranch()}`);
    if (!isPrepared) await prepareWorktree(context.source.context, folder, { signal, output() {} });
    return conflicts;
  }

  private async start(): Promise<void> {
    const { task, tasks, run, context } = this;
    const { agent: name, checkout } = this.work ?? {};
    if (!task || !name || !checkout) throw new Error(`${this.id} was not given out`);
    if (!context.agents.progressOf(name)) {
      const conflicts = await this.openCheckout(checkout);
      if (this.signal.aborted) return;
      const prompt = workerPrompt({ task, tasks, run, role: context.definitionOf(task.agent), conflicts });
      await context.agents.start({
        name,
        program: context.programFor(task.agent),
        folder: context.projectIn(checkout.folder),
        prompt,
      });
    }
    await this.change({ stage: 'working', checkout: this.asPrepared(checkout) });
  }

  private async handOver(): Promise<void> {
    const checkout = this.work?.checkout ?? (await this.newCheckout());
    if (!this.work?.checkout && !(await this.change({ checkout }))) return;
    await this.openCheckout(checkout);
    if (await this.change({ checkout: this.asPrepared(checkout) }))
      this.context.say(
        `${this.id} is yours. Work on it in ${this.context.projectIn(checkout.folder)}, and then complete it`,
      );
  }

  private async stop(): Promise<void> {
    await this.context.agents.remove(this.work?.agent ?? '');
    await this.change({ agent: null });
  }

  /** An agent can mend conflict markers and what a pre-commit hook finds. A refused message or signature is not its doing. */
  private async canAgentMend(error: unknown, { folder }: Checkout): Promise<boolean> {
    if (error instanceof SwarmError && error.code === 'refused') return true;
    const hook = this.git.in(folder).output(['hook', 'run', '--ignore-missing', 'pre-commit']);
    return hook.then(
      () => false,
      () => true,
    );
  }

  private async check(): Promise<unknown> {
    const { id, task, context } = this;
    const { checkout, report = null } = this.work ?? {};
    if (!task || !checkout) throw new Error(`${id} has no work to check`);
    const needsOwner = report === null;
    const title = oneLine(task.title);
    const commit = await this.commitWork(checkout, `${title}\n\nTask: ${id}\n`).catch(
      async (error) => void (await this.failFor(error, '', needsOwner || !(await this.canAgentMend(error, checkout)))),
    );
    if (!commit) return;
    const red = await context.gate(context.projectIn(checkout.folder), commit, this.signal);
    if (red) return this.fail({ error: red, isTimeout: false, needsOwner });

    const isMerged = await context.inTurn('merge', async () => {
      const tip = await context.tip();
      const from = await this.git.mergeBase(tip, commit);
      const merge = await this.git.merge(tip, commit, `Merge ${id}: ${title}`, from);
      if (merge.is === 'merged')
        return this.markDone(checkout, merge.commit, await this.git.filesBetween(from ?? tip, commit));
      const error = `Its changes conflict with the work of other tasks, in ${listSome(merge.files, 10)}.`;
      await this.fail({ error, isTimeout: false, needsOwner });
      return false;
    });
    if (isMerged && this.run.ending === null) await this.removeWorktree(checkout);
  }

  /** Files that git ignores are in no commit, so their worktree stays until the owner accepts a result that names them. */
  private async removeWorktree({ folder }: Checkout): Promise<void> {
    const { context, git } = this;
    // Git removes no worktree that still has a change or an untracked file. Such a one stays, and so does the branch.
    const remove = ['-c', 'status.showUntrackedFiles=all', 'worktree', 'remove', '--', folder];
    try {
      if ((await git.in(folder).ignored()).length === 0) await context.inTurn('worktrees', () => git.output(remove));
    } catch {
      context.say(`${basename(folder)} stays, since it has files that are not committed`);
    }
  }

  private async commitWork({ folder, branch, isPrepared }: Checkout, message: string): Promise<string> {
    // The run itself removed the worktree of a task that was merged and has not been worked on since.
    if (this.work?.wasMerged && !isPrepared)
      await this.context.inTurn('worktrees', () => this.git.addWorktree(folder, branch));
    // In a folder that is no worktree, git would commit to whatever repository is around it.
    if (!existsSync(join(folder, '.git'))) throw new Error(`Its worktree, ${folder}, is gone.`);
    return this.git.in(folder).commitAll(message);
  }

  private async markDone(checkout: Checkout, head: string, files: string[]): Promise<boolean> {
    const { id, context } = this;
    const outputs = files.slice(0, 100);
    const gate = this.run.settings.gate === null ? undefined : 'passed';
    const done: TaskChange = {
      summary: `${id} is done and merged`,
      event: { action: 'done' },
      report: { outputs, gate },
    };
    const work: Partial<Work> = {
      stage: 'merged',
      wasMerged: true,
      checkout: { ...checkout, isPrepared: false },
      failure: null,
    };
    const isDone = await this.commit((plan, run) =>
      planTaskChange(plan, id, 'done', done, withWork({ ...run, head }, id, work)),
    );
    await context.currentBranch();
    return isDone;
  }

  private failFor(error: unknown, lead: string, needsOwner: boolean): Promise<boolean> {
    return this.fail({ error: lead + messageOf(error), isTimeout: false, needsOwner });
  }

  /** An agent that has answered, or has begun to wait, since the last look does not lose its attempt. */
  private async timeOut(failure: Failure): Promise<void> {
    const { agents } = this.context;
    await agents.look();
    if (isAtWork(agents.progressOf(this.work?.agent ?? ''))) await this.fail(failure);
  }

  /** What needs the owner was no attempt of an agent's, so it is not counted. */
  private async fail(given: Failure): Promise<boolean> {
    if (this.signal.aborted) return false;
    const { id, task, context } = this;
    const failure = { ...given, error: forTheRecord(given.error) };
    if (failure.needsOwner) return this.change({ stage: 'failed', failure });
    const attempts = (task?.attempts ?? 0) + 1;
    return this.change({ stage: 'failed', failure }, 'in_progress', {
      summary: `${id} failed on attempt ${attempts} of ${Math.max(attempts, context.maxAttempts)}: ${shorten(oneLine(failure.error), 200)}`,
      fields: { attempts },
      event: { action: 'attempt', fields: { attempts }, note: shorten(failure.error, 500) },
    });
  }

  private escalate(): Promise<boolean> {
    const { id, task, context } = this;
    const { error = '', isTimeout = false, needsOwner = true } = this.work?.failure ?? {};
    const summary = `${id} waits for your decision: ${shorten(oneLine(error), 200)}`;
    if (needsOwner || (task?.attempts ?? 0) < context.maxAttempts)
      return this.change({ stage: 'resting' }, 'failed', { summary, event: { action: 'failed', note: error } });
    return this.commit((plan, run) => {
      const change = planEscalation(plan, id, { reason: isTimeout ? 'timeout' : 'max_attempts', error, waiter: null });
      const edit = runEdit(plan, withWork(run, id, { stage: 'resting' }));
      return isRefusal(change) ? change : { ...change, summary, edits: [...change.edits, edit] };
    });
  }

  /** Changes the task's work and, with a status, its file. A change with no words of its own is not logged or printed. */
  private change(work: Partial<Work>, status?: Status, words?: TaskChange): Promise<boolean> {
    return this.commit((plan, run) => {
      const next = withWork(run, this.id, work);
      if (status)
        return planTaskChange(
          plan,
          this.id,
          status,
          words ?? { summary: `Put ${this.id} back in the queue`, event: { action: 'requeue' } },
          next,
        );
      return { summary: '', edits: [runEdit(plan, next)], quiet: true };
    });
  }

  /** Says whether the change was made. It is not, if the work or the task's file has changed since the step was chosen. */
  private async commit(plan: (context: PlanContext, run: Run) => Plan | null): Promise<boolean> {
    const { id, task, context } = this;
    const isMade = await context.commit((fresh) => {
      const run = fresh.files.parse(fresh.team.layout.run, parseRun);
      if (!run || (workOn(run, id)?.revision ?? 0) !== this.revision) return null;
      const now = task && throwIfRefused(freshTask(fresh, id)).task;
      return now?.nativeStatus === task?.nativeStatus && now?.agent === task?.agent ? plan(fresh, run) : null;
    });
    if (isMade) this.run = context.currentRun() ?? this.run;
    if (isMade) this.revision++;
    return isMade;
  }
}
