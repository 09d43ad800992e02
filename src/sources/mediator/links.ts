/** Each task's id and dependencies. Most edits leave them alone, and then they are not worked out again. */
import type { LoadedFile } from '../../files/reader.ts';
import { newProblem } from '../../model/records.ts';
import { isSameList } from '../../model/same-list.ts';
import type { Problem } from '../../model/snapshot.ts';
import { resolverOf } from './dependencies.ts';
import type { TaskFile } from './formats/task-file.ts';
import { stemOf } from './layout.ts';

type Files = readonly LoadedFile<TaskFile>[];

export interface DependencyLinks {
  /** One entry for each task file. `positions` are the indexes of its dependencies, with -1 for a missing one. */
  tasks: { id: string; dependsOn: string[]; positions: number[] }[];
  /** The positions of the tasks that name one which does not exist. */
  dangling: number[];
  /** No task depends on itself or on a later one, which leaves no room for a cycle. It is the usual case. */
  isOrdered: boolean;
  problems: Problem[];
}

export function areLinksUnchanged(before: Files, now: Files): boolean {
  const isLike = ({ value: a }: LoadedFile<TaskFile>, b: TaskFile | undefined) =>
    a.id === b?.id && a.alias === b.alias && a.path === b.path && isSameList(a.dependsOn, b.dependsOn);
  return before.length === now.length && before.every((file, at) => file === now[at] || isLike(file, now[at]?.value));
}

export function linksOf(source: string, files: Files): DependencyLinks {
  const problems: Problem[] = [];
  const byId = new Map<string, { id: string; path: string; alias: string | null; at: number }>();
  const ids = files.map(({ value: file }, at) => {
    const { path } = file;
    let { id } = file;
    const twin = byId.get(id);
    if (twin) {
      for (id = stemOf(path); byId.has(id); ) id += '~';
      const message = `${stemOf(twin.path)}.md also has the id ${file.id}, so this task shows as ${id}`;
      problems.push(newProblem(source, { path, severity: 'warning', message, remedy: 'Give each an id of its own.' }));
    }
    byId.set(id, { id, path, alias: file.alias, at });
    return id;
  });
  const resolve = resolverOf(byId);
  const dangling: number[] = [];
  let isOrdered = true;
  const tasks = files.map(({ value: file }, at) => {
    const resolved = file.dependsOn.map((name) => resolve(name) ?? name);
    const dependsOn = resolved.length > 1 ? [...new Set(resolved)] : resolved;
    const positions = dependsOn.map((other) => byId.get(other)?.at ?? -1);
    if (positions.includes(-1)) dangling.push(at);
    isOrdered &&= positions.every((other) => other < at);
    return { id: ids[at] ?? file.id, dependsOn, positions };
  });
  return { tasks, dangling, isOrdered, problems };
}
