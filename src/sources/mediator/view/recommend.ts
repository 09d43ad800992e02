/** What to do about a failed task, and why. */
import { graphOf } from '../../../model/graph.ts';
import type { Task } from '../../../model/snapshot.ts';
import { listSome } from '../../../model/text.ts';
import type { Reason } from '../vocabulary.ts';
import type { RankedAgent } from './swap-ranking.ts';

export interface Failure {
  /** The kind of failure, or `null` if nothing records it. */
  reason: Reason | null;
  retries: number;
  swaps: number;
  isOwnerGone: boolean;
  best: RankedAgent | undefined;
}

type Option = 'retry' | 'swap' | 'skip' | 'takeover';

export function skipAdvice(task: Task, tasks: readonly Task[]): string {
  const graph = graphOf(tasks);
  const freed = graph.freedBy(task.id);
  if (freed.length > 0) return `frees ${listSome(freed.map(({ id }) => id))}`;
  const waiting = graph.dependents(task.id).flatMap(({ id, status }) => (status === 'blocked' ? id : []));
  if (waiting.length === 0) return 'give it up; it frees nothing';
  return `give it up; ${listSome(waiting, 2)} would still wait for other tasks`;
}

export const swapAdvice = ({ value, note }: RankedAgent): string => `to ${value}: ${note}`;

/** The options with their advice, the recommended one first. */
export function recommend(task: Task, tasks: readonly Task[], failure: Failure): Record<string, string> {
  const advice = {
    retry: 'attempts start again, with a hint if you give one',
    ...(failure.best && { swap: swapAdvice(failure.best) }),
    skip: skipAdvice(task, tasks),
    takeover: 'do it yourself, in commander mode',
  };
  const [first, why] = choose(failure);
  const shown = first === 'swap' || first === 'skip' ? [advice[first], why].filter(Boolean).join('; ') : why;
  return Object.assign({ [first]: '' }, advice, { [first]: shown });
}

function choose({ reason, retries, swaps, isOwnerGone, best }: Failure): [Option, string] {
  if (isOwnerGone)
    return best ? ['swap', 'its agent is gone'] : ['takeover', 'its agent is gone, and there is no other'];
  if (reason === 'deadlock') return ['skip', 'another attempt would meet the same deadlock'];
  if (retries > 0 && swaps > 0) return ['takeover', 'a retry and a swap have both failed'];
  if (retries > 0) {
    return best?.isSuited
      ? ['swap', 'a retry has failed already']
      : ['takeover', 'a retry failed, and no other agent fits'];
  }
  if (reason === 'agent_request') return ['retry', 'the agent asked for help: answer in the hint'];
  if (reason === 'timeout') return ['retry', 'a time-out often passes'];
  if (swaps > 0) return ['retry', 'a swap did not help, so give a hint and fresh attempts'];
  if (reason !== 'max_attempts') return ['retry', 'it has attempts left'];
  return best?.isSuited ? ['swap', ''] : ['retry', 'no other agent fits, so give a hint'];
}
