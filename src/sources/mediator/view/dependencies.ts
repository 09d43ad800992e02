import { stemOf } from '../layout.ts';

/** Gives the id of the task that a name stands for, such as `01-schema` for `1`. */
export type DependencyResolver = (name: string) => string | undefined;

type NamedTask = { path: string | null; alias?: string | null };

const loosely = (name: string) =>
  name
    .toLowerCase()
    .replace(/^#|^(?:\.\/|(?:\.agent-team\/)?tasks\/)|\.md$/g, '')
    .replace(/^0+(?=\d+$)/, '');

/** A task also goes by its file's name or its `task_id`, in any case, or by its number alone, unless that fits several. */
export function resolverOf(tasks: ReadonlyMap<string, NamedTask>): DependencyResolver {
  let aliases: Map<string, string | undefined> | undefined;
  return (name) => {
    if (tasks.has(name)) return name;
    aliases ??= aliasesOf(tasks);
    return aliases.get(loosely(name));
  };
}

/** Each other name with its task's id, or with `undefined` if several tasks share it. */
function aliasesOf(tasks: ReadonlyMap<string, NamedTask>): Map<string, string | undefined> {
  const aliases = new Map<string, string | undefined>();
  for (const [id, { path, alias }] of tasks) {
    const names = [id, alias ?? '', stemOf(path ?? ''), /^\d+/.exec(id)?.[0] ?? ''].map(loosely).filter(Boolean);
    for (const name of new Set(names)) aliases.set(name, aliases.has(name) ? undefined : id);
  }
  return aliases;
}
