import type { Delivery, Outcome } from '../model/action.ts';
import { EmptyBatchError, leftOutBy, messageOf, SwarmError } from '../model/errors.ts';
import type { BatchResult } from '../swarm/index.ts';

const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** What a command with several REFs prints. It throws if the batch changed nothing at all. */
export function asOneOutcome({ outcomes, failures }: BatchResult): Outcome {
  const codes = failures.map(({ error }) => (error instanceof SwarmError ? error.code : 'failed'));
  const leftOut = leftOutBy(failures);
  if (outcomes.length === 0)
    throw new EmptyBatchError(
      (['failed', 'refused'] as const).find((code) => codes.includes(code)) ?? 'usage',
      failures.map(({ error }) => messageOf(error)).join('\n'),
      leftOut,
    );
  // A refusal only leaves its target out. A disk error or an interruption must still fail the command.
  if (codes.includes('failed') || outcomes.some(({ data }) => data?.taken === false)) process.exitCode = 1;
  const joined = (part: (outcome: Outcome) => string | undefined) =>
    outcomes.flatMap((outcome) => part(outcome) ?? []).join('\n');
  const deliveries = outcomes.flatMap(({ delivery }) => delivery ?? []);
  return {
    summary: joined(({ summary }) => summary),
    diff: joined(({ diff }) => diff),
    line: joined(({ line }) => line) || undefined,
    delivery: deliveries.length > 0 ? Promise.all(deliveries).then(asOneDelivery) : undefined,
    data: {
      ...(outcomes.length === 1 && outcomes[0]?.data),
      ids: outcomes.flatMap(({ data }) => data?.ids ?? data?.id ?? []),
      leftOut: [...outcomes.flatMap(({ data }) => listIn(data?.leftOut)), ...leftOut],
    },
    warnings: [
      ...outcomes.flatMap(({ warnings = [] }) => warnings),
      ...leftOut.map(({ ref, reason }) => `Left out ${ref}: ${reason}`),
    ],
  };
}

const asOneDelivery = (deliveries: Delivery[]): Delivery => ({
  told: deliveries.every(({ told }) => told),
  note: [...new Set(deliveries.map(({ note }) => note))].join('; '),
});
