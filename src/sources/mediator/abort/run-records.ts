/**
 * Which work belongs to the present run. Task files, snapshots and branches of earlier runs stay in the project, and
 * the last accept or reject in the log is what divides them from this one.
 */

import type { LoadedFile } from '../../../files/reader.ts';
import { readPage } from '../../../files/tail.ts';
import { tryStat } from '../../../files/try-stat.ts';
import { DAY } from '../../../model/time.ts';
import type { WrittenTime } from '../../../model/time-zones.ts';
import { OWNER } from '../../../model/vocabulary.ts';
import { type Log, parseLog } from '../formats/log-file.ts';
import type { TaskFile } from '../formats/task-file.ts';
import type { Team } from '../read.ts';
import { logLineTime } from '../view/candidate-verdict.ts';

/** How much of the end of each record is searched. An ordinary reading takes much less of the log. */
const SEARCHED_BYTES = 8 * 1024 * 1024;
/** The scheduler makes its first workspaces before it writes its first line, but not this long before. */
const BEFORE_FIRST_LINE_MS = DAY;

export interface RunRecords {
  /** The ids of this run's tasks. */
  taskIds: string[];
  /** The agents that own those tasks. */
  agents: string[];
  /** The ids of the tasks that an earlier run finished, and of those that the owner has taken over. */
  otherTaskIds: string[];
  /** Whether this run's log, checkpoints, outputs or result hold a name, such as a branch's. */
  names(name: string): boolean;
  /** The same, but a line of the log counts only if it also names one of this run's tasks. */
  tiesToTask(name: string): boolean;
  /** Whether this run may have made a workspace for one of its tasks. */
  mayHaveStarted(taskId: string): boolean;
  /** Whatever is older than this is not the run's: as the log writes the time, and as a true time. */
  start: { written: WrittenTime; ms: number } | null;
}

export function readRunRecords(team: Team): RunRecords {
  const { layout } = team;
  const logText = textAt(layout.log);
  const log = { value: parseLog({ text: logText, start: 0 }), modifiedMs: tryStat(layout.log)?.mtimeMs ?? 0 };
  const { verdict } = log.value;
  const lines = logText.split('\n');
  const isLoggedBefore = nameFinder(lines.slice(0, verdict?.line ?? 0).join('\n'));
  const isLoggedSince = nameFinder(lines.slice(verdict?.line ?? 0).join('\n'));
  const onlyBefore = (name: string) => isLoggedBefore(name) && !isLoggedSince(name);

  const all = team.taskFiles.map(({ value }) => value);
  // The scheduler writes the index anew for each run.
  const isInIndex = nameFinder(textAt(layout.index));
  const indexed = new Set(all.filter(({ id }) => isInIndex(id)));
  const isEarlier = (task: TaskFile) =>
    (task.status === 'done' || task.status === 'skipped') &&
    (onlyBefore(task.id) || (indexed.size > 0 && !indexed.has(task)));
  const tasks = all.filter((task) => !isEarlier(task) && task.owner !== OWNER);
  const ownersTasks = all.filter(({ owner }) => owner === OWNER);
  const linesNaming = (name: string) => lines.slice(verdict?.line ?? 0).filter((line) => containsWholeName(line, name));
  const namesAny = (name: string, among: readonly TaskFile[]) =>
    linesNaming(name).some((line) => among.some(({ id }) => containsWholeName(line.replaceAll(name, ' '), id)));
  const isOwners = (name: string) =>
    namesAny(name, ownersTasks) || ownersTasks.some(({ outputs }) => containsWholeName(outputs.join(' '), name));
  const otherRecords = [
    textAt(layout.state),
    team.candidate?.value.markdown ?? '',
    ...tasks.flatMap(({ outputs }) => outputs),
  ].join('\n');
  const isInOtherRecords = (name: string) => containsWholeName(otherRecords, name) && !onlyBefore(name);
  const untouched = new Set(tasks.flatMap(({ id, status, attempts }) => (status === 'pending' && !attempts ? id : [])));
  return {
    taskIds: tasks.map(({ id }) => id),
    agents: [...new Set(tasks.flatMap(({ owner }) => owner ?? []))],
    otherTaskIds: all.filter((task) => isEarlier(task) || task.owner === OWNER).map(({ id }) => id),
    names: (name) => (isLoggedSince(name) || isInOtherRecords(name)) && !isOwners(name),
    tiesToTask: (name) => (namesAny(name, tasks) || isInOtherRecords(name)) && !isOwners(name),
    mayHaveStarted: (id) => verdict === null || !untouched.has(id) || isLoggedSince(id),
    start: startOf(log),
  };
}

function startOf(log: LoadedFile<Log>): RunRecords['start'] {
  const { verdict, firstTime } = log.value;
  if (verdict?.at) return { written: verdict.at, ms: logLineTime(verdict.at, log) };
  if (!firstTime) return null;
  const written = { ...firstTime, ms: logLineTime(firstTime, log) - BEFORE_FIRST_LINE_MS };
  return { written, ms: written.ms };
}

/** A record that cannot be read is already a problem in the view, and ties nothing to the run. */
function textAt(path: string): string {
  try {
    return readPage(path, undefined, SEARCHED_BYTES)?.text ?? '';
  } catch {
    return '';
  }
}

/** For a text that is asked about every task. A name that is a single word is looked up instead of searched for. */
function nameFinder(text: string): (name: string) => boolean {
  const words = new Set(text.match(/[\w-]+/g));
  return (name) => (/^[\w-]+$/.test(name) ? words.has(name) : containsWholeName(text, name));
}

/** Whether the text holds the name whole, and not as a part of a longer one. */
export function containsWholeName(text: string, name: string): boolean {
  const continues = (char: string) => /[\w-]/.test(char);
  for (let at = text.indexOf(name); at !== -1 && name !== ''; at = text.indexOf(name, at + 1)) {
    if (!continues(text.charAt(at - 1)) && !continues(text.charAt(at + name.length))) return true;
  }
  return false;
}

/** A name with a task's number in it, as `writer-02-intro` and `02-intro-20260105T0900` have. */
const NAMED_FOR_A_TASK = /(?:^|-)\d{1,3}-\p{L}/u;

/** Whose a fork or a snapshot folder is, by its name. The scheduler names them after their task. */
export function ownerOfFolder(name: string, run: RunRecords): 'this-run' | 'other' | 'unnamed' {
  const ids = [...run.taskIds, ...run.otherTaskIds].filter((id) => `-${name}-`.includes(`-${id}-`));
  const [id] = ids.sort((a, b) => b.length - a.length);
  if (id !== undefined) return run.taskIds.includes(id) && run.mayHaveStarted(id) ? 'this-run' : 'other';
  if (run.tiesToTask(name)) return 'this-run';
  return NAMED_FOR_A_TASK.test(name) ? 'other' : 'unnamed';
}
