import { join } from 'node:path';
import type { FreshFiles } from '../../files/fresh.ts';
import type { Actor } from '../../model/action.ts';
import { SwarmError } from '../../model/errors.ts';
import { type Edit, misuse, type Plan, refuse } from '../../model/plan.ts';
import { ago } from '../../model/time.ts';
import { LOCK_SUFFIX, LOG, QUEUE } from './file-names.ts';
import { healEdits } from './heal-records.ts';
import type { Lock } from './members.ts';
import { findName, nearName, notAMember, sameName } from './names.ts';
import { parseQueue, type QueueFile } from './queue.ts';
import { newQueue, rotated } from './queue-edit.ts';

export function freshQueue(files: FreshFiles, folder: string): QueueFile {
  const path = join(folder, QUEUE);
  const queue = files.parse(path, parseQueue);
  if (queue) return queue;
  throw new SwarmError('failed', `${path} does not exist. Nothing was written. Try \`swarmtop chat restore\`.`);
}

/** Every spelling of an agent's lock that is in the folder. */
export const lockRemovals = (files: FreshFiles, folder: string, agent: string): Edit[] =>
  files
    .list(folder)
    .filter((name) => sameName(name, agent + LOCK_SUFFIX))
    .map((name) => ({ op: 'remove', path: join(folder, name) }));

export function planInit(files: FreshFiles, folder: string, names: readonly string[]): Plan {
  const text = newQueue(names);
  if (typeof text !== 'string') return text;
  const present = files.list(folder);
  if (present.includes(QUEUE)) return refuse(`${join(folder, QUEUE)} exists already. Nothing was written.`);
  const edits: Edit[] = [{ op: 'write', path: join(folder, QUEUE), text }];
  if (!present.includes(LOG)) edits.push({ op: 'write', path: join(folder, LOG), text: '# Collective chat\n' });
  const final = 'the members may have begun; delete its two files to end the chat';
  return { summary: `Started a chat in ${folder}; ${names[0]} speaks first`, edits, final, data: { order: names } };
}

export function planPass(files: FreshFiles, folder: string, actor: Actor, locks: readonly Lock[], seen?: string): Plan {
  const queue = freshQueue(files, folder);
  const { order } = queue;
  const [turn, next = turn] = order;
  if (turn === undefined) return refuse('The queue is empty, so there is no turn to pass.');
  if (!actor.isOwner && !findName(order, actor.name)) return misuse(notAMember(order, actor.name));
  const meant = actor.isOwner ? seen : actor.name;
  if (meant !== undefined && !sameName(meant, turn)) return refuse(`The turn is with ${turn}, not ${meant}.`);
  const lock = locks.find(({ agent }) => sameName(agent, turn));
  const line = `It is your turn in ${join(folder, LOG)}.`;
  return {
    summary: `Passed the turn from ${turn} to ${next}`,
    edits: [
      { op: 'write', path: join(folder, QUEUE), text: rotated(queue) },
      ...(actor.isOwner ? [] : healEdits(files, folder, turn, null)),
    ],
    data: { passed: turn, turn: next },
    tell: actor.isOwner ? { agent: next ?? null, line } : undefined,
    warnings: lock ? [`The lock of ${turn} is still there, and ${next} cannot write until it goes.`] : [],
  };
}

export interface Unlocking {
  name: string;
  force: boolean;
  now: number;
}

export function planUnlock(files: FreshFiles, folder: string, locks: readonly Lock[], wanted: Unlocking): Plan {
  const { name, force, now } = wanted;
  const own = locks.filter(({ agent }) => sameName(agent, name));
  const [lock] = own.toSorted((a, b) => Number(a.stale) - Number(b.stale));
  if (!lock) {
    const near = nearName(
      locks.map(({ agent }) => agent),
      name,
    );
    const cause = `"${name}" holds no lock.${near ? ` "${near}" does.` : ''}`;
    return findName(files.parse(join(folder, QUEUE), parseQueue)?.order ?? [], name) ? refuse(cause) : misuse(cause);
  }
  if (!lock.stale && !force) {
    return refuse(
      `The lock of ${lock.agent} is fresh (made ${ago(lock.since, now)}): it may be writing. Add --force to remove it.`,
    );
  }
  return {
    summary: `Removed the ${lock.stale ? 'stale' : 'fresh'} lock of ${lock.agent}`,
    edits: lockRemovals(files, folder, name),
    data: { unlocked: lock.agent },
    final: 'a lock put back would say that its agent is writing now',
  };
}
