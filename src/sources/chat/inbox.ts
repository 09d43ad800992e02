import { join } from 'node:path';
import { tryStat } from '../../files/try-stat.ts';
import { newInboxItem } from '../../model/records.ts';
import type { Settings } from '../../model/settings.ts';
import type { InboxItem, Problem } from '../../model/snapshot.ts';
import { plural } from '../../model/text.ts';
import { toIso } from '../../model/time.ts';
import { QUEUE_FILE } from './file-names.ts';
import type { Lock, Member } from './members.ts';

interface Chat {
  source: string;
  folder: string;
  thresholds: Settings['thresholds'];
  locks: readonly Lock[];
  /** In turn order. */
  members: readonly Member[];
}

type Words = Pick<InboxItem, 'kind' | 'title' | 'why' | 'advice' | 'since'>;

const HEAL = 'ask OpenClaw about it, and wake it if it is down';
const span = (minutes: number) => (minutes === 60 ? 'an hour' : plural(minutes, 'minute'));

export function waitingItems({ source, folder, thresholds, locks, members }: Chat): InboxItem[] {
  const [holder, next] = members;
  const item = (agent: string, words: Words) => {
    const about = { subject: agent, subjectType: 'agent', agent, path: join(folder, QUEUE_FILE) } as const;
    return newInboxItem(source, { tier: 2, ...about, ...words, options: Object.keys(words.advice) });
  };
  const pass = (agent: string): Record<string, string> =>
    agent === holder?.name && next ? { pass: `give the turn to ${next.name}` } : {};
  const heal = (agent: string): Record<string, string> =>
    members.some(({ name }) => name === agent) ? { heal: HEAL } : {};

  const items = locks
    .filter(({ stale }) => stale)
    .map(({ agent, since }) =>
      item(agent, {
        kind: 'lock',
        title: `Chat is locked by ${agent}`,
        why: `The lock of ${agent} is stale: over ${span(thresholds.staleLockMinutes)} old. No other member can write while it is there.`,
        advice: { unlock: 'a write takes seconds, so its writer has stopped', ...pass(agent), ...heal(agent) },
        since,
      }),
    );
  for (const { name, heal: record, staysDown } of members) {
    if (!record || !staysDown) continue;
    const how = record.failure ? `could not be woken: ${record.failure}` : 'was woken, and has written nothing since';
    const advice = { ...pass(name), heal: 'try again, once you have looked at its gateway' };
    const why = `${name} was down and ${how}.`;
    items.push(item(name, { kind: 'down', title: `${name} stays down`, why, advice, since: toIso(record.atMs) }));
  }
  if (holder && holder.silentSinceMs !== null && !holder.lock && !holder.staysDown) {
    const { name, silentSinceMs } = holder;
    items.push(
      item(name, {
        kind: 'silent',
        title: `Chat waits for ${name}`,
        why: `${name} has the turn and has been silent for over ${span(thresholds.silentMinutes)}.`,
        advice: { ...pass(name), ...heal(name) },
        since: toIso(silentSinceMs),
      }),
    );
  }
  return items;
}

export function corruptItem(source: string, { path, line, message }: Problem, copy: string[] | null): InboxItem {
  const modifiedMs = tryStat(path)?.mtimeMs;
  return newInboxItem(source, {
    tier: 2,
    kind: 'corrupt',
    subject: 'queue',
    subjectType: 'source',
    title: "The chat's queue cannot be read",
    why: `${QUEUE_FILE}${line === null ? '' : `:${line}`}: ${message}. No member can take its turn.`,
    options: ['restore'],
    advice: {
      restore: copy ? `the last good copy has ${copy.join(', ')}` : 'there is no good copy, so name the members',
    },
    since: modifiedMs === undefined ? null : toIso(modifiedMs),
    path,
  });
}
