/**
 * One action on several targets, from the dashboard's marks or a command's list of REFs. The tasks of one source on this
 * machine become one change, which one undo takes back, and so do the items of one source that are being hidden. Any
 * other target is a change of its own.
 */

import type { Action, ActionChannel, ActionRequest, Outcome, Selection } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import { fingerprint, revisionOf } from '../../model/fingerprint.ts';
import { refuseAsChangedMeanwhile } from '../../model/plan.ts';
import type { Subject } from '../../model/snapshot.ts';
import { systemOf } from '../../sources/registry.ts';
import { actionNamed } from '../actions.ts';
import type { Swarm } from '../swarm.ts';
import { ownerHandlerFor } from './hide-item.ts';
import { offer } from './offer.ts';
import { perform } from './perform.ts';
import { select } from './select.ts';

export interface BatchResult {
  outcomes: Outcome[];
  /** The requests that changed nothing. A change that left some of its tasks out names them in its own warnings. */
  failures: { targets: string[]; error: unknown }[];
}

/** Requests that become one change: the first of them, and all their targets. `subjects` is empty for a request that runs alone. */
interface Group {
  request: ActionRequest;
  subjects: Set<Subject>;
}

export async function performBatch(
  swarm: Swarm,
  requests: readonly ActionRequest[],
  channel: ActionChannel,
): Promise<BatchResult> {
  const result: BatchResult = { outcomes: [], failures: [] };
  for (const { request, subjects } of groupRequests(swarm, requests, result.failures)) {
    const group = subjects.size > 1 ? [...subjects] : undefined;
    try {
      if (channel.signal.aborted)
        throw new SwarmError('failed', 'The batch was interrupted. Nothing more was written.');
      result.outcomes.push(await perform(swarm, group ? { ...request, expect: undefined } : request, channel, group));
    } catch (error) {
      const targets = subjects.size > 0 ? [...subjects].map(({ ref }) => ref) : [request.target ?? ''];
      result.failures.push({ targets, error });
    }
  }
  return result;
}

/** A request that cannot be carried out at all goes to `failures`. */
function groupRequests(swarm: Swarm, requests: readonly ActionRequest[], failures: BatchResult['failures']): Group[] {
  const groups = new Map<unknown, Group>();
  for (const request of requests) {
    try {
      const subject = subjectToGroup(swarm, actionNamed(request.action), request);
      const key = subject ? fingerprint([subject.source, request.inputs]) : request;
      const group = groups.get(key) ?? { request, subjects: new Set() };
      if (subject) group.subjects.add(subject);
      groups.set(key, group);
    } catch (error) {
      failures.push({ targets: [request.target ?? ''], error });
    }
  }
  return [...groups.values()];
}

/** The request's target, if it can share a change with others. Throws if it names nothing, or something that has changed. */
function subjectToGroup(swarm: Swarm, action: Action | undefined, request: ActionRequest): Subject | undefined {
  if (!action?.takesSeveral) return undefined;
  const selection = select(swarm, action, request);
  const subject = ownerHandlerFor(action.name) ? selection.item : taskToGroup(swarm, action, request, selection);
  if (!subject || request.expect === undefined || request.expect === revisionOf(subject)) return subject;
  throw new SwarmError('refused', refuseAsChangedMeanwhile(subject.ref).refusal);
}

function taskToGroup(
  swarm: Swarm,
  action: Action,
  { inputs }: ActionRequest,
  selection: Selection,
): Subject | undefined {
  const { kind, host } = selection.view.source;
  if (action.target !== 'task' || host !== null || !systemOf(kind)?.batchesTasks) return undefined;
  // What needs a confirmation gets its own, so that one task's never covers another.
  const offered = offer(swarm, action.name, { ...selection, inputs });
  return 'refusal' in offered || !offered.confirm ? selection.task : undefined;
}
