/** Which action may start from which state. The offers and the plans both ask here. */
import type { Offer } from '../../../model/action.ts';
import { shownOf } from '../../../model/fingerprint.ts';
import { refuse } from '../../../model/plan.ts';
import type { Task } from '../../../model/snapshot.ts';
import { oneLine, shorten } from '../../../model/text.ts';
import type { TaskStatus } from '../../../model/vocabulary.ts';

const RULES = {
  claim: { from: ['open'], only: 'an open task can be claimed' },
  complete: { from: ['active'], only: 'a claimed task can be completed' },
  fail: { from: ['open', 'active'], only: 'an open or claimed task can be marked failed' },
  retry: { from: ['failed', 'skipped', 'active'], only: 'a failed or claimed task can be retried' },
  swap: { from: ['failed', 'skipped', 'active'], only: 'a failed or claimed task can be swapped' },
  skip: { from: ['open', 'active', 'failed'], only: 'an open, claimed or failed task can be skipped' },
  reopen: { from: ['active', 'done', 'failed', 'skipped', 'unknown'], only: 'a task that is not open can be reopened' },
} satisfies Record<string, { from: TaskStatus[]; only: string }>;

export type Transition = keyof typeof RULES;

/** A UUID says nothing to a person, so it is cut to a prefix that a command still takes. */
export function labelOf({ id, title }: Pick<Task, 'id' | 'title'>): string {
  return `"${shorten(oneLine(title), 60)}" (${/^[\da-f]{8}-[\da-f-]{27}$/i.test(id) ? id.slice(0, 8) : id})`;
}

/** `null` when the action applies. */
export function transitionRefusal(transition: Transition, task: Task): string | null {
  const rule: { from: TaskStatus[]; only: string } = RULES[transition];
  if (rule.from.includes(task.status)) return null;
  const words: Partial<Record<TaskStatus, string>> = {
    active: task.agent ? `claimed by ${task.agent}` : 'claimed',
    unknown: 'in an unknown state',
  };
  return `${labelOf(task)} is ${words[task.status] ?? task.status}; only ${rule.only}.`;
}

export function offerTransition(transition: Transition, task: Task, effect: string): Offer {
  const refusal = transitionRefusal(transition, task);
  return refusal === null ? { effect, basis: shownOf(task) } : refuse(refusal);
}

/** A sentence, with a space before it, for an action that takes a task from the agent that works on it. */
export const describeLostClaim = ({ status, agent }: Task): string =>
  status === 'active' && agent ? ` ${agent} loses its claim.` : '';

/** The inputs of the shared task actions that a Pond task has no field for. */
export const MISSING_FIELDS = ['after', 'body', 'outputs', 'gate', 'gate-note'];

export function missingFieldRefusal(inputs: Record<string, unknown>): string | null {
  const given = MISSING_FIELDS.find((name) => inputs[name] !== undefined);
  if (given === 'after') return 'Pond tasks have no dependencies. Leave --after out.';
  return given ? `Pond tasks have only a title. Leave --${given} out.` : null;
}
