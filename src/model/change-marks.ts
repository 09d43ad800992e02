/** Records what a change did to tasks and messages, so that swarmtop can later tell if it was overwritten or acted on. */

import { fingerprint } from './fingerprint.ts';
import { graphOf } from './graph.ts';
import { isRecord } from './json-value.ts';
import type { Task, View } from './snapshot.ts';

/** `null` for what does not exist. */
type Fields = Record<string, string | number | null> | null;

/** One task, message or source that a change altered, with what it was before. */
export interface ChangeMark {
  type: 'task' | 'message' | 'source';
  id: string;
  /** The earlier values of the fields that changed. */
  before: Fields;
}

const taskFields = (task: Task | undefined): Fields =>
  task ? { status: task.nativeStatus, agent: task.agent, attempts: task.attempts, updatedAt: task.updatedAt } : null;

function fieldsOf(view: View, { type, id }: Pick<ChangeMark, 'type' | 'id'>): Fields {
  if (type === 'task') return taskFields(graphOf(view.tasks).task(id));
  if (type === 'message') return view.messages.some((message) => messageKey(message) === id) ? {} : null;
  const [queue] = view.queues;
  return { mode: view.source.mode, order: queue?.order.join() ?? null, writes: fingerprint(queue?.lastWrite) };
}

/** Ids come back after deletion, so a message is known by its id and content. */
const messageKey = ({ id, summary }: { id: string; summary: string }) => `${id} ${fingerprint(summary)}`;

/** A task's update time counts only `withUpdateTimes`. Otherwise it is the time of its file, which any writer moves. */
export function changeMarksBetween(before: View, after: View, withUpdateTimes: boolean): ChangeMark[] {
  const known = graphOf(before.tasks);
  const gone =
    after.tasks.length < before.tasks.length ? before.tasks.filter(({ id }) => !graphOf(after.tasks).task(id)) : [];
  const changed = after.tasks.filter((task) => known.task(task.id) !== task);
  const subjects: Pick<ChangeMark, 'type' | 'id'>[] = [
    ...[...changed, ...gone].map(({ id }) => ({ type: 'task' as const, id })),
    ...[...new Set([...before.messages, ...after.messages].map(messageKey))].map((id) => ({
      type: 'message' as const,
      id,
    })),
    { type: 'source', id: '' },
  ];
  return subjects.flatMap((subject): ChangeMark[] => {
    const old = fieldsOf(before, subject);
    const now = fieldsOf(after, subject);
    if (!old) return now ? [{ ...subject, before: null }] : [];
    const fields = Object.entries(old).filter(
      ([key, value]) => now?.[key] !== value && (withUpdateTimes || key !== 'updatedAt'),
    );
    return fields.length > 0 || !now ? [{ ...subject, before: Object.fromEntries(fields) }] : [];
  });
}

/** Whether every field that changed has exactly its earlier value again. */
export function isReverted(mark: ChangeMark, view: View): boolean {
  const now = fieldsOf(view, mark);
  if (!mark.before || !now) return mark.before === now;
  return Object.entries(mark.before).every(([key, value]) => now[key] === value);
}

/** The tasks that waited for this one, and have been taken up. */
export const startedAfter = ({ tasks }: View, id: string): Task[] =>
  graphOf(tasks)
    .allDependents(id)
    .filter(({ status }) => ['active', 'review', 'failed', 'done'].includes(status));

/** Changes when someone acts on a subject: works on the task or what it freed, or takes the message. */
export function progressFingerprintOf(view: View, subject: string | readonly string[] | null): string {
  if (subject !== null && typeof subject !== 'string')
    return fingerprint(subject.map((id) => progressFingerprintOf(view, id)));
  if (subject === null) return fingerprint(fieldsOf(view, { type: 'source', id: '' }));
  const task = graphOf(view.tasks).task(subject);
  // A source names the version of a subject that is neither a task nor a message, such as a result under review.
  const { revisions } = view.source.details;
  if (!task && isRecord(revisions) && Object.hasOwn(revisions, subject)) return fingerprint(revisions[subject]);
  if (!task) return fingerprint(view.messages.filter(({ id }) => id === subject).map(messageKey));
  const started = startedAfter(view, subject);
  return fingerprint([task.nativeStatus, task.agent, task.attempts, started.map(({ id }) => id)]);
}
