/** What each action does to a task, and who should hear of it. Nothing here knows a file. */
import { type Actor, type Inputs, listInput, textInput } from '../../model/action.ts';
import { isRefusal, misuse, type Refusal, refuse } from '../../model/plan.ts';
import { describeProblem } from '../../model/records.ts';
import type { Task, View } from '../../model/snapshot.ts';
import { listSome, plural } from '../../model/text.ts';
import { hintOf } from './hints.ts';
import { NOTHING_TO_ABORT } from './offers.ts';
import { agentNamed, isRosterKnown, LEADER, sameAgent } from './roster.ts';
import { type Entry, SKIPPED } from './task-file.ts';
import { labelOf, type Move, whyNot } from './transitions.ts';

export interface Ruling {
  summary: string;
  /** Pond's own fields, less the times. `undefined` removes one. */
  fields: Entry & { status: 'open' | 'claimed' | 'done' | 'failed' };
  /** Those to tell, the one it matters to most first. */
  audience: (string | null)[];
  /** What they should do about it, a sentence each. */
  advice: (string | undefined)[];
  warnings?: string[];
  /** For whoever works on the task next. */
  hint?: string;
}

export interface Asked {
  inputs: Inputs;
  actor: Actor;
  view: View;
}

const FREED = { claimedByAgentId: undefined, failureReason: undefined };
const claimedBy = (agent: string) =>
  ({ status: 'claimed', claimedByAgentId: agent, failureReason: undefined }) as const;
const skipped = (note?: string) =>
  ({ ...FREED, status: 'failed', failureReason: note ? `${SKIPPED}: ${note}` : SKIPPED }) as const;
const given = (inputs: Inputs, name: string) => textInput(inputs, name)?.trim().replace(LONE_SURROGATE, '\ufffd');
/** JSON can spell one, but Pond's parser then refuses the whole file. */
const LONE_SURROGATE = /\p{Surrogate}/gu;

function assignee(view: View, name: string): { id: string } | Refusal {
  if (!isRosterKnown(view)) {
    const cause = view.problems.find(({ severity, path }) => severity === 'error' && !path.includes('/team/'));
    const refusal = `The roster cannot be read${cause ? `: ${describeProblem(cause)}` : ''}. Nothing was written.`;
    return { code: 'failed', refusal };
  }
  const roster = view.agents.map(({ id }) => id);
  return agentNamed(view, name) ?? misuse(`There is no agent "${name}" on the roster: ${listSome(roster, 12)}.`);
}

export function ruleOnMove(move: Move, task: Task, asked: Asked): Ruling | Refusal {
  const refusal = whyNot(move, task);
  if (refusal) return refuse(refusal);
  const { inputs, actor } = asked;
  const label = labelOf(task);
  // The leader's retry and swap would reopen it just as well.
  if (task.status === 'skipped' && !actor.isOwner)
    return refuse(`${label} was skipped, and only the owner can bring it back.`);
  if (move === 'claim' || move === 'swap') return handOver(move, task, asked);
  const audience = [task.agent, LEADER];
  const note = given(inputs, 'note');
  const stop = task.status === 'active' ? `${task.agent ?? 'Its agent'} should stop work on it.` : undefined;
  if (move === 'skip') {
    return { summary: `Skipped ${label}`, fields: skipped(note), audience, advice: [note && `Why: ${note}`, stop] };
  }
  if (move === 'retry' || move === 'reopen') {
    // With its holder gone, or acting, the leader must hear, or nobody would know that there is work.
    // It also needs any hint, as it may give the task to another.
    const isHeard = agentNamed(asked.view, task.agent) && !sameAgent(task.agent, actor.name);
    return {
      summary: move === 'retry' ? `Opened ${label} for another try` : `Reopened ${label}`,
      fields: { status: 'open', ...FREED },
      audience: isHeard && !note ? [task.agent] : audience,
      advice: ['It must be claimed before work goes on.', note && `Hint: ${note}`],
      hint: note,
    };
  }
  const isOthers = !actor.isOwner && actor.name !== LEADER && task.agent && !sameAgent(task.agent, actor.name);
  const warnings = isOthers && task.status === 'active' ? [`${task.agent} held this task, not ${actor.name}.`] : [];
  if (move === 'complete') {
    return {
      summary: `Completed ${label}`,
      fields: { status: 'done', failureReason: undefined },
      audience,
      advice: [],
      warnings,
    };
  }
  const failureReason = given(inputs, 'reason') ?? '';
  if (failureReason.startsWith(SKIPPED) && !actor.isOwner) {
    return refuse(`A reason that starts "${SKIPPED}" would hide the failure from the owner. Give another.`);
  }
  const fields = { status: 'failed', failureReason } as const;
  return { summary: `Marked ${label} failed`, fields, audience, advice: [`Reason: ${failureReason}`], warnings };
}

function handOver(move: 'claim' | 'swap', task: Task, { inputs, actor, view }: Asked): Ruling | Refusal {
  const name = given(inputs, 'agent') ?? (actor.isOwner ? undefined : actor.name);
  if (name === undefined) return misuse('--agent is needed: who takes the task.');
  const agent = assignee(view, name);
  if (isRefusal(agent)) return agent;
  const label = labelOf(task);
  if (move === 'swap' && sameAgent(agent.id, task.agent)) {
    return refuse(`${label} already belongs to ${agent.id}. To have it tried again, retry it.`);
  }
  const from = move === 'swap' ? task.agent : null;
  const hint = hintOf(task);
  return {
    summary: move === 'claim' ? `Claimed ${label} for ${agent.id}` : `Handed ${label} to ${agent.id}`,
    fields: claimedBy(agent.id),
    audience: [agent.id, from, LEADER],
    advice: [`It is now ${agent.id}'s to work on${from ? `, and no longer ${from}'s` : ''}.`, hint && `Hint: ${hint}`],
    hint,
  };
}

export function ruleOnAdd(id: string, { inputs, view }: Asked): Ruling | Refusal {
  if (listInput(inputs, 'after').length > 0) return refuse('Pond tasks have no dependencies. Leave --after out.');
  const title = given(inputs, 'title') ?? '';
  const name = given(inputs, 'agent');
  const summary = `Added ${labelOf({ id, title })}`;
  if (name === undefined) {
    const audience = [LEADER, ...view.agents.map((agent) => agent.id)];
    return {
      summary,
      fields: { id, title, status: 'open' },
      audience,
      advice: ['It is open: claim it if it suits you.'],
    };
  }
  const agent = assignee(view, name);
  if (isRefusal(agent)) return agent;
  return {
    summary: `${summary} for ${agent.id}`,
    fields: { id, title, ...claimedBy(agent.id) },
    audience: [agent.id],
    advice: [`It is ${agent.id}'s to work on.`],
  };
}

export function ruleOnAbort(open: readonly Task[]): Ruling | Refusal {
  if (open.length === 0) return refuse(NOTHING_TO_ABORT);
  return {
    summary: `Aborted the run, skipping ${plural(open.length, 'open task')}`,
    fields: skipped('the run was aborted'),
    audience: [LEADER],
    advice: ['Claimed tasks may finish.', 'Add no new ones.'],
  };
}
