import { newInboxItem } from '../../model/records.ts';
import type { InboxItem, Task } from '../../model/snapshot.ts';

/** An inbox item about a task. `advice` has its options, the recommended one first. */
export function taskItem(
  task: Task,
  tier: 1 | 2,
  kind: string,
  why: string,
  advice: Record<string, string>,
): InboxItem {
  const { source, id, title, agent, updatedAt, path } = task;
  const about = { subject: id, subjectType: 'task', title, agent, since: updatedAt, path } as const;
  return newInboxItem(source, { tier, kind, why, options: Object.keys(advice), advice, ...about });
}
