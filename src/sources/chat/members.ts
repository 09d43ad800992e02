import { newAgent } from '../../model/records.ts';
import type { Settings } from '../../model/settings.ts';
import type { Agent, Queue, View } from '../../model/snapshot.ts';
import { MINUTE, toIso } from '../../model/time.ts';
import type { HealRecord } from './heal-records.ts';
import { sameName } from './names.ts';

export type Lock = Queue['locks'][number];

export interface Member {
  name: string;
  /** Its last entry in the chat. */
  wroteMs: number | null;
  lock: Lock | undefined;
  /** Set once it counts as silent. */
  silentSinceMs: number | null;
  /** The heal since which it has not written. */
  heal: HealRecord | undefined;
  staysDown: boolean;
}

export interface Signs extends Pick<Member, 'name' | 'wroteMs' | 'lock' | 'heal'> {
  /** Its `last_write`, as the queue spells it. */
  lastWrite: string | null;
  /** When the queue last changed: all there is to go by for a member that has never written. */
  queueMs: number;
  journalMs(): number;
}

/** What offers and heals need of a reading, in `source.details`. */
export type Details = { silent: string[]; healed: string[]; corrupt: boolean; restorable: string[] | null };

export const detailsOf = ({ source }: View): Details => ({
  silent: [],
  healed: [],
  corrupt: false,
  restorable: null,
  ...source.details,
});

export function judge(signs: Signs, now: number, { silentMinutes }: Settings['thresholds']): Member {
  const { name, wroteMs, lock } = signs;
  const since = wroteMs ?? signs.queueMs;
  const isWriting = lock !== undefined && !lock.stale;
  const silentSinceMs = !isWriting && now - since >= silentMinutes * MINUTE ? since : null;
  const heal = signs.heal && !hasWrittenSince(signs.heal, signs) ? signs.heal : undefined;
  // Silence is two cycles, and a woken agent gets one. The heal's own note in the journal is no sign of life.
  const staysDown =
    heal !== undefined &&
    !isWriting &&
    (heal.failure !== null || now - heal.atMs >= (silentMinutes / 2) * MINUTE) &&
    signs.journalMs() < heal.atMs + MINUTE / 6;
  return { name, wroteMs, lock, silentSinceMs, heal, staysDown };
}

/** A changed `last_write` is proof whatever the clocks say. Times are compared only where the record has none. */
function hasWrittenSince(heal: HealRecord, { lastWrite, wroteMs }: Signs): boolean {
  if (heal.lastWrite !== null) return lastWrite !== null && lastWrite !== heal.lastWrite;
  // The queue keeps whole seconds.
  return (wroteMs ?? 0) >= Math.floor(heal.atMs / 1000) * 1000;
}

export function agentOf(source: string, member: Member, order: readonly string[]): Agent {
  const place = order.findIndex((name) => sameName(name, member.name));
  const [state, activity] = stateOf(member, place);
  const lastSeen = member.wroteMs === null ? null : toIso(member.wroteMs);
  const facts = [{ label: 'Queue', value: `${place + 1} of ${order.length}` }];
  return newAgent(source, { id: member.name, role: 'member', state, activity, lastSeen, facts });
}

function stateOf({ lock, silentSinceMs, staysDown, heal }: Member, place: number): [Agent['state'], string | null] {
  if (staysDown) return ['failed', 'down after a heal'];
  if (lock) return lock.stale ? ['stalled', 'left a stale lock'] : ['active', 'writing'];
  if (place > 0) return ['idle', silentSinceMs === null ? (place === 1 ? 'speaks next' : null) : 'silent'];
  return silentSinceMs === null
    ? ['active', 'has the turn']
    : ['stalled', heal ? 'woken, has the turn' : 'silent, has the turn'];
}
