/** A retry's hint, for whoever takes the task next. Pond has no field for it, so it is kept in swarmtop's own state. */
import { join } from 'node:path';
import type { Reader } from '../../files/reader.ts';
import { tryRemove, writePrivately } from '../../files/write-file.ts';
import { causeOf } from '../../model/errors.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import type { Task } from '../../model/snapshot.ts';
import type { Context } from '../system.ts';

export interface Hint {
  task: string;
  text: string;
  /** The `updatedAtMs` that the retry gave the task. */
  at: number;
  /** The task's time before the retry, to which an undo puts it back. An older hint has none. */
  before: string | null;
}

const LABEL = 'Hint';

export const hintOf = ({ facts }: Task): string | undefined => facts.find(({ label }) => label === LABEL)?.value;

/** A damaged hint is ignored, since the notice carried the same words. */
function parseHint(json: string): Hint | null {
  try {
    const { version, task, text, at, before } = JSON.parse(json);
    const isWhole = version === 1 && typeof task === 'string' && typeof text === 'string' && typeof at === 'number';
    return isWhole ? { task, text, at, before: typeof before === 'string' ? before : null } : null;
  } catch {
    return null;
  }
}

function isUndone({ at, before }: Hint, { updatedAt }: Task): boolean {
  return before === null ? Date.parse(updatedAt ?? '') < at : updatedAt === before;
}

/** One root's hints, a file for each task. */
export class Hints {
  readonly folder: string;
  private last: { plain: Task[]; hints: Hint[]; tasks: Task[] } | undefined;

  constructor({ stateFolder }: Context, root: string) {
    this.folder = join(stateFolder, 'hints', fingerprint(root));
  }

  /** Stores a task's hint, or removes it. The task has been changed by then, so a failure is only a warning. */
  keep(task: string, hint: Omit<Hint, 'task'> | null): string[] {
    const path = join(this.folder, `${fingerprint(task)}.json`);
    try {
      if (hint) writePrivately(path, JSON.stringify({ version: 1, task, ...hint }));
      else tryRemove(path);
      return [];
    } catch (error) {
      return [`${path}: ${causeOf(error)}. The hint is only in the notice.`];
    }
  }

  /** Adds each hint to its task. It gives the same list for as long as the tasks and the hints stay the same. */
  addTo(plain: Task[], reader: Reader): Task[] {
    const hints = reader
      .list(this.folder)
      .flatMap(({ name, path }) => (name.endsWith('.json') && reader.file(path, parseHint)?.value) || []);
    if (hints.length === 0) return plain;
    const { last } = this;
    if (
      last?.plain === plain &&
      last.hints.length === hints.length &&
      hints.every((hint, at) => hint === last.hints[at])
    ) {
      return last.tasks;
    }
    const byTask = new Map(hints.map((hint) => [hint.task, hint]));
    const tasks = plain.map((task) => {
      const hint = byTask.get(task.id);
      const holds = hint && !isUndone(hint, task);
      const isToDo = task.status === 'open' || task.status === 'active';
      return holds && isToDo ? { ...task, facts: [{ label: LABEL, value: hint.text }, ...task.facts] } : task;
    });
    this.last = { plain, hints, tasks };
    return tasks;
  }
}
