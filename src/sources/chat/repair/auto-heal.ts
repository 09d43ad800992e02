import { MINUTE, SECOND } from '../../../model/time.ts';
import type { BackgroundAccess, Context } from '../../system.ts';
import { detailsOf } from '../members.ts';
import { AUTO_HEAL } from '../settings.ts';

const LOOK_MS = 2 * SECOND;

/**
 * Heals the turn holder when it is silent: the others are only waiting for it. The heal's record allows one wake in
 * each silence, across every process; a check that wakes nobody is repeated once a cycle.
 */
export function startAutoHeal(live: BackgroundAccess, context: Context): () => void {
  const { thresholds } = context.settings;
  if (!AUTO_HEAL.of(context.settings) || context.readOnly) return () => {};
  const checkedAt = new Map<string, number>();
  let busy = false;
  const look = async () => {
    const view = live.view();
    const { silent, healed, corrupt } = detailsOf(view);
    const name = view.queues[0]?.turn;
    if (busy || corrupt || !name || !silent.includes(name) || healed.includes(name)) return;
    const cycleMs = Math.max(1, thresholds.silentMinutes / 2) * MINUTE;
    if (Math.abs(context.now() - (checkedAt.get(name) ?? Number.NEGATIVE_INFINITY)) < cycleMs) return;
    checkedAt.set(name, context.now());
    busy = true;
    // The silent member stays in the inbox, where a heal by hand shows the cause of a failure.
    await live.perform('heal', { name, once: true }).catch(() => {});
    busy = false;
  };
  const timer = setInterval(look, LOOK_MS).unref();
  return () => clearInterval(timer);
}
