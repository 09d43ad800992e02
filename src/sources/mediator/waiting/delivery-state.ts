/** Whether an escalation's answer has reached the agent that waits for it. */

import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Delivery } from '../../../model/action.ts';
import type { Change } from '../../../model/plan.ts';
import { isRunning } from '../../../programs/recorded-process.ts';
import { DELIVERY_PATIENCE_MS, peek } from '../../shared/waiting/waiter-marks.ts';
import { type Escalation, parseEscalation } from '../formats/escalation-file.ts';
import type { Layout } from '../layout.ts';

/** Whether a process may be blocked on an escalation. One on another machine cannot be checked, so it counts. */
export const isAwaited = ({ waiter }: Escalation): boolean =>
  waiter !== null && (waiter.host !== hostname() || isRunning(waiter.pid));

/**
 * Whether the answer has yet to reach an agent. A waiter sets `delivered_at` to claim the answer, prints it, and then
 * clears `waiter`. So a claim by a waiter that has died was never printed.
 */
export const isUndelivered = (escalation: Escalation): boolean =>
  escalation.delivered_at === null || (escalation.waiter !== null && !isAwaited(escalation));

/** Whether a waiter has printed the answer. */
const isPrinted = ({ delivered_at, waiter }: Escalation): boolean => delivered_at !== null && waiter === null;

/** Waits for the waiters of the escalations that a change answered. An agent is told only once one has printed it. */
export async function confirmDelivery(change: Change, layout: Layout, signal: AbortSignal): Promise<Delivery> {
  const paths = change.edits.flatMap(({ path }) => (path.startsWith(`${layout.escalations}/`) ? path : []));
  if (paths.length === 0) return { told: false, note: 'the scheduler is not waiting in swarmtop' };
  const escalations = () => paths.flatMap((path) => peek(path, parseEscalation) ?? []);
  for (const deadline = performance.now() + DELIVERY_PATIENCE_MS; ; await sleep(25)) {
    const hasWaiter = escalations().some(isAwaited);
    if (hasWaiter && performance.now() < deadline && !signal.aborted) continue;
    // The files are read again, because a waiter may have printed the answer and ended since the last look.
    const printed = escalations().filter(isPrinted).length;
    const unheard = (change.subjects?.length ?? 1) - printed;
    if (printed > 0 && unheard > 0) return { told: false, note: `nobody was waiting on ${unheard} of the tasks` };
    if (printed > 0) return { told: true, note: 'the waiting agent has the decision' };
    const cause = hasWaiter ? 'its waiter has not answered' : 'nobody is waiting now';
    return { told: false, note: `${cause}; the decision is kept for \`escalate --wait\`` };
  }
}
