import type { FreshFiles } from '../../files/fresh.ts';
import { findRepository } from '../../files/git-repository.ts';
import type { Reader } from '../../files/reader.ts';
import { graphOf } from '../../model/graph.ts';
import { isStalled } from '../../model/inbox.ts';
import { newProblem } from '../../model/records.ts';
import type { Badge, InboxItem, View } from '../../model/snapshot.ts';
import { SECOND } from '../../model/time.ts';
import type { Context, PastChange, Source, SourceLocation, SourceReading } from '../system.ts';
import { planUndo } from './changes/undo.ts';
import type { FileWarning } from './formats/task-file.ts';
import { candidateItems, taskItems, withoutAborted } from './inbox.ts';
import { type Layout, layoutOf } from './layout.ts';
import { readTeam, type Team } from './read.ts';
import { runBadge, runItems, withWorkers } from './run/view.ts';
import { agentsOf, undefinedAgentCheck, waitingWorkOf } from './view/agents.ts';
import { type Board, boardOf } from './view/board.ts';
import { deadlockItems } from './view/deadlocks.ts';
import { detailsFor } from './view/details.ts';
import { rankerOf } from './view/swap-ranking.ts';
import { editedItems } from './waiting/hand-edits.ts';

export const open = ({ path }: SourceLocation, id: string, context: Context) =>
  new MediatorSource(layoutOf(path), id, context);

/** One project's `.agent-team` folder. */
export class MediatorSource implements Source {
  private last: { team: Team; board: Board; deadlocks: InboxItem[] } | undefined;
  private machine: { at: number; facts: { programs: string[]; isRepository: boolean } } | undefined;

  constructor(
    readonly layout: Layout,
    private readonly id: string,
    readonly context: Context,
  ) {}

  /** The files as the latest reading found them. A commit reads again just before it plans. */
  get team(): Team {
    if (!this.last) throw new Error(`${this.id} has not been read`);
    return this.last.team;
  }

  scope = () => ({ folder: this.layout.team });

  folders(): string[] {
    const { project, team, tasks, escalations, agents } = this.layout;
    return [project, team, tasks, escalations, ...(this.last?.team.agentFolders ?? [agents])];
  }

  read(reader: Reader, now: number): SourceReading {
    const { id, layout, last } = this;
    const { stalledMinutes } = this.context.settings.thresholds;
    const team = readTeam(layout, reader);
    const board = boardOf(id, team, last?.board);
    const { tasks } = board;
    // Given the earlier list, the graph keeps what has not changed.
    graphOf(tasks, last?.board.tasks);
    const isUnchanged = last?.board.tasks === tasks && last.team.unreadable.size === team.unreadable.size;
    const deadlocks = isUnchanged ? last.deadlocks : deadlockItems(tasks, team.unreadable, board.links);
    this.last = { team, board, deadlocks };
    const { mode } = team;
    const agents = agentsOf(id, team, tasks, now, stalledMinutes);
    const isGone = undefinedAgentCheck(team);
    const abandoned = tasks.filter(
      (task) => task.status === 'active' && (isGone(task) || isStalled(task, now, stalledMinutes)),
    );
    const details = detailsFor(team, tasks, abandoned, this.machineAt(now));
    const run = details.run?.isOpen ? details.run : null;
    const items = [...taskItems(team, tasks, rankerOf(details, agents, tasks), now, stalledMinutes), ...deadlocks];
    const edited = editedItems(id, team, tasks);
    // A run has its own time-out, which leaves out the time that an agent waits for the owner.
    const others = items
      .filter(({ kind }) => !run || kind !== 'stalled')
      .filter(({ tier, subject }) => tier !== 1 || !edited.some((item) => item.subject === subject));
    const modeBadges: Badge[] = mode ? [{ text: mode, tone: mode === 'commander' ? 'warn' : 'muted' }] : [];
    const badges = run ? [runBadge(run, tasks), ...modeBadges] : modeBadges;
    const problemsIn = (path: string, warnings: readonly FileWarning[] = []) =>
      warnings.map((warning) => newProblem(id, { path, severity: 'warning', ...warning }));
    return {
      source: { mode, badges, details, waitingWork: run ? [] : waitingWorkOf(team, agents, tasks) },
      tasks,
      agents: run && team.run ? withWorkers(id, agents, team.run, run.runner !== null, tasks) : agents,
      inbox: [
        ...edited,
        ...withoutAborted(others, team, tasks),
        ...candidateItems(id, team),
        ...(run ? runItems(id, team, run, tasks) : []),
      ],
      problems: [
        ...board.problems,
        ...problemsIn(layout.state, team.state?.warnings),
        ...problemsIn(layout.readme, team.config.warnings),
      ],
    };
  }

  /** Whether a run could start here. Looking along the PATH for every program is too slow for each reading. */
  private machineAt(now: number) {
    if (!this.machine || Math.abs(now - this.machine.at) > 5 * SECOND) {
      const programs = this.context.installedPrograms?.() ?? [];
      this.machine = { at: now, facts: { programs, isRepository: findRepository(this.layout.project) !== null } };
    }
    return this.machine.facts;
  }

  forget(): void {
    this.last = undefined;
  }

  undo(past: PastChange, files: FreshFiles, view: View) {
    const actor = { name: past.actor, isOwner: true };
    return planUndo({ files, view, team: this.team, now: this.context.now(), actor }, past);
  }

  async diagnose() {
    const { indexProblems } = await import('./diagnose.ts');
    return this.last ? indexProblems(this.id, this.last.team, this.last.board) : [];
  }
}
