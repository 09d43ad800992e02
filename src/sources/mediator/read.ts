/** Reads an agent team's files. */

import { basename, join } from 'node:path';
import type { FolderEntry, LoadedFile, Parser, Reader } from '../../files/reader.ts';
import { LIMITS } from '../../model/limits.ts';
import { memoize } from '../../model/memoize.ts';
import { zoneShift } from '../../model/time-zones.ts';
import { liveMarks } from '../shared/waiting/waiter-marks.ts';
import { parseReportedStatuses } from './formats/abort-report.ts';
import type { AgentFile } from './formats/agent-file.ts';
import { type Candidate, parseCandidate } from './formats/candidate-file.ts';
import { type Escalation, escalationSchema, parseEscalation } from './formats/escalation-file.ts';
import { type Log, parseLog } from './formats/log-file.ts';
import { parseRun, type Run } from './formats/run-file.ts';
import { parseState, type State } from './formats/state-file.ts';
import { parseTaskFile, type TaskFile } from './formats/task-file.ts';
import { NO_CONFIG, parseTeamConfig, type TeamConfig } from './formats/team-config.ts';
import { isAbortReport, isDefinition, type Layout, stemOf } from './layout.ts';
import { readAgentDefinitions } from './view/agent-definitions.ts';
import { candidateRevision, isSettled } from './view/candidate-verdict.ts';
import type { Mode } from './vocabulary.ts';
import { isAwaited } from './waiting/delivery-state.ts';

/** By task: the status that the last abort left it in, unless the log has had something on it since. */
function readAbortedTasks(layout: Layout, reader: Reader, { abort }: Log): ReadonlyMap<string, string> {
  // An undo of the abort removes its report.
  const report =
    abort && isAbortReport(abort.report) && reader.file(join(layout.team, abort.report), parseReportedStatuses);
  if (!report) return new Map();
  return abort.changed.size === 0 ? report.value : new Map([...report.value].filter(([id]) => !abort.changed.has(id)));
}

// A task's age is its file's age, which an undo would reset. So the undo's log line records the earlier time.

const dated = new WeakMap<LoadedFile<TaskFile>, LoadedFile<TaskFile>>();

/**
 * Gives a task its earlier time back, if an undo was the last change to its file. The result is the same object for as
 * long as the file and that time stay the same.
 */
function withAgeBeforeUndo(log: Log, loaded: LoadedFile<TaskFile>): LoadedFile<TaskFile> {
  const undone = log.restored.size > 0 ? log.restored.get(loaded.value.id) : undefined;
  if (undone?.status !== loaded.value.status || zoneShift(undone.at, loaded.modifiedMs) === null) return loaded;
  const known = dated.get(loaded);
  const result = known?.modifiedMs === undone.since ? known : { ...loaded, modifiedMs: undone.since };
  dated.set(loaded, result);
  return result;
}

/** What an agent team's files hold. */
export interface Team {
  layout: Layout;
  taskFiles: LoadedFile<TaskFile>[];
  /** The names of the task files that have never been readable. */
  unreadable: Set<string>;
  agents: AgentFile[];
  /** The folders that agents are defined in. */
  agentFolders: string[];
  config: TeamConfig;
  state: State | null;
  mode: Mode | null;
  log: Log;
  /** Each task's latest escalation. */
  escalations: Map<string, StoredEscalation>;
  /** The result that waits for the owner. */
  candidate: (LoadedFile<Candidate> & { revision: string }) | null;
  /** The record of `swarmtop run`, from its start until its result is accepted. */
  run: Run | null;
  abortReports: number;
  /** By task: the status that an abort left it in, if nothing has happened to it since. */
  aborted: ReadonlyMap<string, string>;
}

export interface StoredEscalation {
  path: string;
  escalation: Escalation;
  /** Its file has been removed while its agent waits, and this is the waiter's copy. A decision puts the file back. */
  isMissing?: true;
}

const NO_LOG = parseLog({ text: '', start: 0 });

/** The paths of the files that each define a task. */
const definitionsIn = memoize((entries: readonly FolderEntry[]): string[] =>
  entries.flatMap(({ name, path }) => (isDefinition(name) ? path : [])),
);

export function readTeam(layout: Layout, reader: Reader): Team {
  const small = <T>(path: string, parse: Parser<T>) => reader.file(path, parse, LIMITS.smallFileBytes);
  const abortReports = reader.list(layout.team).filter(({ name }) => isAbortReport(name)).length;

  const log = reader.tail(layout.log, parseLog);

  const { taskFiles, unreadable } = readTasks(layout, reader, log?.value ?? NO_LOG);
  // The index is read only so that a git conflict in it is reported.
  reader.file(layout.index, () => null);
  const { agents, folders: agentFolders } = readAgentDefinitions(layout.agents, reader);

  const config = reader.file(layout.readme, parseTeamConfig)?.value ?? NO_CONFIG;
  const state = small(layout.state, parseState)?.value ?? null;
  const result = small(layout.candidate, parseCandidate);
  const revisionOf = ({ markdown }: Candidate) =>
    candidateRevision(
      markdown,
      layout,
      taskFiles.map(({ value }) => value),
      reader,
    );
  const run = reader.file(layout.run, parseRun)?.value ?? null;
  const settled = result && log && !run?.result && isSettled(result, log);
  return {
    layout,
    taskFiles,
    unreadable,
    agents,
    agentFolders,
    config,
    state,
    mode: state?.mode ?? config.defaultMode,
    log: log?.value ?? NO_LOG,
    escalations: readEscalations(layout, reader),
    candidate: result && !settled ? { ...result, revision: revisionOf(result.value) } : null,
    run,
    abortReports,
    aborted: readAbortedTasks(layout, reader, log?.value ?? NO_LOG),
  };
}

function readTasks(layout: Layout, reader: Reader, log: Log): Pick<Team, 'taskFiles' | 'unreadable'> {
  const taskFiles: LoadedFile<TaskFile>[] = [];
  const unreadable = new Set<string>();
  for (const path of definitionsIn(reader.list(layout.tasks))) {
    const loaded = reader.file(path, parseTaskFile, LIMITS.smallFileBytes);
    if (loaded) taskFiles.push(withAgeBeforeUndo(log, loaded));
    else unreadable.add(stemOf(path));
  }
  return { taskFiles, unreadable };
}

function readEscalations(layout: Layout, reader: Reader): Team['escalations'] {
  const latest = new Map<string, StoredEscalation>();
  for (const { path } of reader.list(layout.escalations).filter(({ name }) => /^[^.].*\.json$/s.test(name))) {
    const escalation = reader.file(path, parseEscalation, LIMITS.smallFileBytes)?.value;
    if (escalation && escalation.number > (latest.get(escalation.task_id)?.escalation.number ?? 0)) {
      latest.set(escalation.task_id, { path, escalation });
    }
  }
  const names = reader.list(layout.team).map(({ name }) => name);
  for (const { missing } of liveMarks(layout.team, names)) {
    const escalation = escalationSchema.safeParse(missing).data;
    if (!escalation || escalation.number <= (latest.get(escalation.task_id)?.escalation.number ?? 0)) continue;
    const path = join(layout.escalations, `${basename(escalation.id)}.json`);
    latest.set(escalation.task_id, { path, escalation, isMissing: true });
  }
  return latest;
}

/** The stored escalation about a task's present failure, if it has not been answered. */
export function openEscalation(team: Team, id: string, owner: string | null): Escalation | undefined {
  const escalation = team.escalations.get(id)?.escalation;
  if (escalation?.decision !== null || escalation.agent_name !== owner) return undefined;
  return team.log.unescalated.has(id) && !isAwaited(escalation) ? undefined : escalation;
}
