/** Every task file of one root, as one list. */

import { basename, join } from 'node:path';
import type { LoadedFile, Reader } from '../../files/reader.ts';
import { newProblem } from '../../model/records.ts';
import type { Problem, Task } from '../../model/snapshot.ts';
import { toIso } from '../../model/time.ts';
import { timeInLikelyZone, zoneShift } from '../../model/time-zones.ts';
import { parseTaskFile, type TaskFile, unusedId } from './formats/task-file.ts';
import { instanceId, isTaskFile, TASKS_ENDING } from './roots.ts';

/**
 * A file's tasks, each with a time. Pond's own times are exact, but an agent that edits the file may leave one out or
 * write it as text with no zone. The newest of those was written when the file was saved, which shows the zone.
 */
function datedTasks({ value: { tasks, zoneless }, modifiedMs }: LoadedFile<TaskFile>): Task[] {
  const timeOf = ({ updatedAt }: Task) => ({ ms: Date.parse(updatedAt ?? ''), hasZone: false });
  const [newest] = tasks.flatMap((task) => (zoneless.has(task.id) ? timeOf(task) : [])).sort((a, b) => b.ms - a.ms);
  const shift = newest ? zoneShift(newest, modifiedMs) : null;
  return tasks.map((task) => {
    if (task.updatedAt === null) return { ...task, updatedAt: toIso(modifiedMs) };
    return zoneless.has(task.id)
      ? { ...task, updatedAt: toIso(timeInLikelyZone(timeOf(task), modifiedMs, [shift, 0])) }
      : task;
  });
}

export class Board {
  readonly folder: string;
  /** The task files, the one that takes new tasks first. That one need not exist. */
  paths: [string, ...string[]];
  tasks: Task[] = [];
  problems: Problem[] = [];
  /** For a task that is shown under another id because an earlier file has its id: the id in its own file. */
  private renamed = new Map<string, string>();
  private loaded: (LoadedFile<TaskFile> | null)[] = [];
  private readonly instance: string | null;

  constructor(
    private readonly source: string,
    root: string,
  ) {
    this.folder = join(root, 'team');
    this.instance = instanceId(root);
    this.paths = this.ordered([]);
  }

  idInFile = (id: string): string => this.renamed.get(id) ?? id;

  read(reader: Reader): void {
    const present = reader.list(this.folder).flatMap(({ name, path }) => (isTaskFile(name) ? path : []));
    this.paths = this.ordered(present);
    const hadTasks = (path: string) => this.tasks.some((task) => task.path === path);
    const parse = (text: string, path: string) => parseTaskFile(this.source, text, path, hadTasks(path));
    const loaded = this.paths.map((path) => reader.file(path, parse));
    if (loaded.length === this.loaded.length && loaded.every((file, index) => file === this.loaded[index])) return;
    this.loaded = loaded;
    this.problems = [
      ...loaded.flatMap((file) => (file?.outdated ? [] : (file?.value.problems ?? []))),
      ...this.strays(),
    ];
    this.renamed = new Map();
    const taken = new Map<string, number>();
    const named = (task: Task): Task => {
      const id = unusedId(task.id, taken);
      if (id === task.id) return task;
      this.renamed.set(id, task.id);
      return { ...task, id, ref: `${this.source}:${id}` };
    };
    const tasks = loaded.flatMap((file) => (file ? datedTasks(file) : []));
    this.tasks = loaded.length > 1 ? tasks.map(named) : tasks;
  }

  private ordered(present: readonly string[]): [string, ...string[]] {
    const usual = join(this.folder, `${(this.instance ?? 'default').replace(/[/\\]/g, '_')}${TASKS_ENDING}`);
    const own = this.instance !== null || present.includes(usual) ? usual : (present[0] ?? usual);
    return [own, ...present.filter((path) => path !== own)];
  }

  private strays(): Problem[] {
    const [own, ...others] = this.paths;
    const message = `Pond reads only ${basename(own)} in this instance, so it does not see these tasks`;
    const remedy = `Move the tasks that still matter to ${basename(own)}.`;
    const strays = this.instance === null ? [] : others;
    return strays.map((path) => newProblem(this.source, { path, severity: 'warning', message, remedy }));
  }
}
