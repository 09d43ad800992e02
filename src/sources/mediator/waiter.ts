import { hostname } from 'node:os';
import { isRunning } from '../../programs/is-running.ts';
import type { Escalation } from './formats/escalation-file.ts';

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
export const isPrinted = ({ delivered_at, waiter }: Escalation): boolean => delivered_at !== null && waiter === null;
