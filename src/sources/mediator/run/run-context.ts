/** What all the steps of one runner share: the settings that it was started with, its branch, its gate and its turn at the files. */

import { existsSync, mkdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { findRepository } from '../../../files/git-repository.ts';
import { SwarmError } from '../../../model/errors.ts';
import { isRefusal, type Plan } from '../../../model/plan.ts';
import { sameName } from '../../../model/text.ts';
import { MINUTE } from '../../../model/time.ts';
import { WorkGit } from '../../../programs/git/work-git.ts';
import type { AgentLifecycle } from '../../shared/agent-lifecycle.ts';
import { runGateCommand } from '../../shared/gate-command.ts';
import type { Supervision } from '../../system.ts';
import type { PlanContext } from '../changes/plan-context.ts';
import type { AgentFile } from '../formats/agent-file.ts';
import type { Run, RunSettings } from '../formats/run-file.ts';
import type { MediatorSource } from '../source.ts';
import { RUNNER } from '../vocabulary.ts';

/** A shell exits with 127 for a command that it cannot find. */
const NO_IGNORED_FILES =
  'A new worktree lacks what git ignores, such as installed packages. Install them in the gate, or with start.prepare in the config.';

const KEPT_GATE_OUTPUT = 3000;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a test runner's colours are of no use to a model
const COLOURS = /\x1b\[[\d;?]*[A-Za-z]/g;

/** In a subfolder, some git commands would see only the files below it. */
export const gitAtRoot = ({ context, layout }: MediatorSource): WorkGit =>
  new WorkGit(context.run, findRepository(layout.project)?.root ?? layout.project);

export class RunContext {
  readonly agents: AgentLifecycle;
  /** It is never cancelled, since a git command that is cut short can leave a lock behind. */
  readonly git: WorkGit;
  /** It is read once, like every setting, so that nothing which a worker writes can change it. */
  readonly maxAttempts: number;
  private readonly queues = new Map<string, Promise<unknown>>();
  /** The commits that have passed the gate. */
  private readonly passed = new Set<string>();
  /** The run's head, once its branch is known to have it. */
  private branchHas: string | null = null;

  constructor(
    readonly source: MediatorSource,
    private readonly supervision: Supervision,
    readonly settings: RunSettings,
    /** How many more agents the owner's confirmation covers. */
    public startsLeft: number,
    readonly say: (event: string) => void,
  ) {
    this.agents = supervision.agents;
    this.git = gitAtRoot(source);
    this.maxAttempts = source.team.config.maxAttempts;
  }

  currentRun(): Run | null {
    this.supervision.view();
    return this.source.team.run;
  }

  definitionOf(name: string | null): AgentFile | undefined {
    return this.source.team.agents.find((agent) => sameName(agent.name, name));
  }

  programFor(name: string | null): string {
    return this.definitionOf(name)?.program ?? this.settings.program ?? '';
  }

  /** The project's own folder in a worktree. Further down in a repository, it may be one in which git tracks nothing yet. */
  projectIn(worktree: string): string {
    const folder = join(worktree, relative(this.git.folder, this.source.layout.project));
    if (existsSync(worktree)) mkdirSync(folder, { recursive: true });
    return folder;
  }

  /** Runs `work` once all earlier work of that name has ended. */
  inTurn<Result>(name: 'files' | 'merge' | 'branch' | 'worktrees', work: () => Promise<Result>): Promise<Result> {
    const result = (this.queues.get(name) ?? Promise.resolve()).then(work);
    this.queues.set(
      name,
      result.catch(() => {}),
    );
    return result;
  }

  /** Makes a change under the team's lock and prints its summary. A plan that gives `null` changes nothing. */
  async commit(plan: (context: PlanContext) => Plan | null): Promise<boolean> {
    const { source } = this;
    const actor = { name: RUNNER, isOwner: true };
    const { change } = await this.inTurn('files', () =>
      this.supervision.commit((files, view) => {
        const planned = plan({ files, view, team: source.team, now: source.context.now(), actor });
        if (planned === null) return { summary: '', edits: [] };
        return isRefusal(planned) ? planned : { ...planned, final: 'the run has gone on from there' };
      }),
    );
    if (change.summary) this.say(change.summary);
    return change.edits.length > 0;
  }

  /** The run's branch, once it has all the work that is recorded as merged. */
  currentBranch(): Promise<string> {
    return this.inTurn('branch', async () => {
      const run = this.currentRun();
      if (!run) throw new SwarmError('failed', `${this.source.layout.run} is gone.`);
      const { branch, head } = run;
      if (head === this.branchHas) return branch;
      // The longer way is for a branch that the owner has checked out or committed to.
      const merge = await this.git
        .moveForward(branch, head)
        .catch(() => this.git.mergeInto(branch, head, 'Merge the finished tasks'));
      if (merge?.is === 'conflict')
        throw new SwarmError('failed', `${branch} was changed by hand. Merge ${head} into it.`);
      this.branchHas = head;
      return branch;
    });
  }

  async tip(): Promise<string> {
    const branch = await this.currentBranch();
    const tip = await this.git.tipOf(branch);
    if (tip === null)
      throw new SwarmError(
        'failed',
        `The run's branch, ${branch}, is gone. Pause the run and start it again, which restores it.`,
      );
    return tip;
  }

  needsGate = (commit: string): boolean => this.settings.gate !== null && !this.passed.has(commit);

  /** Runs the gate in a checkout of `commit`. It gives `null` if the gate passed, and otherwise what went wrong. */
  async gate(folder: string, commit: string, signal: AbortSignal): Promise<string | null> {
    const { gate, timeoutMinutes } = this.settings;
    if (gate === null || !this.needsGate(commit)) return null;
    let printed = '';
    const onOutput = (chunk: string) => {
      printed = (printed + chunk).slice(-2 * KEPT_GATE_OUTPUT);
    };
    const timeoutMs = timeoutMinutes * MINUTE;
    const how = await runGateCommand(this.source.context.run, gate, { cwd: folder, timeoutMs, signal, onOutput });
    if (how === null) this.passed.add(commit);
    const hint = how?.endsWith(' 127') ? ` ${NO_IGNORED_FILES}` : '';
    return how && `The gate (${gate}) ${how}.${hint}\n${printed.replace(COLOURS, '').slice(-KEPT_GATE_OUTPUT)}`.trim();
  }
}
