import { ReachCounter } from './reach-counter.ts';
import type { Task } from './snapshot.ts';
import { isFinished } from './vocabulary.ts';

/** The links alone, by position in the list. Ids that are named but do not exist are numbered after the tasks. */
interface Shape {
  positions: Map<string, number>;
  /** The first link of those that wait for each position; then, by link, the next one and the task that waits. */
  first: number[];
  next: number[];
  waiter: number[];
}

const NONE = -1;

function shapeOf(tasks: readonly Task[]): Shape {
  const shape: Shape = { positions: new Map(), first: tasks.map(() => NONE), next: [], waiter: [] };
  const { positions, first, next, waiter } = shape;
  tasks.forEach(({ id }, at) => void positions.set(id, at));
  // Backwards, so that each list of waiters comes out in the tasks' order.
  for (let at = tasks.length - 1; at >= 0; at--) {
    for (const id of tasks[at]?.dependsOn ?? []) {
      let other = positions.get(id);
      if (other === undefined) {
        other = first.push(NONE) - 1;
        positions.set(id, other);
      }
      const head = first[other] ?? NONE;
      if (head !== NONE && waiter[head] === at) continue;
      next.push(head);
      first[other] = waiter.push(at) - 1;
    }
  }
  return shape;
}

/** Who waits for whom among one source's tasks. Nothing here recurses: chains can be any length. */
export class TaskGraph {
  /** How many links have been followed. */
  steps = 0;
  private readonly shape: Shape;
  /** For each position, the last walk that reached it. */
  private visits: Uint32Array | undefined;
  private walks = 0;
  /** Sizes of the branches that are trees, which can be summed without counting a task twice. */
  private treeSizes: Map<number, number> | undefined;
  private counter: ReachCounter | undefined;
  /** What walks have found. It passes to the next graph while the same links join the same unfinished tasks. */
  private readonly counts: Map<number, number>;

  constructor(
    private readonly tasks: readonly Task[],
    earlier?: TaskGraph,
  ) {
    this.shape = earlier?.hasLinksOf(tasks) ? earlier.shape : shapeOf(tasks);
    const isAsItWas =
      earlier?.shape === this.shape && tasks.every((_, at) => this.isPending(at) === earlier.isPending(at));
    this.counts = isAsItWas ? earlier.counts : new Map();
  }

  task(id: string): Task | undefined {
    return this.tasks[this.shape.positions.get(id) ?? this.tasks.length];
  }

  /** Every task that names `id` as a dependency. */
  allDependents(id: string): Task[] {
    return this.linksFrom(this.shape.positions.get(id) ?? NONE).flatMap((at) => this.tasks[at] ?? []);
  }

  /** The unfinished tasks that name `id` as a dependency. */
  dependents(id: string): readonly Task[] {
    return this.waitersOf(this.shape.positions.get(id) ?? NONE).flatMap((at) => this.tasks[at] ?? []);
  }

  /** The unfinished tasks that cannot run until these have, nearest first. */
  heldUpBy(ids: readonly string[]): string[] {
    const starts = [...new Set(ids)].flatMap((id) => this.shape.positions.get(id) ?? []);
    return this.walk(starts).flatMap((at) => this.tasks[at]?.id ?? []);
  }

  countHeldUpBy(id: string): number {
    const at = this.shape.positions.get(id);
    if (at === undefined) return 0;
    const known = this.counts.get(at);
    if (known !== undefined) return known;
    // A few short walks are quicker than measuring everything.
    const isWorthMeasuring = this.steps > this.tasks.length;
    if (isWorthMeasuring) this.treeSizes ??= this.measureTrees();
    const count = isWorthMeasuring ? (this.treeSizes?.get(at) ?? this.countWithPeers(at)) : this.walk([at]).length;
    this.counts.set(at, count);
    return count;
  }

  /** The tasks that would have nothing left to wait for once `id` is done or skipped. */
  freedBy(id: string): Task[] {
    const isMet = (other: string) => other === id || !this.isPending(this.shape.positions.get(other) ?? NONE);
    return this.dependents(id).filter((task) => task.status === 'blocked' && task.dependsOn.every(isMet));
  }

  private hasLinksOf(tasks: readonly Task[]): boolean {
    const isLike = (a: Task, b: Task | undefined) =>
      a === b ||
      (a.id === b?.id &&
        a.dependsOn.length === b.dependsOn.length &&
        a.dependsOn.every((id, at) => id === b.dependsOn[at]));
    return tasks.length === this.tasks.length && tasks.every((task, at) => isLike(task, this.tasks[at]));
  }

  /** A dependency that does not exist is never finished. */
  private isPending(at: number): boolean {
    const task = this.tasks[at];
    return !task || !isFinished(task.status);
  }

  private waitersOf(at: number): number[] {
    return this.linksFrom(at).filter((other) => this.isPending(other));
  }

  private linksFrom(at: number): number[] {
    const { first, next, waiter } = this.shape;
    const found: number[] = [];
    for (let link = first[at] ?? NONE; link !== NONE; link = next[link] ?? NONE) {
      this.steps++;
      found.push(waiter[link] ?? NONE);
    }
    return found;
  }

  /** What waits for `starts`, directly or not. */
  private walk(starts: readonly number[]): number[] {
    const { first, next, waiter } = this.shape;
    this.visits ??= new Uint32Array(first.length);
    const { visits } = this;
    const walk = ++this.walks;
    for (const at of starts) visits[at] = walk;
    const reached = starts.filter((at) => this.isPending(at));
    const skipped = reached.length;
    for (const at of reached) {
      for (let link = first[at] ?? NONE; link !== NONE; link = next[link] ?? NONE) {
        this.steps++;
        const other = waiter[link] ?? NONE;
        if (visits[other] !== walk && this.isPending(other)) reached.push(other);
        visits[other] = walk;
      }
    }
    return reached.slice(skipped);
  }

  /** Counts for a task and, in the same pass, for the next ones with its status, which are likely to be asked for too. */
  private countWithPeers(at: number): number {
    const { length } = this.shape.first;
    this.counter ??= new ReachCounter(
      Array.from({ length }, (_, each) => (this.isPending(each) ? this.waitersOf(each) : [])),
    );
    const starts = [at];
    for (let other = at + 1; other < length && starts.length < ReachCounter.AT_ONCE; other++) {
      if (this.tasks[other]?.status === this.tasks[at]?.status && !this.counts.has(other)) starts.push(other);
    }
    const counts = this.counter.count(starts);
    starts.forEach((start, index) => void this.counts.set(start, counts[index] ?? 0));
    return counts[0] ?? 0;
  }

  /** Leaves first; a task with two unfinished dependencies stops the count for everything above it. */
  private measureTrees(): Map<number, number> {
    const { length } = this.shape.first;
    const sizes = new Map<number, number>();
    const parents = new Array<number | 'several' | undefined>(length);
    const sums = Array.from({ length }, (_, at) => {
      const waiters = this.isPending(at) ? this.waitersOf(at) : [];
      for (const other of waiters) parents[other] = parents[other] === undefined ? at : 'several';
      if (waiters.length === 0) sizes.set(at, 0);
      return { left: waiters.length, size: 0 };
    });
    for (const [at, size] of sizes) {
      const parent = parents[at];
      const sum = typeof parent === 'number' && sums[parent];
      if (!sum) continue;
      sum.size += size + 1;
      if (--sum.left === 0) sizes.set(parent, sum.size);
    }
    return sizes;
  }
}

const graphs = new WeakMap<readonly Task[], TaskGraph>();

/** Built once for each list of tasks. Given the list that came before, it keeps the links if they are the same. */
export function graphOf(tasks: readonly Task[], earlier?: readonly Task[]): TaskGraph {
  const graph = graphs.get(tasks) ?? new TaskGraph(tasks, earlier && graphs.get(earlier));
  graphs.set(tasks, graph);
  return graph;
}
