import type { Task } from '../../model/snapshot.ts';
import { isFinished } from '../../model/vocabulary.ts';

interface Node {
  task: Task;
  /** Its place in the order of the search, from 1. It is 0 until the search reaches it. */
  order: number;
  /** The lowest `order` of an ungrouped node that it leads to. */
  low: number;
  /** How many of its dependencies have been followed. */
  followed: number;
  isGrouped: boolean;
}

/** Each group of unfinished tasks that wait for one another. */
export function cyclesOf(tasks: readonly Task[]): Task[][] {
  const waiting = tasks.filter(({ dependsOn, status }) => dependsOn.length > 0 && !isFinished(status));
  const search = new ComponentSearch(waiting);
  for (const node of search.nodes.values()) if (node.order === 0) search.walkFrom(node);
  return search.groups.filter(([first, second]) => second || first?.dependsOn.includes(first.id));
}

/** Tarjan's search for strongly connected components. It has its own stack, since a chain of tasks can be very long. */
class ComponentSearch {
  readonly nodes: Map<string, Node>;
  readonly groups: Task[][] = [];
  private readonly ungrouped: Node[] = [];
  private reached = 0;

  constructor(tasks: readonly Task[]) {
    this.nodes = new Map(tasks.map((task) => [task.id, { task, order: 0, low: 0, followed: 0, isGrouped: false }]));
  }

  walkFrom(root: Node): void {
    const path = [this.enter(root)];
    for (let node = path.at(-1); node; node = path.at(-1)) {
      const deeper = this.nextUnreached(node);
      if (deeper) path.push(this.enter(deeper));
      else this.leave(node, path);
    }
  }

  private enter(node: Node): Node {
    node.order = node.low = ++this.reached;
    this.ungrouped.push(node);
    return node;
  }

  private nextUnreached(node: Node): Node | undefined {
    const { dependsOn } = node.task;
    for (; node.followed < dependsOn.length; node.followed++) {
      const other = this.nodes.get(dependsOn[node.followed] ?? '');
      if (other?.order === 0) return other;
      if (other && !other.isGrouped) node.low = Math.min(node.low, other.low);
    }
    return undefined;
  }

  private leave(node: Node, path: Node[]): void {
    path.pop();
    if (node.low !== node.order) return;
    const group = this.ungrouped.splice(this.ungrouped.lastIndexOf(node));
    for (const member of group) member.isGrouped = true;
    this.groups.push(group.map(({ task }) => task));
  }
}
