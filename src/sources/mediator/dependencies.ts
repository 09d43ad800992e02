import type { Task } from '../../model/snapshot.ts';
import { isFinished } from '../../model/vocabulary.ts';
import { stemOf } from './layout.ts';

/** The id of the task that a name stands for. */
export type Resolver = (name: string) => string | undefined;

const loosely = (name: string) =>
  name
    .toLowerCase()
    .replace(/^#|^(?:\.\/|(?:\.agent-team\/)?tasks\/)|\.md$/g, '')
    .replace(/^0+(?=\d+$)/, '');

/** A task also goes by its file's name or its `task_id`, in any case, or by its number alone, unless that fits several. */
export function resolverOf(tasks: ReadonlyMap<string, { path: string | null; alias?: string | null }>): Resolver {
  let aliases: Map<string, string | undefined> | undefined;
  return (name) => {
    if (tasks.has(name)) return name;
    if (!aliases) {
      aliases = new Map();
      for (const [id, { path, alias: other }] of tasks) {
        for (const alias of new Set([id, other ?? '', stemOf(path ?? ''), /^\d+/.exec(id)?.[0] ?? id].map(loosely))) {
          if (alias !== '') aliases.set(alias, aliases.has(alias) ? undefined : id);
        }
      }
    }
    return aliases.get(loosely(name));
  };
}

/** Each group of unfinished tasks that wait for one another. Tarjan's algorithm, with a stack of its own. */
export function cyclesOf(tasks: readonly Task[]): Task[][] {
  interface Node {
    task: Task;
    order: number;
    low: number;
    next: number;
    placed: boolean;
  }
  const nodes = new Map<string, Node>();
  for (const task of tasks) {
    if (task.dependsOn.length > 0 && !isFinished(task.status)) {
      nodes.set(task.id, { task, order: 0, low: 0, next: 0, placed: false });
    }
  }
  const cycles: Task[][] = [];
  const open: Node[] = [];
  let count = 0;
  for (const root of nodes.values()) {
    const path = root.order === 0 ? [root] : [];
    for (let node = path.at(-1); node; node = path.at(-1)) {
      if (node.order === 0) {
        node.order = node.low = ++count;
        open.push(node);
      }
      const id = node.task.dependsOn[node.next];
      const other = id === undefined ? undefined : nodes.get(id);
      if (other?.order === 0) path.push(other);
      else if (id !== undefined) {
        if (other && !other.placed) node.low = Math.min(node.low, other.low);
        node.next++;
      } else {
        path.pop();
        if (node.low !== node.order) continue;
        const group = open.splice(open.lastIndexOf(node));
        for (const member of group) member.placed = true;
        if (group.length > 1 || node.task.dependsOn.includes(node.task.id)) cycles.push(group.map(({ task }) => task));
      }
    }
  }
  return cycles;
}
