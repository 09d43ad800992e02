/** A retry's hint, for whoever takes the task next. Pond has no field for it, so it is kept in swarmtop's own state. */
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Reader } from '../../../files/reader.ts';
import { StateStore } from '../../../files/state-store.ts';
import { causeOf } from '../../../model/errors.ts';
import { fingerprint } from '../../../model/fingerprint.ts';
import type { Task } from '../../../model/snapshot.ts';
import { readStored } from '../../shared/stored-record.ts';
import type { Context } from '../../system.ts';

const hintSchema = z.object({
  task: z.string(),
  text: z.string(),
  /** The `updatedAtMs` that the retry gave the task. */
  at: z.number(),
  /** The task's time before the retry, to which an undo puts it back. An older hint has none. */
  before: z.nullish(z.string()),
});

export type Hint = z.infer<typeof hintSchema>;

function isUndone({ at, before }: Hint, { updatedAt }: Task): boolean {
  return before ? updatedAt === before : Date.parse(updatedAt ?? '') < at;
}

/** One root's hints, a file for each task. */
export class Hints {
  private readonly store: StateStore<Hint>;
  private last: { plain: Task[]; hints: Hint[]; tasks: Task[] } | undefined;

  constructor({ stateFolder }: Context, root: string) {
    this.store = new StateStore(join(stateFolder, 'hints', fingerprint(root)), hintSchema);
  }

  /** Stores a task's hint, or removes it. The task has been changed by then, so a failure is only a warning. */
  keep(task: string, hint: Omit<Hint, 'task'> | null): string[] {
    const name = fingerprint(task);
    try {
      if (hint) this.store.write(name, { task, ...hint });
      else this.store.remove(name);
      return [];
    } catch (error) {
      return [`${this.store.pathOf(name)}: ${causeOf(error)}. The hint is only in the notice.`];
    }
  }

  /** Adds each hint to its task. It gives the same list for as long as the tasks and the hints stay the same. */
  addTo(plain: Task[], reader: Reader): Task[] {
    const hints = reader
      .list(this.store.folder)
      .flatMap(({ name, path }) => (name.endsWith('.json') && readStored(this.store, reader, path)) || []);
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
      return holds && isToDo
        ? { ...task, hint: hint.text, facts: [{ label: 'Hint', value: hint.text }, ...task.facts] }
        : task;
    });
    this.last = { plain, hints, tasks };
    return tasks;
  }
}
