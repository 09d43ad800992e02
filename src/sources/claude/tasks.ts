/** The tasks of one team, or of one agent that works alone. */
import { basename } from 'node:path';
import type { LoadedFile, Reader } from '../../files/reader.ts';
import { LIMITS } from '../../model/limits.ts';
import { newProblem, newTask } from '../../model/records.ts';
import type { Problem, Task } from '../../model/snapshot.ts';
import { shorten } from '../../model/text.ts';
import { toIso } from '../../model/time.ts';
import { statusWord, type TaskStatus } from '../../model/vocabulary.ts';
import { parseTask, type TaskFile } from './formats/task-file.ts';
import { jsonFiles } from './formats/values.ts';

export interface TaskList {
  tasks: Task[];
  problems: Problem[];
}

/** `file` is `null` for one that cannot be read. */
export type TaskFiles = { path: string; file: LoadedFile<TaskFile> | null }[];

type ShownTask = TaskFile & { path: string; modifiedMs: number };

const STATUSES = new Map<string, TaskStatus>([
  ['pending', 'open'],
  ['in_progress', 'active'],
  ['completed', 'done'],
  ['done', 'done'],
]);

const statusOf = (task: TaskFile | undefined) => STATUSES.get(statusWord(task?.status ?? '')) ?? 'unknown';

/** Names and numbers repeat from team to team, so both carry the team's name. */
export const agentId = (team: string, name: string): string => `${name}@${team}`;

/** The running tasks, with the one that changed last at the end. That is the one that its agent works on. */
export const runningTasks = (tasks: readonly Task[]): Task[] =>
  tasks
    .filter(({ status }) => status === 'active')
    .sort((a, b) => (a.updatedAt ?? '').localeCompare(b.updatedAt ?? ''));

export function readTaskFiles(reader: Reader, folder: string): TaskFiles {
  return jsonFiles(reader, folder).map((path) => ({ path, file: reader.file(path, parseTask, LIMITS.smallFileBytes) }));
}

export function tasksOf(source: string, team: string, files: TaskFiles): TaskList {
  const shown = new Map<string, ShownTask>();
  const unreadable = new Set<string>();
  for (const { path, file } of files) {
    const stem = basename(path, '.json');
    if (!file) unreadable.add(stem);
    else if (!file.value.isInternal && statusWord(file.value.status ?? '') !== 'deleted') {
      shown.set(stem, { ...file.value, path, modifiedMs: file.modifiedMs });
    }
  }
  const dependencies = dependenciesOf(shown, unreadable);
  const inOrder = [...shown].sort(([a], [b]) => a.length - b.length || (a < b ? -1 : 1));
  const tasks = inOrder.map(([stem, task]) => {
    const after = [...(dependencies.get(stem) ?? [])];
    const status = statusOf(task);
    const isBlocked = status === 'open' && after.some((other) => statusOf(shown.get(other)) !== 'done');
    return newTask(source, {
      id: `${team}/${stem}`,
      title: task.subject ?? '(no subject)',
      status: isBlocked ? 'blocked' : status,
      nativeStatus: task.status,
      agent: task.owner && agentId(team, task.owner),
      dependsOn: after.map((other) => `${team}/${other}`),
      updatedAt: toIso(task.modifiedMs),
      path: task.path,
      body: task.description,
      facts: status === 'active' && task.activeForm ? [{ label: 'Doing', value: task.activeForm }] : [],
    });
  });
  const unknown = inOrder.map(([, task]) => task).filter((task) => statusOf(task) === 'unknown');
  return { tasks, problems: unknown.map((task) => statusProblem(source, task)) };
}

/**
 * What each task waits for, by the names of their files. Either end may record a dependency. A deleted task holds
 * nothing up, but one whose file cannot be read still does.
 */
function dependenciesOf(shown: ReadonlyMap<string, TaskFile>, unreadable: ReadonlySet<string>) {
  const stems = new Map([...shown].map(([stem, { id }]) => [id ?? stem, stem]));
  const stemOf = (id: string) => (shown.has(id) || unreadable.has(id) ? id : (stems.get(id) ?? []));
  const waits = new Map([...shown].map(([stem, { blockedBy }]) => [stem, new Set(blockedBy.flatMap(stemOf))]));
  for (const [stem, { blocks }] of shown) for (const other of blocks.flatMap(stemOf)) waits.get(other)?.add(stem);
  return waits;
}

function statusProblem(source: string, { path, status }: ShownTask): Problem {
  const message = status ? `unknown status "${shorten(status, 40)}"` : 'the task has no status';
  return newProblem(source, { path, severity: 'warning', message });
}
