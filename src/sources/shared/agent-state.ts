import { isStalled } from '../../model/inbox.ts';
import type { Agent, Task } from '../../model/snapshot.ts';

/** An agent's state, where all that is known of it is its current task. */
export function stateByTask(task: Task | undefined, now: number, stalledMinutes: number): Agent['state'] {
  if (task && isStalled(task, now, stalledMinutes)) return 'stalled';
  return task?.status === 'active' || task?.status === 'failed' ? task.status : 'idle';
}
