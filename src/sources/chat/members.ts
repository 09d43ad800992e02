import * as z from 'zod/mini';
import type { Selection } from '../../model/action.ts';
import { newAgent } from '../../model/records.ts';
import type { Settings } from '../../model/settings.ts';
import type { Agent, Queue, View } from '../../model/snapshot.ts';
import { sameName } from '../../model/text.ts';
import { MINUTE, toIso } from '../../model/time.ts';
import { detailsReader } from '../details.ts';
import type { HealRecord } from './formats/heal-records.ts';

export type Lock = Queue['locks'][number];

export interface Member {
  name: string;
  /** Its last entry in the chat. */
  wroteMs: number | null;
  lock: Lock | undefined;
  /** When its silence began, once that has lasted long enough to count. */
  silentSinceMs: number | null;
  /** Its last heal, if it has not written since. */
  heal: HealRecord | undefined;
  staysDown: boolean;
}

interface MemberEvidence extends Pick<Member, 'name' | 'wroteMs' | 'lock' | 'heal'> {
  /** Its `last_write`, as the queue spells it. */
  lastWrite: string | null;
  /** When the queue last changed. Silence is counted from then for a member that has never written. */
  queueMs: number;
  journalMs(): number;
}

const names = z.array(z.string());

const detailsSchema = z.object({
  silent: z._default(names, []),
  /** The members that have been woken, and have not written since. */
  healed: z._default(names, []),
  corrupt: z._default(z.boolean(), false),
  /** The order of the last good queue, while the queue is corrupt. */
  restorable: z._default(z.nullable(names), null),
});

export type ChatDetails = z.infer<typeof detailsSchema>;

export const detailsOf = detailsReader(detailsSchema);

export const UNREADABLE_QUEUE = 'The queue cannot be read; restore it first';

export const locksOf = ({ queues }: View): Lock[] => queues[0]?.locks ?? [];

/** The member under the cursor. An inbox item may be about a lock whose name is not in the queue. */
export const selectedMember = ({ item, agent }: Selection): string | undefined =>
  item?.subjectType === 'agent' ? item.subject : agent?.id;

export function memberStatus(evidence: MemberEvidence, now: number, { silentMinutes }: Settings['thresholds']): Member {
  const { name, wroteMs, lock } = evidence;
  const since = wroteMs ?? evidence.queueMs;
  const isWriting = lock !== undefined && !lock.stale;
  const silentSinceMs = !isWriting && now - since >= silentMinutes * MINUTE ? since : null;
  const heal = evidence.heal && !hasWrittenSince(evidence.heal, evidence) ? evidence.heal : undefined;
  // A woken member has half the silence limit to write. The heal's own note in its journal is no sign of life.
  const staysDown =
    heal !== undefined &&
    !isWriting &&
    (heal.failure !== null || now - heal.atMs >= (silentMinutes / 2) * MINUTE) &&
    evidence.journalMs() < heal.atMs + MINUTE / 6;
  return { name, wroteMs, lock, silentSinceMs, heal, staysDown };
}

/** A changed `last_write` is proof whatever the clocks say. Times are compared only where the record has none. */
function hasWrittenSince(heal: HealRecord, { lastWrite, wroteMs }: MemberEvidence): boolean {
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
  if (place > 0 && silentSinceMs !== null) return ['idle', 'silent'];
  if (place > 0) return ['idle', place === 1 ? 'speaks next' : null];
  if (silentSinceMs === null) return ['active', 'has the turn'];
  return ['stalled', heal ? 'woken, has the turn' : 'silent, has the turn'];
}
