import type { Task } from './snapshot.ts';
import { isFinished } from './vocabulary.ts';

/** Who waits for whom among one source's tasks. Nothing here recurses: chains can be any length. */
export class TaskGraph {
  private readonly tasks = new Map<string, Task>();
  /** For each id, the unfinished tasks that name it as a dependency. */
  private readonly waiting = new Map<string, Task[]>();
  /** Sizes of the branches that are trees, which can be summed without counting a task twice. */
  private treeSizes: Map<string, number> | undefined;

  constructor(tasks: readonly Task[]) {
    for (const task of tasks) {
      this.tasks.set(task.id, task);
      if (isFinished(task.status)) continue;
      for (const id of task.dependsOn) {
        const others = this.waiting.get(id);
        if (!others) this.waiting.set(id, [task]);
        else if (others.at(-1) !== task) others.push(task);
      }
    }
  }

  task(id: string): Task | undefined {
    return this.tasks.get(id);
  }

  dependents(id: string): readonly Task[] {
    return this.waiting.get(id) ?? [];
  }

  /** The unfinished tasks that cannot run until these have, nearest first. */
  heldUpBy(ids: readonly string[]): string[] {
    const seen = new Set(ids);
    const starts = seen.size;
    for (const id of seen) {
      if (this.isPending(id)) for (const task of this.dependents(id)) seen.add(task.id);
    }
    return [...seen].slice(starts);
  }

  countHeldUpBy(id: string): number {
    if (!this.isPending(id) || !this.waiting.has(id)) return 0;
    this.treeSizes ??= this.measureTrees();
    return this.treeSizes.get(id) ?? this.heldUpBy([id]).length;
  }

  /** The tasks that would have nothing left to wait for once `id` is done or skipped. */
  freedBy(id: string): Task[] {
    return this.dependents(id).filter(
      (task) => task.status === 'blocked' && task.dependsOn.every((other) => other === id || !this.isPending(other)),
    );
  }

  /** A dependency that does not exist is never finished. */
  private isPending(id: string): boolean {
    const task = this.tasks.get(id);
    return !task || !isFinished(task.status);
  }

  /** Leaves first; a task with two unfinished dependencies stops the count for everything above it. */
  private measureTrees(): Map<string, number> {
    const sizes = new Map<string, number>();
    const sums = new Map<string, { left: number; size: number }>();
    for (const task of this.tasks.values()) {
      if (!isFinished(task.status) && !this.waiting.has(task.id)) sizes.set(task.id, 0);
    }
    for (const [id, size] of sizes) {
      const [parent, another] = this.tasks.get(id)?.dependsOn.filter((other) => this.isPending(other)) ?? [];
      if (parent === undefined || another !== undefined) continue;
      const sum = sums.get(parent) ?? { left: this.dependents(parent).length, size: 0 };
      sum.size += size + 1;
      if (--sum.left === 0) sizes.set(parent, sum.size);
      else sums.set(parent, sum);
    }
    return sizes;
  }
}

const graphs = new WeakMap<readonly Task[], TaskGraph>();

/** Built once for each list of tasks. */
export function graphOf(tasks: readonly Task[]): TaskGraph {
  const graph = graphs.get(tasks) ?? new TaskGraph(tasks);
  graphs.set(tasks, graph);
  return graph;
}
