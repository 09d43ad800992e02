/**
 * One action on several targets, from the dashboard's marks or a command's list of REFs. The tasks of one source on this
 * machine become one change, which one undo takes back. Any other target is a change of its own.
 */

import type { Action, Channel, Outcome, Request } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import { fingerprint, revisionOf } from '../../model/fingerprint.ts';
import { changedMeanwhile } from '../../model/plan.ts';
import type { Task } from '../../model/snapshot.ts';
import { actionNamed } from '../actions.ts';
import type { Swarm } from '../swarm.ts';
import { offer } from './offer.ts';
import { perform } from './perform.ts';
import { select } from './select.ts';

export interface BatchResult {
  outcomes: Outcome[];
  /** The requests that changed nothing. A change that left some of its tasks out names them in its own warnings. */
  failures: { targets: string[]; error: unknown }[];
}

/** Requests that become one change: the first of them, and all their tasks. `tasks` is empty for a request that runs alone. */
interface Group {
  request: Request;
  tasks: Set<Task>;
}

export async function performBatch(swarm: Swarm, requests: readonly Request[], channel: Channel): Promise<BatchResult> {
  const result: BatchResult = { outcomes: [], failures: [] };
  for (const { request, tasks } of groupRequests(swarm, requests, result.failures)) {
    const marked = tasks.size > 1 ? [...tasks] : undefined;
    try {
      if (channel.signal.aborted)
        throw new SwarmError('failed', 'The batch was interrupted. Nothing more was written.');
      result.outcomes.push(await perform(swarm, marked ? { ...request, expect: undefined } : request, channel, marked));
    } catch (error) {
      result.failures.push({ targets: marked?.map(({ ref }) => ref) ?? [request.target ?? ''], error });
    }
  }
  return result;
}

/** A request that cannot be carried out at all goes to `failures`. */
function groupRequests(swarm: Swarm, requests: readonly Request[], failures: BatchResult['failures']): Group[] {
  const groups = new Map<unknown, Group>();
  for (const request of requests) {
    try {
      const task = taskToGroup(swarm, actionNamed(request.action), request);
      const key = task ? fingerprint([task.source, request.inputs]) : request;
      const group = groups.get(key) ?? { request, tasks: new Set() };
      if (task) group.tasks.add(task);
      groups.set(key, group);
    } catch (error) {
      failures.push({ targets: [request.target ?? ''], error });
    }
  }
  return [...groups.values()];
}

/** The request's task, if it can share a change with others. Throws if it names nothing, or a task that has changed. */
function taskToGroup(swarm: Swarm, action: Action | undefined, request: Request): Task | undefined {
  if (!action?.takesSeveral || action.target !== 'task') return undefined;
  const selection = select(swarm, action, request);
  const { task, view } = selection;
  // What needs a confirmation gets its own, so that one task's never covers another.
  const offered = offer(swarm, action.name, { ...selection, inputs: request.inputs });
  if (!('refusal' in offered) && offered.confirm) return undefined;
  if (!task || !swarm.sources.find(({ id }) => id === view.source.id)?.source.scope()) return undefined;
  if (request.expect === undefined || request.expect === revisionOf(task)) return task;
  throw new SwarmError('refused', changedMeanwhile(task.ref).refusal);
}
