import type { Task } from '../../../model/snapshot.ts';
import { listSome } from '../../../model/text.ts';
import type { Row } from '../formats/index-row.ts';

const RESUMABLE = ['pending', 'in_progress', 'blocked'];

/**
 * The line that gives a decision to the scheduler, once `changed` has been written. `/agent-team resume` is refused
 * unless a task is pending, running or blocked, so without one the line is a plain instruction.
 */
export function schedulerLine(decision: string, tasks: readonly Task[], changed: readonly Row[]): string {
  const statuses = new Map(changed.map(({ id, status }) => [id, status]));
  const after = tasks.map(({ id, nativeStatus }) => ({
    id,
    status: statuses.get(id) ?? nativeStatus,
  }));
  if (after.some(({ status }) => RESUMABLE.includes(status ?? ''))) return `/agent-team resume ${decision}`;
  const open = after.filter(({ status }) => status !== 'done' && status !== 'skipped').map(({ id }) => id);
  return open.length > 0
    ? `${decision} Nothing is left to dispatch. Wait for the owner's decision on ${listSome(open)}.`
    : `${decision} Every task is now done or skipped, so go on to the merger and present the result.`;
}
