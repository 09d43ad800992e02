/**
 * One action on several targets, from the dashboard's marks or a command's list of REFs. The tasks of one source on this
 * machine become one change, which one undo takes back, and so do the items of one source that are being hidden. Any
 * other target is a change of its own.
 */

import type { Action, ActionChannel, ActionRequest, Outcome, Selection } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { isRefusal } from '../../model/plan.ts';
import { systemOf } from '../../sources/registry.ts';
import { actionNamed } from '../actions.ts';
import type { Swarm } from '../swarm.ts';
import { aimAt, StaleMembersError } from './basis.ts';
import { ownerHandlerFor } from './hide-item.ts';
import { offer } from './offer.ts';
import { perform, withTarget } from './perform.ts';
import { select } from './select.ts';

export interface BatchResult {
  outcomes: Outcome[];
  /** The requests that changed nothing. A change that left some of its tasks out names them in its own warnings. */
  failures: { targets: string[]; error: unknown }[];
}

/** Requests that become one change, by their targets' refs. A request that runs alone has no members. */
interface Group {
  request: ActionRequest;
  members: Map<string, ActionRequest>;
  /** Whether it began with several members. Its outcome then lists them, however few are left. */
  isBatch: boolean;
}

export async function performBatch(
  swarm: Swarm,
  requests: readonly ActionRequest[],
  channel: ActionChannel,
): Promise<BatchResult> {
  const result: BatchResult = { outcomes: [], failures: [] };
  for (const group of groupRequests(swarm, requests, result.failures))
    await performGroup(swarm, group, channel, result);
  return result;
}

/** A member whose basis has changed is left out, and the others are tried again. */
async function performGroup(swarm: Swarm, group: Group, channel: ActionChannel, result: BatchResult): Promise<void> {
  const members = [...group.members.values()];
  const [first = group.request] = members;
  try {
    if (channel.signal.aborted) throw new SwarmError('failed', 'The batch was interrupted. Nothing more was written.');
    result.outcomes.push(await perform(swarm, first, channel, group.isBatch ? members : undefined));
  } catch (error) {
    if (!(error instanceof StaleMembersError) || members.length < 2) {
      result.failures.push({ targets: members.length > 0 ? [...group.members.keys()] : [first.target ?? ''], error });
      return;
    }
    leaveOut(error, group, result);
    if (group.members.size > 0) await performGroup(swarm, group, channel, result);
  }
}

function leaveOut({ stale }: StaleMembersError, { members }: Group, { failures }: BatchResult): void {
  for (const [ref, member] of members) {
    const { refusal } = stale.get(member) ?? {};
    if (refusal === undefined) continue;
    failures.push({ targets: [ref], error: new SwarmError('refused', refusal) });
    members.delete(ref);
  }
}

/** A request that cannot be carried out at all goes to `failures`. */
function groupRequests(swarm: Swarm, requests: readonly ActionRequest[], failures: BatchResult['failures']): Group[] {
  const groups = new Map<unknown, Group>();
  for (const request of requests) {
    try {
      const member = asMember(swarm, actionNamed(request.action), request);
      const key = member ? fingerprint([member.source, request.inputs]) : request;
      const group = groups.get(key) ?? { request, members: new Map(), isBatch: false };
      if (member) group.members.set(member.target ?? '', member);
      group.isBatch = group.members.size > 1;
      groups.set(key, group);
    } catch (error) {
      failures.push({ targets: [request.target ?? ''], error });
    }
  }
  return [...groups.values()];
}

/** The request with its whole ref and its basis, if it can share a change with others. Throws if it names nothing. */
function asMember(swarm: Swarm, action: Action | undefined, request: ActionRequest): ActionRequest | undefined {
  if (!action?.takesSeveral) return undefined;
  const selection = select(swarm, action, request);
  if (!ownerHandlerFor(action.name) && !canShareChange(swarm, action, request, selection)) return undefined;
  if (request.basis !== undefined) return withTarget(action, request, selection);
  return { ...request, ...aimAt(action, selection, request.inputs) };
}

function canShareChange(swarm: Swarm, action: Action, { inputs }: ActionRequest, selection: Selection): boolean {
  const { kind, host } = selection.view.source;
  if (action.target !== 'task' || host !== null || systemOf(kind)?.list?.changed !== 'together') return false;
  // What needs a confirmation gets its own, so that one task's never covers another.
  const offered = offer(swarm, action.name, { ...selection, inputs });
  return isRefusal(offered) || !offered.confirm;
}
