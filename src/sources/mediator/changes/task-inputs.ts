/** Checks of what is typed for a task's fields. Each throws a usage error. */
import { SwarmError } from '../../../model/errors.ts';
import { resolveRef } from '../../../model/references.ts';
import type { Task } from '../../../model/snapshot.ts';
import { oneLine } from '../../../model/text.ts';
import { resolverOf } from '../dependencies.ts';

const LONGEST_TITLE = 1000;

export function checkedTitle(given: string): string {
  const title = oneLine(given);
  if (title === '') throw new SwarmError('usage', 'A task needs a title.');
  if (title.length > LONGEST_TITLE) throw new SwarmError('usage', `A title has at most ${LONGEST_TITLE} characters.`);
  return title;
}

/** The ids of the named tasks. One value may hold several names, with commas between them. */
export function dependenciesNamed(given: readonly string[], tasks: readonly Task[]): string[] {
  const resolve = resolverOf(new Map(tasks.map((task) => [task.id, task])));
  const names = given.flatMap((name) => (resolve(name) ? name : name.split(','))).map((name) => name.trim());
  return [...new Set(names.filter(Boolean).map((name) => resolve(name) ?? resolveRef(tasks, name, 'task').id))];
}
