/** A task that was changed outside swarmtop while an agent waits for the decision on it. */
import { graphOf } from '../../../model/graph.ts';
import type { InboxItem, Task } from '../../../model/snapshot.ts';
import { OWNER } from '../../../model/vocabulary.ts';
import { editedItem } from '../../shared/waiting/pass-on.ts';
import { transitionRefusal } from '../changes/transitions.ts';
import type { Answer, Escalation } from '../formats/escalation-file.ts';
import type { Team } from '../read.ts';
import { isAwaited } from './delivery-state.ts';

const takeover = (note: string): Answer => ({ user_decision: 'user_takeover', note });

/** The decision that a task's state amounts to; `null` while it is as it was when the agent asked. */
export function answerIn(task: Task | undefined, { task_id: id, agent_name }: Escalation): Answer | null {
  if (!task) return takeover(`${id} was removed by hand.`);
  const { nativeStatus: status, agent } = task;
  const isHandedOn = agent !== agent_name && agent !== null;
  if (status === 'skipped') return { user_decision: 'skip' };
  if (isHandedOn && agent === OWNER) return { user_decision: 'user_takeover' };
  if (status !== 'failed' && status !== 'pending')
    return takeover(`${id} was set to ${status || 'no status'} by hand.`);
  if (isHandedOn) return { user_decision: 'swap_agent', new_agent: agent };
  return status === 'pending' ? { user_decision: 'retry' } : null;
}

export function editedItems(source: string, team: Team, tasks: readonly Task[]): InboxItem[] {
  return [...team.escalations].flatMap(([id, { path, escalation }]) => {
    if (escalation.decision || team.unreadable.has(id) || !isAwaited(escalation)) return [];
    const task = graphOf(tasks).task(id);
    const answer = answerIn(task, escalation);
    if (!answer) return [];
    const about = { title: task?.title ?? id, agent: escalation.agent_name, path: task?.path ?? path };
    return editedItem(
      source,
      { ...about, subject: id, subjectType: task ? 'task' : 'source', since: escalation.created_at },
      {
        waiter: escalation.waiter?.name ?? 'an agent',
        change: describeChange(task, escalation),
        answer: describeAnswer(id, answer),
        advice:
          task && !transitionRefusal('fail', task, tasks) ? { fail: 'if it was not meant: then decide as usual' } : {},
      },
    );
  });
}

function describeChange(task: Task | undefined, { task_id: id, agent_name }: Escalation): string {
  if (!task) return `${id} was removed`;
  const status = task.nativeStatus === 'failed' ? [] : [`set to ${task.nativeStatus || 'no status'}`];
  const owner = task.agent === agent_name ? [] : [`given to ${task.agent ?? 'nobody'}`];
  return `${id} was ${[...status, ...owner].join(' and ')}`;
}

function describeAnswer(id: string, { user_decision, new_agent }: Answer): string {
  if (user_decision === 'swap_agent') return `that ${id} goes to ${new_agent}`;
  return user_decision === 'user_takeover' ? `to leave ${id} to you` : `to ${user_decision} ${id}`;
}
