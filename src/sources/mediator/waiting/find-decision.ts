/** What each new version of its task, its escalation and the abort reports means to an agent that waits. */
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FreshFiles } from '../../../files/fresh.ts';
import { OWNER } from '../../../model/vocabulary.ts';
import type { QuestionStatus, Waiter } from '../../shared/waiting/waiter.ts';
import { type FileVersion, parseVersion, type WatchedFile } from '../../shared/waiting/watched-file.ts';
import {
  type Answer,
  type AskedQuestion,
  type Decision,
  type Escalation,
  parseEscalation,
} from '../formats/escalation-file.ts';
import { parseTaskFile, type TaskFile } from '../formats/task-file.ts';
import { isAbortReport, type Layout } from '../layout.ts';

type Status = QuestionStatus<Answer>;
type TaskState = Pick<TaskFile, 'status' | 'owner' | 'written'>;

const OPEN: Status = { state: 'open' };
const DISPLACED: Status = { state: 'displaced' };
const NO_TASK: TaskState = { status: null, owner: null, written: '' };
/** A person may change the status and the owner in two saves. */
const HAND_EDIT_SETTLE_MS = 200;

const answered = (answer: Answer): Status => ({ state: 'answered', answer });
const takeover = (note: string): Answer => ({ user_decision: 'user_takeover', note });

const progressOf = (task: TaskFile | null): Decision['left'] => ({
  status: task?.status ?? (task?.written || null),
  attempts: task?.attempts ?? null,
});

/** The decision that a task's state amounts to, if a person put it so; `null` while the question stands. */
function answerIn({ status, owner, written }: TaskState, { task_id: id, agent_name }: Escalation): Answer | null {
  if (status === 'skipped') return { user_decision: 'skip' };
  if (status !== 'failed' && status !== 'pending' && status !== 'in_progress') {
    return takeover(`${id} was set to ${status ?? (written || 'no status')} by hand.`);
  }
  if (owner !== agent_name && owner === OWNER) return { user_decision: 'user_takeover' };
  if (owner !== agent_name && owner !== null) return { user_decision: 'swap_agent', new_agent: owner };
  if (status === 'in_progress') return takeover(`${id} was set to in_progress by hand.`);
  return status === 'pending' ? { user_decision: 'retry' } : null;
}

/** In a version that git left, an edit of the text or an agent's progress is no decision. A new status or owner is. */
function isDecisionSince(before: TaskState, now: TaskState): boolean {
  if (before === NO_TASK) return false;
  if (now.owner !== before.owner) return now.owner === OWNER || now.status === 'pending' || now.status === 'failed';
  return now.status !== before.status && (now.status === 'pending' || now.status === 'skipped');
}

export class DecisionFinder {
  /** The task as it was last seen. A decision that was made by hand is recorded with it. */
  left = progressOf(null);
  private readonly escalationFile: WatchedFile;
  private taskFile: WatchedFile;
  private readonly earlierReports: Set<string>;
  private readonly newReports = new Map<string, WatchedFile>();
  private byEscalation: Status;
  private byTask: Status;
  private byReport = OPEN;
  private hasStoredDecision = false;
  /** The task as git left it, for as long as that is not the task that was asked about. */
  private leftByGit: TaskState | null;

  /** `findTask` reads the whole team, so it is asked only when the task's file has gone. */
  constructor(
    private readonly waiter: Waiter,
    private readonly layout: Layout,
    private readonly asked: AskedQuestion,
    private readonly findTask: () => string | null,
    isStashed: boolean,
  ) {
    this.escalationFile = waiter.watch(asked.path);
    this.taskFile = waiter.watch(asked.taskPath);
    this.earlierReports = new Set(this.reportNames().slice(0, asked.escalation.abort_reports));
    this.byEscalation = isStashed ? DISPLACED : OPEN;
    this.byTask = this.byEscalation;
    this.leftByGit = isStashed ? NO_TASK : null;
  }

  async check(): Promise<Status> {
    const status = await this.look();
    if (status.state !== 'answered' || this.hasStoredDecision) return status;
    await sleep(HAND_EDIT_SETTLE_MS);
    return this.look();
  }

  private async look(): Promise<Status> {
    const [escalations, tasks] = await Promise.all([
      this.escalationFile.look(),
      this.taskFile.look(),
      this.lookAtReports(),
    ]);
    for (const version of escalations) this.seeEscalation(version);
    for (const version of tasks) this.seeTask(version);
    const statuses = this.hasStoredDecision ? [this.byEscalation] : [this.byReport, this.byTask, this.byEscalation];
    return (
      statuses.find(({ state }) => state === 'answered') ?? statuses.find(({ state }) => state === 'displaced') ?? OPEN
    );
  }

  private seeEscalation(version: FileVersion): void {
    const stored = parseVersion(version, parseEscalation);
    if (stored === undefined) return;
    // A decision that git brings back may be one that its maker has undone since.
    const isTrusted = !version.byGit || stored?.decision?.at === this.asked.escalation.decision?.at;
    const answer = isTrusted ? stored?.decision?.answer : undefined;
    this.hasStoredDecision = answer !== undefined;
    if (answer) this.byEscalation = answered(answer);
    else if (stored) this.byEscalation = stored.decision ? DISPLACED : OPEN;
    else if (version.byGit || this.byEscalation === DISPLACED) this.byEscalation = DISPLACED;
    else this.byEscalation = answered(takeover('The escalation was removed by hand.'));
  }

  private seeTask(version: FileVersion): void {
    const task = parseVersion(version, (text) => parseTaskFile(text, this.taskFile.path));
    if (task === undefined) {
      if (version.content.state === 'conflict') this.byTask = DISPLACED;
      else if (this.byTask.state === 'answered') this.byTask = OPEN;
      return;
    }
    this.left = progressOf(task);
    const answer = task ? answerIn(task, this.asked.escalation) : this.answerForRemoval(version);
    if (!answer) this.leftByGit = null;
    else if (version.byGit) this.leftByGit = task ?? NO_TASK;
    if (answer) this.byTask = this.isByHand(version, task) ? answered(answer) : DISPLACED;
    else this.byTask = OPEN;
  }

  private isByHand(version: FileVersion, task: TaskState | null): boolean {
    const isDecision = !this.leftByGit || (task !== null && isDecisionSince(this.leftByGit, task));
    return isDecision && this.waiter.isOnQuestionsBranch(version);
  }

  /** A task whose file has only been renamed is still the question, and is watched under its new name. */
  private answerForRemoval({ byGit }: FileVersion): Answer | null {
    const renamed = byGit || this.leftByGit ? null : this.findTask();
    if (renamed === null) return takeover(`${this.asked.escalation.task_id} was removed by hand.`);
    this.taskFile = this.waiter.watch(renamed);
    return null;
  }

  private async lookAtReports(): Promise<void> {
    for (const name of this.reportNames().filter((each) => !this.earlierReports.has(each))) {
      const report = this.newReports.get(name) ?? this.waiter.watch(join(this.layout.team, name));
      this.newReports.set(name, report);
      const [version] = await report.look();
      if (!version || version.content.state === 'missing') continue;
      if (version.byGit || !this.waiter.isOnQuestionsBranch(version)) this.earlierReports.add(name);
      else this.byReport = answered({ user_decision: 'abort' });
    }
  }

  private reportNames(): string[] {
    return new FreshFiles().list(this.layout.team).filter(isAbortReport);
  }
}
