/** Work that can never start. Each cause is one item, and a failed task is already an item of its own. */
import { graphOf } from '../../model/graph.ts';
import { newInboxItem } from '../../model/records.ts';
import type { InboxItem, Task } from '../../model/snapshot.ts';
import { listSome } from '../../model/text.ts';
import { cyclesOf } from './dependencies.ts';
import type { Links } from './links.ts';
import { skipAdvice } from './recommend.ts';
import { unmetDependencies } from './transitions.ts';

export function taskItem(
  task: Task,
  tier: 1 | 2,
  kind: string,
  why: string,
  advice: Record<string, string>,
): InboxItem {
  const { id: subject, title, agent, updatedAt: since, path } = task;
  const options = Object.keys(advice);
  return newInboxItem(task.source, {
    tier,
    kind,
    subject,
    subjectType: 'task',
    title,
    why,
    agent,
    options,
    advice,
    since,
    path,
  });
}

/** `links` only save looking at tasks that cannot be in a deadlock. */
export function deadlockItems(tasks: readonly Task[], unreadable: ReadonlySet<string>, links?: Links): InboxItem[] {
  const graph = graphOf(tasks);
  const items = new Map<Task, InboxItem>();
  const add = (task: Task, why: string, advice: Record<string, string>) =>
    items.has(task) || items.set(task, taskItem(task, 1, 'deadlock', why, advice));
  const ways = (task: Task) => ({ skip: skipAdvice(task, tasks), takeover: 'do it yourself, without waiting' });

  for (const cycle of links?.isOrdered ? [] : cyclesOf(tasks)) {
    const task = cycle.find(({ status }) => status === 'blocked');
    const ids = cycle.map(({ id }) => id);
    const who = cycle.length === 1 ? `${ids[0]} waits for itself` : `${listSome(ids, 6)} wait for each other`;
    if (task) add(task, `A cycle: ${who}. Take one out of depends_on, or skip it.`, ways(task));
  }

  const isStuck = !tasks.some(({ status }) => status === 'open' || status === 'active');
  const stuck = 'Nothing is ready or running, and';
  for (const task of isStuck || !links ? tasks : links.dangling.flatMap((at) => tasks[at] ?? [])) {
    if (task.status === 'unknown' && isStuck) {
      add(task, `${stuck} its status is unknown. Correct it in the file.`, { snooze: 'until the file is corrected' });
    }
    if (task.status !== 'blocked') continue;
    if (task.nativeStatus === 'pending' && task.dependsOn.every((id) => graph.task(id))) continue;
    const absent = task.dependsOn.filter((id) => !graph.task(id));
    const missing = absent.filter((id) => !unreadable.has(id));
    if (missing.length > 0) {
      const verb = missing.length === 1 ? 'does' : 'do';
      add(
        task,
        `It depends on ${listSome(missing)}, which ${verb} not exist. Correct depends_on, or skip it.`,
        ways(task),
      );
    } else if (isStuck && absent.length > 0) {
      add(task, `${stuck} it waits for ${listSome(absent)}, whose file cannot be read.`, ways(task));
    } else if (isStuck && unmetDependencies(task, tasks).length === 0) {
      add(task, `${stuck} it is marked blocked.`, { retry: 'all that it depends on is finished', ...ways(task) });
    }
  }
  return [...items.values()];
}
