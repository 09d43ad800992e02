import { basename } from 'node:path';
import type { Loaded } from '../../files/reader.ts';
import { newProblem, newTask } from '../../model/records.ts';
import type { Problem, Task } from '../../model/snapshot.ts';
import { shorten } from '../../model/text.ts';
import { toIso } from '../../model/time.ts';
import { statusWord, type TaskStatus } from '../../model/vocabulary.ts';
import type { TaskFile } from './team-files.ts';

export interface TeamTasks {
  tasks: Task[];
  problems: Problem[];
}

const STATUSES = new Map<string, TaskStatus>([
  ['pending', 'open'],
  ['in_progress', 'active'],
  ['completed', 'done'],
  ['done', 'done'],
]);

/** Names and numbers repeat from team to team, so both carry the team's name. */
export const agentId = (team: string, name: string): string => `${name}@${team}`;

export function tasksOf(
  source: string,
  team: string,
  files: { path: string; file: Loaded<TaskFile> | null }[],
): TeamTasks {
  const problems: Problem[] = [];
  const found = new Map<string, TaskFile & { path: string; modifiedMs: number; word: string }>();
  /** What a file that cannot be read was waited for, it still is. */
  const unreadable = new Set<string>();
  for (const { path, file } of files) {
    const stem = basename(path, '.json');
    const word = statusWord(file?.value.status ?? '');
    if (!file) unreadable.add(stem);
    else if (!file.value.isInternal && word !== 'deleted') {
      found.set(stem, { ...file.value, path, modifiedMs: file.modifiedMs, word });
    }
  }
  const stems = new Map([...found].map(([stem, { id }]) => [id ?? stem, stem]));
  const stemOf = (id: string) => (found.has(id) || unreadable.has(id) ? id : (stems.get(id) ?? []));
  // Either end may record a dependency. One on a task that was deleted holds nothing up.
  const waits = new Map([...found].map(([stem, { blockedBy }]) => [stem, new Set(blockedBy.flatMap(stemOf))]));
  for (const [stem, { blocks }] of found) for (const other of blocks.flatMap(stemOf)) waits.get(other)?.add(stem);

  const inOrder = [...found].sort(([a], [b]) => a.length - b.length || (a < b ? -1 : 1));
  const tasks = inOrder.map(([stem, task]) => {
    const { path, word } = task;
    const after = [...(waits.get(stem) ?? [])];
    const status = STATUSES.get(word) ?? 'unknown';
    const isBlocked = status === 'open' && after.some((other) => STATUSES.get(found.get(other)?.word ?? '') !== 'done');
    if (status === 'unknown') {
      const message = task.status ? `unknown status "${shorten(task.status, 40)}"` : 'the task has no status';
      problems.push(newProblem(source, { path, severity: 'warning', message }));
    }
    return newTask(source, {
      id: `${team}/${stem}`,
      title: task.subject ?? '(no subject)',
      status: isBlocked ? 'blocked' : status,
      nativeStatus: task.status,
      agent: task.owner && agentId(team, task.owner),
      dependsOn: after.map((other) => `${team}/${other}`),
      updatedAt: toIso(task.modifiedMs),
      path,
      body: task.description,
      facts: status === 'active' && task.activeForm ? [{ label: 'Doing', value: task.activeForm }] : [],
    });
  });
  return { tasks, problems };
}
