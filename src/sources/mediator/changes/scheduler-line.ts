import type { AgentNotice } from '../../../model/plan.ts';
import type { Task } from '../../../model/snapshot.ts';
import { listSome } from '../../../model/text.ts';
import type { Row } from '../formats/index-row.ts';

/** The agent-team plugin's command. Claude Code knows it only with the plugin's name in front. */
export const COMMAND = '/agent-team:agent-team';

export const schedulerNotice = (line: string): AgentNotice => ({
  agent: null,
  line,
  isCommand: line.startsWith(COMMAND),
});

const RESUMABLE = ['pending', 'in_progress', 'blocked'];

/**
 * The line that gives a decision to the scheduler, once `changed` has been written. The plugin's `resume` is refused
 * unless a task is pending, running or blocked, so without one the line is a plain instruction.
 */
export function schedulerLine(decision: string, tasks: readonly Task[], changed: readonly Row[]): string {
  const statuses = new Map(changed.map(({ id, status }) => [id, status]));
  const after = tasks.map(({ id, nativeStatus }) => ({
    id,
    status: statuses.get(id) ?? nativeStatus,
  }));
  if (after.some(({ status }) => RESUMABLE.includes(status ?? ''))) return `${COMMAND} resume ${decision}`;
  const open = after.filter(({ status }) => status !== 'done' && status !== 'skipped').map(({ id }) => id);
  return open.length > 0
    ? `${decision} Nothing is left to dispatch. Wait for the owner's decision on ${listSome(open)}.`
    : `${decision} Every task is now done or skipped, so go on to the merger and present the result.`;
}
