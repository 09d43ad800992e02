import { hostname } from 'node:os';
import { isRunning } from '../../programs/is-running.ts';
import type { Escalation } from './formats/escalation-file.ts';

/** Whether a process may be blocked on an escalation. One on another machine cannot be checked, so it counts. */
export const isAwaited = ({ waiter }: Escalation): boolean =>
  waiter !== null && (waiter.host !== hostname() || isRunning(waiter.pid));
