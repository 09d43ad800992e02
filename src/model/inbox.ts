import { graphOf } from './graph.ts';
import { newInboxItem } from './records.ts';
import type { InboxItem, Task } from './snapshot.ts';
import { ageOf, MINUTE, SECOND } from './time.ts';
import { OWNER } from './vocabulary.ts';

/** The ids of the unfinished tasks that an item holds up, transitively. `tasks` are those of its source. */
export function blockedBy(item: InboxItem, tasks: readonly Task[]): string[] {
  const own = item.subjectType === 'task' ? [item.subject] : [];
  const stopped = item.stops.filter((id) => !own.includes(id));
  if (own.length + stopped.length === 0) return [];
  return [...stopped, ...graphOf(tasks).heldUpBy([...own, ...stopped])];
}

export function withBlockedCount(item: InboxItem, tasks: readonly Task[]): InboxItem {
  const simple = item.subjectType === 'task' && item.stops.length === 0;
  const holds = simple ? graphOf(tasks).countHeldUpBy(item.subject) : blockedBy(item, tasks).length;
  return holds === item.holds ? item : { ...item, holds };
}

/** An agent can do nothing until the owner has decided this. */
const blocksAgent = ({ awaited, request }: InboxItem): boolean => awaited || request !== undefined;

/** By tier; then those that block an agent; then by the work held up; then oldest first, with an unknown age last. */
export function rankInbox(items: readonly InboxItem[]): InboxItem[] {
  const order = (a: string, b: string) => Number(a > b) - Number(a < b);
  return items.toSorted(
    (a, b) =>
      a.tier - b.tier ||
      Number(blocksAgent(b)) - Number(blocksAgent(a)) ||
      b.holds - a.holds ||
      order(a.since ?? '~', b.since ?? '~') ||
      order(a.ref, b.ref),
  );
}

const NEW_MS = 10 * MINUTE;
const BURST_MS = 5 * SECOND;

const timeOf = ({ since }: InboxItem) => Date.parse(since ?? '');

/** A decision of the last ten minutes. One dated well ahead has a wrong clock, and must not stay new for hours. */
export function isNew(item: InboxItem, now: number): boolean {
  const age = now - timeOf(item);
  return item.tier === 1 && age > -MINUTE && age <= NEW_MS;
}

/** The item to lead with, of a ranked inbox: the newest that `isNew`, else the top one. A burst goes by rank. */
export function leadingItem(inbox: readonly InboxItem[], now: number): InboxItem | undefined {
  const news = inbox.filter((item) => isNew(item, now));
  const newest = news.reduce((latest, item) => Math.max(latest, timeOf(item)), 0);
  return news.find((item) => newest - timeOf(item) <= BURST_MS) ?? inbox.find(waitsForOwner) ?? inbox[0];
}

const isUnreadAnswer = ({ kind }: InboxItem): boolean => kind === 'finished';
const waitsForOwner = (item: InboxItem): boolean => item.tier < 3 && !isUnreadAnswer(item);

/** Unread answers are counted apart, and follow-ups not at all. */
export const countWaitingForOwner = (items: readonly InboxItem[]): number => items.filter(waitsForOwner).length;

/** The agents that have an answer which the owner has not read. */
export const countUnread = (items: readonly InboxItem[]): number => items.filter(isUnreadAnswer).length;

export function isStalled(task: Task, now: number, limitMinutes: number): boolean {
  if (task.status !== 'active' || task.agent === OWNER || task.updatedAt === null) return false;
  return ageOf(task.updatedAt, now) >= limitMinutes * MINUTE;
}

/** The suspicion for a task that `isStalled`. What can be done about it differs between systems. */
export function stalledItem(task: Task, limitMinutes: number, advice: Record<string, string>): InboxItem {
  const limit = limitMinutes === 60 ? 'an hour' : `${limitMinutes} minutes`;
  return newInboxItem(task.source, {
    tier: 2,
    kind: 'stalled',
    subject: task.id,
    subjectType: 'task',
    title: task.title,
    why: `${task.agent ?? 'Its agent'} has not changed it for over ${limit}.`,
    agent: task.agent,
    options: Object.keys(advice),
    advice,
    since: task.updatedAt,
    path: task.path,
  });
}
