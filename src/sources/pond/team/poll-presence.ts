import { setTimeout as sleep } from 'node:timers/promises';
import { tryStat } from '../../../files/try-stat.ts';
import { fingerprint } from '../../../model/fingerprint.ts';
import { MINUTE, SECOND } from '../../../model/time.ts';
import { listSessions, type OpenClawInstance, type OpenClawSession } from '../../../programs/openclaw.ts';
import type { Context } from '../../system.ts';
import { type Presence, presenceStore } from './presence.ts';

const EVERY_MS = 2 * MINUTE;
/** The first call waits this long, so that it delays no first frame and a popup that closes at once starts nothing. */
const FIRST_MS = SECOND;

/** Dashboards share the cache, so that many of them ask no more often than one. It rejects when it is stopped. */
export async function pollPresence(
  instance: OpenClawInstance,
  context: Context,
  signal: AbortSignal,
  changed: () => void,
) {
  const store = presenceStore(context);
  const name = fingerprint(instance.root);
  for (let wait = FIRST_MS; ; wait = EVERY_MS / 4) {
    await sleep(wait, undefined, { signal, ref: false });
    const known = store.read(name);
    if (!tryStat(instance.config) || (known && Math.abs(context.now() - known.triedAt) < EVERY_MS)) continue;
    const result = await listSessions(context, { instance, signal });
    if (!result.ok && (result.cause === 'cancelled' || (result.cause === 'missing' && !known?.failure))) continue;
    const triedAt = context.now();
    const presence: Presence = result.ok
      ? { at: triedAt, sessions: oneEach(result.sessions), triedAt, failure: null }
      : { at: 0, sessions: [], ...known, triedAt, failure: result.cause === 'missing' ? null : result.message };
    store.write(name, presence);
    changed();
  }
}

/** An agent's newest session, running if any of its sessions is. */
function oneEach(all: readonly OpenClawSession[]): OpenClawSession[] {
  const oldestFirst = all.toSorted((a, b) => (a.updatedMs ?? 0) - (b.updatedMs ?? 0));
  const newest = new Map(oldestFirst.map((session) => [session.agent, session]));
  const running = new Set(all.filter(({ status }) => status === 'running').map(({ agent }) => agent));
  return [...newest.values()].map((session) =>
    running.has(session.agent) ? { ...session, status: 'running' } : session,
  );
}
