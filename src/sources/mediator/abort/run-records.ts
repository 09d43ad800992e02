/**
 * Which work belongs to the present run. Task files, snapshots and branches of earlier runs stay in the project, and
 * the last accept or reject in the log is what divides them from this one.
 */
import { readPage } from '../../../files/tail.ts';
import { tryStat } from '../../../files/try-stat.ts';
import type { WrittenTime } from '../../../model/time-zones.ts';
import { loggedAt } from '../candidate-verdict.ts';
import { parseLog } from '../formats/log-file.ts';
import type { TaskFile } from '../formats/task-file.ts';
import type { Team } from '../read.ts';

/** How much of the end of each record is searched. An ordinary reading takes much less of the log. */
const SEARCHED_BYTES = 8 * 1024 * 1024;

export interface RunRecords {
  /** The ids of this run's tasks. */
  taskIds: string[];
  /** The ids of the tasks that an earlier run finished. */
  earlierTaskIds: string[];
  /** Whether this run's log, checkpoints, outputs or result hold a name, such as a branch's. */
  names(name: string): boolean;
  /** Whether this run may have made a workspace for one of its tasks. */
  mayHaveStarted(taskId: string): boolean;
  /** When the earlier run ended: as the log writes it, and as a true time. `null` if no such time is on record. */
  earlierEnd: { written: WrittenTime; ms: number } | null;
}

export function readRunRecords(team: Team): RunRecords {
  const { layout } = team;
  const logText = textAt(layout.log);
  const log = { value: parseLog({ text: logText, start: 0 }), modifiedMs: tryStat(layout.log)?.mtimeMs ?? 0 };
  const { verdict } = log.value;
  const lines = logText.split('\n');
  const before = lines.slice(0, verdict?.line ?? 0).join('\n');
  const since = lines.slice(verdict?.line ?? 0).join('\n');
  const onlyBefore = (name: string) => holdsName(before, name) && !holdsName(since, name);

  const all = team.taskFiles.map(({ value }) => value);
  // The scheduler writes the index anew for each run.
  const index = textAt(layout.index);
  const indexed = new Set(all.filter(({ id }) => holdsName(index, id)));
  const isEarlier = (task: TaskFile) =>
    (task.status === 'done' || task.status === 'skipped') &&
    (onlyBefore(task.id) || (indexed.size > 0 && !indexed.has(task)));
  const tasks = all.filter((task) => !isEarlier(task));
  const otherRecords = [
    textAt(layout.state),
    team.candidate?.value.markdown ?? '',
    ...tasks.flatMap(({ outputs }) => outputs),
  ].join('\n');
  const untouched = new Set(tasks.flatMap(({ id, status, attempts }) => (status === 'pending' && !attempts ? id : [])));
  return {
    taskIds: tasks.map(({ id }) => id),
    earlierTaskIds: all.filter(isEarlier).map(({ id }) => id),
    names: (name) => holdsName(since, name) || (holdsName(otherRecords, name) && !onlyBefore(name)),
    mayHaveStarted: (id) => verdict === null || !untouched.has(id) || holdsName(since, id),
    earlierEnd: verdict?.at ? { written: verdict.at, ms: loggedAt(verdict.at, log) } : null,
  };
}

/** A record that cannot be read is already a problem in the view, and ties nothing to the run. */
function textAt(path: string): string {
  try {
    return readPage(path, undefined, SEARCHED_BYTES)?.text ?? '';
  } catch {
    return '';
  }
}

/** Whether the text holds the name whole, and not as a part of a longer one. */
function holdsName(text: string, name: string): boolean {
  const continues = (char: string) => /[\w-]/.test(char);
  for (let at = text.indexOf(name); at !== -1 && name !== ''; at = text.indexOf(name, at + 1)) {
    if (!continues(text.charAt(at - 1)) && !continues(text.charAt(at + name.length))) return true;
  }
  return false;
}

/** A name with a task's number in it, as `writer-02-intro` and `02-intro-20260105T0900` have. */
const NAMED_FOR_A_TASK = /(?:^|-)\d{1,3}-\p{L}/u;

/**
 * Whether a fork or a snapshot folder could be this run's, by its name. The scheduler names them after their task, but
 * its snapshot hook names a folder after the session, which rules nothing out.
 */
export function mayBeOfRun(folderName: string, run: RunRecords): boolean {
  const ids = [...run.taskIds, ...run.earlierTaskIds].filter((id) => `-${folderName}-`.includes(`-${id}-`));
  const [id] = ids.sort((a, b) => b.length - a.length);
  if (id === undefined) return run.names(folderName) || !NAMED_FOR_A_TASK.test(folderName);
  return run.taskIds.includes(id) && run.mayHaveStarted(id);
}
