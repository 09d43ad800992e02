/** `swarmtop run`: plays the agent team's scheduler. It asks `nextSteps` after every change, and carries the steps out. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Outcome } from '../../../model/action.ts';
import { messageOf, SwarmError } from '../../../model/errors.ts';
import { refuse } from '../../../model/plan.ts';
import { plural } from '../../../model/text.ts';
import { localTime, SECOND } from '../../../model/time.ts';
import { WorkGit } from '../../../programs/git/work-git.ts';
import { thisProcess } from '../../../programs/recorded-process.ts';
import { isAtWork } from '../../shared/agent-lifecycle.ts';
import type { Supervision } from '../../system.ts';
import { commitTeamPlan, type MediatorJob } from '../changes/commit-plan.ts';
import { logEdit, runEdit } from '../changes/plan-context.ts';
import { parseRun, type Run, type RunSettings, workOn } from '../formats/run-file.ts';
import type { MediatorSource } from '../source.ts';
import { undefinedAgentCheck } from '../view/agents.ts';
import { type Ending, nextSteps, type Situation, type Step, type TaskStep } from './next-steps.ts';
import { presentResult, withdrawResult } from './result.ts';
import { RunContext } from './run-context.ts';
import { TaskSteps } from './task-steps.ts';

/** A step that could not be done, as when the team's lock is held, is tried again after this time. */
const RETRY_MS = 2 * SECOND;
/** The loop also wakes this often by itself, to notice a time-out. */
const TICK_MS = SECOND;
const GO_ON = '`swarmtop run` goes on from here';

export async function runTeam(
  job: MediatorJob,
  source: MediatorSource,
  settings: RunSettings,
  maxStarts: number,
): Promise<Outcome> {
  const begun = await beginRun(job, source, settings);
  if (job.dryRun) return begun;
  const say = (event: string) => job.event?.(`${localTime(source.context.now(), 'HH:mm:ss')} ${event}`);
  say(begun.summary);
  let runner: Runner | undefined;
  const supervision = await job.supervise(() => runner?.wake());
  const context = new RunContext(source, supervision, settings, maxStarts, say);
  try {
    runner = new Runner(context, supervision, job.signal);
    return await runner.runToEnd(maxStarts);
  } finally {
    await runner?.settle();
    await context
      .commit((plan) => {
        const run = plan.files.parse(source.layout.run, parseRun);
        return run && { summary: '', edits: [runEdit(plan, { ...run, runner: null })], quiet: true };
      })
      .catch(() => {});
    supervision.stop();
  }
}

/** Records this process as the team's one runner. The action's offer, which is made again under the lock, refuses a second. */
async function beginRun(job: MediatorJob, source: MediatorSource, settings: RunSettings) {
  const { project } = source.layout;
  const git = new WorkGit(source.context.run, project);
  await git.output(['var', 'GIT_COMMITTER_IDENT']);
  const earlier = source.team.run;
  const tip = earlier && (await git.tipOf(earlier.branch));
  // Deleting the branch of a run that has ended is how its owner starts afresh.
  const run = earlier && (tip !== null || earlier.ending === null) ? earlier : await newRun(git, source, settings);
  const begun = await commitTeamPlan(job, source, (context) => {
    const stored = context.files.parse(source.layout.run, parseRun);
    if (stored?.branch !== earlier?.branch) return refuse('Another run has begun meanwhile. Nothing was started.');
    const current = run === earlier ? (stored ?? run) : run;
    const result = current.result === tip && current.settings.gate === settings.gate ? current.result : null;
    return {
      summary: `${run === earlier ? 'Going on with' : 'Began'} the run on ${run.branch}, for ${run.target}`,
      edits: [
        runEdit(context, { ...current, settings, runner: thisProcess(), result, ending: null }),
        ...(result === current.result ? [] : [{ op: 'remove', path: source.layout.candidate } as const]),
        logEdit(context, { action: 'run', fields: { branch: run.branch, parallel: settings.parallel } }),
      ],
      data: { branch: run.branch, target: run.target },
      final: 'a run is ended with abort',
    };
  });
  if (job.dryRun || (run === earlier && tip !== null)) return begun;
  await git.output([
    'update-ref',
    '--create-reflog',
    '-m',
    `branch: Created from ${run.target}`,
    `refs/heads/${run.branch}`,
    run.head,
    '',
  ]);
  const uncommitted = (await git.uncommitted()).filter((file) => !/(^|\/)\.(agent-team|claude|agents)\//.test(file));
  const note = `. The agents do not get your ${plural(uncommitted.length, 'uncommitted file')}`;
  return { ...begun, summary: begun.summary + (uncommitted.length > 0 ? note : '') };
}

async function newRun(git: WorkGit, { context }: MediatorSource, settings: RunSettings): Promise<Run> {
  const [target, head] = await Promise.all([git.branch(), git.commitOf('HEAD')]);
  if (head === null)
    throw new SwarmError('refused', `${git.folder} has no commit yet, and the agents' worktrees start from one.`);
  if (target === null)
    throw new SwarmError('refused', `${git.folder} is on no branch. Check out the one that the result is for.`);
  const branch = `agent-team/integration-${localTime(context.now(), 'yyyyMMdd-HHmmss')}`;
  return {
    version: 1,
    branch,
    target,
    head,
    settings,
    runner: null,
    agents: 0,
    work: [],
    result: null,
    wasRejected: false,
    ending: null,
  };
}

interface StepUnderWay {
  step: Step;
  controller: AbortController;
  ended: Promise<void>;
  steps?: TaskSteps;
}

/** The key of the one step at a time that is about the whole run. No task's id is empty. */
const WHOLE_RUN = '';

class Runner {
  wake = () => {};
  private readonly underWay = new Map<string, StepUnderWay>();
  /** How long each agent has worked. It is not stored, so the time starts again with the runner. */
  private worked = new Map<string, number>();
  private lastLook = performance.now();
  private readonly lastErrors = new Map<string, string>();

  constructor(
    private readonly context: RunContext,
    private readonly supervision: Supervision,
    private readonly signal: AbortSignal,
  ) {}

  async runToEnd(maxStarts: number): Promise<Outcome> {
    const { signal, context } = this;
    signal.addEventListener('abort', () => this.wake());
    while (!signal.aborted) {
      let timer: NodeJS.Timeout | undefined;
      const woken = new Promise<void>((resolve) => {
        this.wake = resolve;
        timer = setTimeout(resolve, TICK_MS);
      });
      const run = context.currentRun();
      if (!run) return this.outcomeWithoutRecord();
      const ending = this.takeSteps(run);
      if (ending && (await this.stillHolds(ending))) return outcomeOf(ending, run, maxStarts);
      await woken;
      clearTimeout(timer);
      // One change is several files and events, and one reading serves them all.
      await sleep(10);
    }
    const agents = context.currentRun()?.work.filter(({ agent }) => agent !== null).length ?? 0;
    const left = agents > 0 ? `, and left ${plural(agents, 'agent')} running` : '';
    return { summary: `Paused the run${left}. ${GO_ON}`, data: { ended: 'paused' } };
  }

  /** A reading can fall between two files of the owner's change, so the run ends only for what is so under the team's lock. */
  private async stillHolds({ why }: Ending): Promise<boolean> {
    let holds = false;
    const look = this.context.commit(({ team: { run } }) => {
      holds = run !== null && nextSteps(this.situation(run)).some((step) => step.is === 'end' && step.why === why);
      return null;
    });
    await look.catch(() => {});
    return holds;
  }

  /** Cancels the steps that are under way, and waits for them. */
  async settle(): Promise<void> {
    for (const { controller } of this.underWay.values()) controller.abort();
    await Promise.all([...this.underWay.values()].map(({ ended }) => ended));
  }

  /** Accepting the result removes the record, and says so in the log. */
  private outcomeWithoutRecord(): Outcome {
    const { team, layout } = this.context.source;
    if (team.log.isRunAccepted)
      return { summary: 'You accepted the result, and the run is over', data: { ended: 'accepted' } };
    throw new SwarmError(
      'failed',
      `${layout.run} is gone, so the run has stopped. Its agents and branches are as they were.`,
    );
  }

  private takeSteps(run: Run): Ending | undefined {
    const situation = this.situation(run);
    const steps = nextSteps(situation);
    this.cancelOvertaken(run, steps);
    for (const step of steps) {
      if (step.is === 'end') return this.underWay.size === 0 || step.why === 'other scheduler' ? step : undefined;
      const key = 'id' in step ? step.id : WHOLE_RUN;
      if (this.underWay.has(key)) continue;
      if ('id' in step) this.beginTaskStep(step, situation);
      else
        this.begin(key, step, (signal) =>
          (step.is === 'present result' ? presentResult : withdrawResult)(this.context, signal),
        );
    }
    return undefined;
  }

  private beginTaskStep(step: TaskStep, { run, tasks }: Situation): void {
    if (step.is === 'give out') {
      // The record does not show a task that is being given out yet, so those are given out one at a time.
      if ([...this.underWay.values()].some((other) => other.step.is === 'give out')) return;
      this.context.startsLeft--;
    }
    this.begin(step.id, step, (signal, entry) => {
      entry.steps = new TaskSteps(this.context, step.id, run, tasks, signal);
      return entry.steps.carryOut(step);
    });
  }

  /** A gate or a preparation stops as soon as the owner has decided something else about its task. */
  private cancelOvertaken(run: Run, steps: readonly Step[]): void {
    for (const [key, { step, steps: taskSteps, controller }] of this.underWay) {
      const isWanted = steps.some((each) => each.is === step.is && ('id' in each ? each.id : WHOLE_RUN) === key);
      if (!isWanted || (taskSteps && workOn(run, key)?.revision !== taskSteps.revision)) controller.abort();
    }
  }

  private begin(key: string, step: Step, work: (signal: AbortSignal, entry: StepUnderWay) => Promise<unknown>): void {
    const entry: StepUnderWay = { step, controller: new AbortController(), ended: Promise.resolve() };
    this.underWay.set(key, entry);
    entry.ended = work(entry.controller.signal, entry)
      .then(
        () => void this.lastErrors.delete(key),
        (error) => this.pauseAfter(key, messageOf(error)),
      )
      .finally(() => {
        this.underWay.delete(key);
        this.wake();
      });
  }

  private async pauseAfter(key: string, error: string): Promise<void> {
    if (this.lastErrors.get(key) !== error)
      this.context.say(`${key || 'The result'} is held up, and is tried again: ${error}`);
    this.lastErrors.set(key, error);
    await sleep(RETRY_MS, undefined, { signal: this.signal }).catch(() => {});
  }

  private situation(run: Run): Situation {
    const { source, agents, settings, startsLeft, maxAttempts } = this.context;
    const { tasks } = this.supervision.view();
    const { team } = source;
    const now = performance.now();
    const progress = new Map(
      run.work.flatMap(({ agent }) => (agent === null ? [] : [[agent, agents.progressOf(agent)] as const])),
    );
    const workedSoFar = (name: string) =>
      (this.worked.get(name) ?? 0) + (isAtWork(progress.get(name)) ? now - this.lastLook : 0);
    this.worked = new Map([...progress.keys()].map((name) => [name, workedSoFar(name)]));
    this.lastLook = now;
    return {
      tasks,
      run,
      hasUnreadableTask: team.unreadable.size > 0,
      mode: team.mode,
      agentNamed: (name) => {
        const agent = progress.get(name);
        return agent && { ...agent, workedMs: this.worked.get(name) ?? 0 };
      },
      isUndefinedAgent: undefinedAgentCheck(team),
      limits: { ...settings, startsLeft, maxAttempts },
    };
  }
}

function outcomeOf(ending: Ending, { branch }: Run, maxStarts: number): Outcome {
  if (ending.why === 'other scheduler') {
    const cause = `${ending.id} was marked as running by something else, such as the plugin's scheduler`;
    throw new SwarmError(
      'refused',
      `${cause}, so the run has stopped. Stop that, or put the task back to pending; then ${GO_ON}.`,
    );
  }
  if (ending.why === 'no starts left')
    throw new SwarmError(
      'refused',
      `The run has started the ${plural(maxStarts, 'agent')} that you allowed, and has stopped. ${GO_ON}.`,
    );
  const what = ending.why === 'aborted' ? 'The run was aborted' : 'You rejected the result';
  return { summary: `${what}. The finished work stays on ${branch}`, data: { ended: ending.why, branch } };
}
