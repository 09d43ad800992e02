/** Planning one action for the job's task, or for each task of a batch. */
import { UnreadableFile } from '../../../files/fresh.ts';
import type { Selection } from '../../../model/action.ts';
import { EmptyBatchError, leftOutBecause } from '../../../model/errors.ts';
import { type Change, isRefusal, type Plan, type Refusal } from '../../../model/plan.ts';
import { listSome, plural } from '../../../model/text.ts';

/**
 * `planOne` says what the action does to one task, and `combine` makes one change of all that. In a batch, a task that is
 * refused or cannot be read is left out, and the change says why.
 */
export function planEachTask<Part extends { id: string }>(
  { task, marked }: Selection,
  planOne: (id: string) => Part | Refusal,
  combine: (parts: [Part, ...Part[]]) => Change,
): Plan {
  if (!marked) {
    const part = planOne(task?.id ?? '');
    return isRefusal(part) ? part : combine([part]);
  }
  const results = marked.map(({ id, ref }) => ({ ref, result: orUnreadable(() => planOne(id)) }));
  const [first, ...others] = results.flatMap(({ result }) => (isRefusal(result) ? [] : [result]));
  const leftOut = results.flatMap(({ ref, result }) => (isRefusal(result) ? [{ ref, ...result }] : []));
  const reasons = leftOut.map(({ ref, refusal }) => leftOutBecause(ref, refusal));
  if (!first) {
    const message = leftOut.map(({ refusal }) => refusal).join('\n');
    throw new EmptyBatchError(leftOut[0]?.code ?? 'refused', message, reasons);
  }

  const change = combine([first, ...others]);
  const ids = [first, ...others].map(({ id }) => id);
  return {
    ...change,
    ...(ids.length > 1 && { subject: undefined, subjects: ids }),
    data: { ...change.data, ids, leftOut: reasons },
    warnings: [...new Set(change.warnings), ...reasons.map(({ ref, reason }) => `Left out ${ref}: ${reason}`)],
  };
}

function orUnreadable<Part>(plan: () => Part | Refusal): Part | Refusal {
  try {
    return plan();
  } catch (error) {
    if (error instanceof UnreadableFile) return { refusal: error.message, code: error.code };
    throw error;
  }
}

/** `3 tasks (01-api, 02-page, 03-docs)`, with only the first few ids of a long list. */
export const nameTasks = (parts: readonly { id: string }[]): string =>
  `${plural(parts.length, 'task')} (${listSome(parts.map(({ id }) => id))})`;

const PAST_TENSES = {
  claim: 'Claimed',
  complete: 'Completed',
  fail: 'Failed',
  retry: 'Retried',
  swap: 'Handed over',
  swapRunning: 'Handed over',
  skip: 'Skipped',
  takeover: 'Took over',
  reopen: 'Reopened',
  escalate: 'Escalated',
};

/** One task's own summary, or one line for the whole batch. */
export const summarise = (verb: keyof typeof PAST_TENSES, parts: readonly { id: string; summary: string }[]): string =>
  parts.length === 1 && parts[0] ? parts[0].summary : `${PAST_TENSES[verb]} ${nameTasks(parts)}`;
