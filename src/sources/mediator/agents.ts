import { isStalled } from '../../model/inbox.ts';
import { newAgent } from '../../model/records.ts';
import type { Agent, Task } from '../../model/snapshot.ts';
import { listSome } from '../../model/text.ts';
import { isFinished, OWNER } from '../../model/vocabulary.ts';
import type { AgentFile } from './formats/agent-file.ts';
import { unmetDependencies } from './transitions.ts';

/** Those with a definition, and those that own work without one. Where nobody is defined, nobody counts as gone. */
export function agentsOf(
  source: string,
  defined: readonly AgentFile[],
  tasks: readonly Task[],
  now: number,
  stalledMinutes: number,
): Agent[] {
  const crews = new Map<string, { name: string; file?: AgentFile; tasks: Task[] }>(
    defined.map((file) => [file.name.toLowerCase(), { name: file.name, file, tasks: [] }]),
  );
  for (const task of tasks) {
    if (task.agent === null || task.agent === OWNER) continue;
    const crew = crews.get(task.agent.toLowerCase());
    if (crew) crew.tasks.push(task);
    else crews.set(task.agent.toLowerCase(), { name: task.agent, tasks: [task] });
  }
  return [...crews.values()].flatMap(({ name, file, tasks: own }) => {
    const isGone = !file && defined.length > 0;
    const unfinished = own.filter(({ status }) => !isFinished(status));
    if (isGone && unfinished.length === 0) return [];
    const [current] = (['active', 'failed', 'open', 'blocked'] as const).flatMap(
      (status) => unfinished.find((task) => task.status === status) ?? [],
    );
    const isUnderWay = current?.status === 'active' || current?.status === 'failed';
    let lastSeen: string | null = null;
    for (const { status, updatedAt } of own) {
      const isOwnWork = status === 'active' || status === 'failed' || status === 'done';
      if (isOwnWork && updatedAt !== null && updatedAt > (lastSeen ?? '')) lastSeen = updatedAt;
    }
    return newAgent(source, {
      id: name,
      role: file?.description || null,
      state: isGone ? 'gone' : current && isStalled(current, now, stalledMinutes) ? 'stalled' : stateFor(current),
      lastSeen,
      task: isUnderWay ? current.id : null,
      activity: current ? activityFor(current, tasks) : null,
      facts: Object.entries({
        Can: file?.capabilities,
        Writes: file?.write,
        Reads: file?.read,
        Triggers: file?.triggers,
      })
        .map(([label, values = []]) => ({ label, value: values.join(', ') }))
        .filter(({ value }) => value !== ''),
    });
  });
}

/** `waiting` is kept for an agent that waits for a human. */
function stateFor(task: Task | undefined): Agent['state'] {
  return task?.status === 'active' || task?.status === 'failed' ? task.status : 'idle';
}

function activityFor(task: Task, tasks: readonly Task[]): string {
  if (task.status === 'open') return `next: ${task.title}`;
  if (task.status !== 'blocked') return task.title;
  const unmet = unmetDependencies(task, tasks);
  return unmet.length > 0 ? `waits for ${listSome(unmet, 2)}` : `blocked: ${task.title}`;
}
