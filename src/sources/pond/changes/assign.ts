/** Giving a task to an agent, and taking it from one. */

import type { Actor, Choice, Offer } from '../../../model/action.ts';
import { shownOf } from '../../../model/fingerprint.ts';
import { isRefusal, type Refusal, refuse, refuseAsUsageError } from '../../../model/plan.ts';
import { describeProblem } from '../../../model/records.ts';
import type { Task, View } from '../../../model/snapshot.ts';
import { listSome, sameName } from '../../../model/text.ts';
import { offerAgents } from '../../shared/actions/task-actions.ts';
import type { Entry } from '../formats/task-file.ts';
import { byAvailability } from '../team/agents.ts';
import { agentNamed, isRosterKnown, LEADER } from '../team/roster.ts';
import { labelOf, transitionRefusal } from './transitions.ts';

export interface TaskChange {
  summary: string;
  /** Pond's own fields, less the times. `undefined` removes one. */
  fields: Entry & { status: 'open' | 'claimed' | 'done' | 'failed' };
  /** The agents to tell, the one it matters to most first. */
  audience: (string | null)[];
  /** What they should do about it, a sentence each. */
  advice: (string | undefined)[];
  /** For whoever works on the task next. */
  hint?: string;
}

export function agentChoices(view: View, except: string | null): Choice[] {
  return byAvailability(isRosterKnown(view) ? view.agents : [])
    .filter(({ id }) => !sameName(id, except))
    .map(({ id, role, state }) => ({
      value: id,
      note: [state, id === LEADER ? 'the leader' : role].filter(Boolean).join(', '),
    }));
}

export function offerHandOver(transition: 'claim' | 'swap', task: Task, view: View, effect: string): Offer {
  const refusal = transitionRefusal(transition, task);
  if (refusal) return refuse(refusal);
  const agents = agentChoices(view, transition === 'swap' ? task.agent : null);
  if (agents.length > 0) return { ...offerAgents(effect, agents), basis: shownOf(task) };
  return refuse(isRosterKnown(view) ? 'The roster has no other agent.' : 'The roster cannot be read.');
}

/** The roster's agent of that name. */
export function assignee(view: View, name: string): { id: string } | Refusal {
  if (!isRosterKnown(view)) {
    const cause = view.problems.find(({ severity, path }) => severity === 'error' && !path.includes('/team/'));
    const refusal = `The roster cannot be read${cause ? `: ${describeProblem(cause)}` : ''}. Nothing was written.`;
    return { code: 'failed', refusal };
  }
  const roster = view.agents.map(({ id }) => id);
  return (
    agentNamed(view, name.trim()) ??
    refuseAsUsageError(`There is no agent "${name}" on the roster: ${listSome(roster, 12)}.`)
  );
}

interface HandOver {
  task: Task;
  view: View;
  /** The agent that gets the task, and the one that loses it. */
  name: string;
  from: string | null;
  /** A new hint, in place of the one that the task has. */
  note?: string;
}

export function handOver(
  { task, view, name, from, note }: HandOver,
  summary: (agent: string) => string,
): TaskChange | Refusal {
  const agent = assignee(view, name);
  if (isRefusal(agent)) return agent;
  if (sameName(agent.id, from)) {
    return refuse(`${labelOf(task)} already belongs to ${agent.id}. To have it tried again, retry it.`);
  }
  const hint = note ?? task.hint;
  return {
    summary: summary(agent.id),
    fields: { status: 'claimed', claimedByAgentId: agent.id, failureReason: undefined },
    audience: [agent.id, from, LEADER],
    advice: [`It is now ${agent.id}'s to work on${from ? `, and no longer ${from}'s` : ''}.`, hint && `Hint: ${hint}`],
    hint,
  };
}

/** Opens a task for any agent to claim. */
export function release(task: Task, view: View, actor: Actor, hint?: string): Omit<TaskChange, 'summary'> {
  // If the holder is gone or is the one acting, the leader must hear, or nobody would know that there is work. The
  // leader also needs any hint, as it may give the task to another agent.
  const holderHears = agentNamed(view, task.agent) && !sameName(task.agent, actor.name);
  return {
    fields: { status: 'open', claimedByAgentId: undefined, failureReason: undefined },
    audience: holderHears && !hint ? [task.agent] : [task.agent, LEADER],
    advice: ['It must be claimed before work goes on.', hint && `Hint: ${hint}`],
    hint,
  };
}

/** A worker acts for itself alone. `holder` is the agent that has the task, or that would get it. */
export function othersTaskRefusal(task: Task, holder: string | null, actor: Actor): Refusal | null {
  if (actor.isOwner || holder === null || [holder, LEADER].some((name) => sameName(name, actor.name))) return null;
  const remedy = actor.isCertain ? '' : ' Say who you are with --as.';
  const cause = `${actor.name} cannot act on ${labelOf(task)} for ${holder}`;
  return refuse(`${cause}. Only that agent, ${LEADER} or the owner can.${remedy}`);
}
