/** Work that can never start. Each cause is one item, and a failed task is already an item of its own. */

import { graphOf } from '../../../model/graph.ts';
import type { InboxItem, Task } from '../../../model/snapshot.ts';
import { listSome } from '../../../model/text.ts';
import { isFinished } from '../../../model/vocabulary.ts';
import { taskItem } from '../../shared/task-item.ts';
import { unmetDependencies } from '../changes/transitions.ts';
import type { DependencyLinks } from './board.ts';
import { skipAdvice } from './recommend.ts';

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

const NOTHING_RUNS = 'Nothing is ready or running, and';

/** `unreadable` are the ids of task files that cannot be read. `links` saves looking at tasks that cannot be stuck. */
export function deadlockItems(
  tasks: readonly Task[],
  unreadable: ReadonlySet<string>,
  links?: DependencyLinks,
): InboxItem[] {
  const cycles = (links?.isOrdered ? [] : cyclesOf(tasks)).flatMap((cycle) => cycleItem(cycle, tasks) ?? []);
  const inCycles = new Set(cycles.map(({ subject }) => subject));
  const isIdle = !tasks.some(({ status }) => status === 'open' || status === 'active');
  const suspects = isIdle || !links ? tasks : links.dangling.flatMap((at) => tasks[at] ?? []);
  const others = suspects.flatMap((task) => {
    if (inCycles.has(task.id)) return [];
    return missingDependencyItem(task, tasks, unreadable) ?? (isIdle ? idleRunItem(task, tasks) : null) ?? [];
  });
  return [...cycles, ...others];
}

const waysOut = (task: Task, tasks: readonly Task[]) => ({
  skip: skipAdvice(task, tasks),
  takeover: 'do it yourself, without waiting',
});

const absentDependencies = (task: Task, tasks: readonly Task[]) =>
  task.dependsOn.filter((id) => !graphOf(tasks).task(id));

function cycleItem(cycle: readonly Task[], tasks: readonly Task[]): InboxItem | null {
  const task = cycle.find(({ status }) => status === 'blocked');
  if (!task) return null;
  const ids = cycle.map(({ id }) => id);
  const who = cycle.length === 1 ? `${ids[0]} waits for itself` : `${listSome(ids, 6)} wait for each other`;
  return taskItem(
    task,
    1,
    'deadlock',
    `A cycle: ${who}. Take one out of depends_on, or skip it.`,
    waysOut(task, tasks),
  );
}

function missingDependencyItem(task: Task, tasks: readonly Task[], unreadable: ReadonlySet<string>): InboxItem | null {
  const missing = task.status === 'blocked' ? absentDependencies(task, tasks).filter((id) => !unreadable.has(id)) : [];
  if (missing.length === 0) return null;
  const verb = missing.length === 1 ? 'does' : 'do';
  const why = `It depends on ${listSome(missing)}, which ${verb} not exist. Correct depends_on, or skip it.`;
  return taskItem(task, 1, 'deadlock', why, waysOut(task, tasks));
}

/** For a run in which nothing is ready or running: the item for a task that may be the cause. */
function idleRunItem(task: Task, tasks: readonly Task[]): InboxItem | null {
  const item = (why: string, advice: Record<string, string>) =>
    taskItem(task, 1, 'deadlock', `${NOTHING_RUNS} ${why}`, advice);
  if (task.status === 'unknown') {
    return item('its status is unknown. Correct it in the file.', { snooze: 'until the file is corrected' });
  }
  if (task.status !== 'blocked') return null;
  const absent = absentDependencies(task, tasks);
  if (absent.length > 0)
    return item(`it waits for ${listSome(absent)}, whose file cannot be read.`, waysOut(task, tasks));
  if (task.nativeStatus === 'pending' || unmetDependencies(task, tasks).length > 0) return null;
  return item('it is marked blocked.', { retry: 'all that it depends on is finished', ...waysOut(task, tasks) });
}
