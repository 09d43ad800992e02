/** The actions that get a stuck chat going again: heal, restore and unlock. */

import { rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { decode, UTF8 } from '../../../files/encoding.ts';
import { FreshFiles, UnreadableFile } from '../../../files/fresh.ts';
import { readBytes } from '../../../files/read-bytes.ts';
import { sameBytes } from '../../../files/steps.ts';
import { tryStat } from '../../../files/try-stat.ts';
import type { Outcome } from '../../../model/action.ts';
import { causeOf, SwarmError } from '../../../model/errors.ts';
import { LIMITS } from '../../../model/limits.ts';
import { type Plan, type Refusal, refuse, refuseAsUsageError, throwIfRefused } from '../../../model/plan.ts';
import type { View } from '../../../model/snapshot.ts';
import { sameName } from '../../../model/text.ts';
import { ago, localTime } from '../../../model/time.ts';
import { defineHandler } from '../../handler.ts';
import { flag, list, offeredChoice, optional } from '../../inputs.ts';
import { freeName } from '../../shared/free-name.ts';
import type { Context } from '../../system.ts';
import { QUEUE_FILE } from '../file-names.ts';
import { parseQueue } from '../formats/queue.ts';
import { newQueue } from '../formats/queue-edit.ts';
import { freshQueue, lockRemovals } from '../fresh-files.ts';
import { detailsOf, locksOf, selectedMember, UNREADABLE_QUEUE } from '../members.ts';
import { findName, isUsableName, nearName, notAMember, unusableName } from '../names.ts';
import { readLastGoodQueue } from '../repair/last-good.ts';
import type { ChatJob, ChatSource } from '../source.ts';

export const heal = defineHandler(
  {
    name: 'heal',
    command: 'chat heal',
    label: 'heal',
    help: 'Ask OpenClaw about a silent member, and wake it if it is down',
    example: 'chat heal nova',
    target: 'source',
    inputs: {
      name: optional(offeredChoice('the member (default: each silent one)', { positional: true, ask: true })),
      once: flag('wake a member only once in each silence'),
    },
  },
  {
    offer(selection, inputs) {
      const { silent, corrupt } = detailsOf(selection.view);
      if (corrupt) return refuse(UNREADABLE_QUEUE);
      const name = selection.view.agents.find(({ id }) => id === selectedMember(selection))?.id ?? silent[0];
      if (name === undefined) return refuse('No member is silent');
      const names = [...new Set([name, ...silent])];
      return {
        effect: `Ask OpenClaw about ${name}. If it is down, note that in its journal and wake it, which starts a paid model turn.`,
        basis: inputs.name === undefined ? silent : [inputs.name, findName(silent, inputs.name)],
        preset: { name },
        choices: { name: names.map((value) => ({ value, note: silent.includes(value) ? 'silent' : 'not silent' })) },
      };
    },
    async run(job, source: ChatSource) {
      const { order } = freshQueue(new FreshFiles(), source.folder);
      const { name, once = false } = job.inputs;
      const names = name === undefined ? detailsOf(job.view()).silent.filter(isUsableName) : [memberNamed(order, name)];
      if (names.length === 0) return { summary: 'No member is silent', data: { healed: [] } };
      if (job.dryRun)
        return { summary: `Would ask OpenClaw about ${names.join(', ')}, and wake any that is down`, diff: '' };
      const { healMembers } = await import('../repair/heal.ts');
      return healMembers(job, source, names, once);
    },
  },
);

function memberNamed(order: readonly string[], given: string): string {
  const name = findName(order, given);
  if (name === undefined) throw new SwarmError('usage', notAMember(order, given));
  if (!isUsableName(name)) throw new SwarmError('usage', `${unusableName(name)}.`);
  return name;
}

export const restore = defineHandler(
  {
    name: 'restore',
    command: 'chat restore',
    label: 'restore queue',
    help: 'Replace a corrupt queue with its last good copy, and keep the corrupt one',
    example: 'chat restore',
    target: 'source',
    inputs: { names: optional(list('the members in order, in place of a copy', { positional: true, ask: true })) },
  },
  {
    offer({ view }) {
      const { corrupt, restorable } = detailsOf(view);
      if (!corrupt) return refuse('The queue is sound; there is nothing to restore');
      const choice = restorable
        ? `Put back the last good queue (${restorable.join(', ')}), or name the members.`
        : 'There is no good copy: name the members in order.';
      return { effect: `${choice} The corrupt file is kept.`, basis: [restorable] };
    },
    run: (job, source: ChatSource) => restoreQueue(job, source, job.inputs.names ?? []),
  },
);

/** A corrupt file need not be text at all, so it is read and kept as bytes, outside the plan's edits. */
async function restoreQueue(job: ChatJob, { folder, context }: ChatSource, names: string[]): Promise<Outcome> {
  const path = join(folder, QUEUE_FILE);
  const corrupt = bytesOf(path);
  if (corrupt && isSound(corrupt)) throw new SwarmError('refused', `${path} is sound; there is nothing to restore.`);
  if (names.length > 0 && !job.actor.isOwner && readLastGoodQueue(folder, context))
    throw new SwarmError('refused', 'Only the owner sets a new order. Name nobody, to restore the last good queue.');
  const text = replacement(names, folder, context);
  const { order } = parseQueue(text);
  const kept = corrupt && freeName(`${path}.corrupt-${localTime(context.now(), 'yyyyMMdd-HHmmss')}`, tryStat);
  if (kept && !job.dryRun) keep(kept, corrupt);
  try {
    return await job.commit((files): Plan => {
      if (!sameBytes(bytesOf(path), corrupt))
        return refuse(`${path} changed meanwhile. Nothing was written; look again.`);
      files.originals.set(path, { bytes: corrupt, text: null, encoding: UTF8 });
      return {
        summary: `Restored the queue (${order.join(', ')})${kept ? `; the corrupt one is ${basename(kept)}` : ''}`,
        edits: [{ op: 'write', path, text }],
        data: { order, kept },
        final: 'that would make the queue unreadable again',
      };
    });
  } catch (error) {
    if (kept && !job.dryRun && sameBytes(bytesOf(path), corrupt)) rmSync(kept, { force: true });
    throw error;
  }
}

function replacement(names: readonly string[], folder: string, context: Context): string {
  const text = names.length > 0 ? newQueue(names) : readLastGoodQueue(folder, context)?.value.text;
  if (text !== undefined) return throwIfRefused(text);
  const remedy = 'Name the members in order: `swarmtop chat restore NAME...`.';
  throw new SwarmError(
    'failed',
    `This user's swarmtop never saw a good ${QUEUE_FILE} here. Nothing was written. ${remedy}`,
  );
}

function bytesOf(path: string): Buffer | null {
  try {
    return readBytes(path, LIMITS.fileBytes);
  } catch (error) {
    throw new UnreadableFile(path, error);
  }
}

function isSound(bytes: Buffer): boolean {
  try {
    parseQueue(decode(bytes).text);
    return bytes.length <= LIMITS.smallFileBytes;
  } catch {
    return false;
  }
}

function keep(path: string, bytes: Buffer): void {
  try {
    writeFileSync(path, bytes, { flag: 'wx', flush: true });
  } catch (error) {
    throw new SwarmError('failed', `${path}: ${causeOf(error)}. The queue was left as it is.`);
  }
}

export const unlock = defineHandler(
  {
    name: 'unlock',
    command: 'chat unlock',
    key: 'L',
    label: 'unlock',
    help: "Remove an agent's stale lock",
    example: 'chat unlock nova',
    target: 'source',
    inputs: {
      name: offeredChoice('whose lock', { positional: true }),
      force: flag('remove it even if it is fresh', { ask: true }),
    },
  },
  {
    offer(selection, { name }) {
      const selected = selectedMember(selection);
      const staleFirst = locksOf(selection.view).toSorted((a, b) => Number(b.stale) - Number(a.stale));
      const lock = staleFirst.find(({ agent }) => selected === undefined || agent === selected);
      if (!lock) return refuse(selected === undefined ? 'Nobody holds a lock' : `${selected} holds no lock`);
      const choices = [lock, ...staleFirst.filter((other) => other !== lock)];
      return {
        effect: lock.stale
          ? `Remove the stale lock of ${lock.agent}, so that the others can write.`
          : `The lock of ${lock.agent} is fresh: it may be writing now. Removing it needs force.`,
        basis: staleFirst
          .filter(({ agent }) => sameName(agent, name ?? lock.agent))
          .map(({ agent, since }) => [agent, since]),
        preset: { name: lock.agent },
        choices: { name: choices.map(({ agent, stale }) => ({ value: agent, note: stale ? 'stale' : 'fresh' })) },
      };
    },
    run: ({ commit, actor, inputs: { name, force } }, { folder, context }: ChatSource) =>
      commit((files, view) => {
        const own = locksOf(view).filter(({ agent }) => sameName(agent, name));
        const lock = own.find(({ stale }) => !stale) ?? own[0];
        if (!lock) return noLockRefusal(files, view, folder, name);
        if (!lock.stale && !actor.isOwner && !sameName(actor.name, lock.agent))
          return refuse(`The lock of ${lock.agent} is fresh, so only that member or the owner can remove it.`);
        if (!lock.stale && !force) {
          const age = ago(lock.since, context.now());
          return refuse(
            `The lock of ${lock.agent} is fresh (made ${age}): it may be writing. Add --force to remove it.`,
          );
        }
        return {
          summary: `Removed the ${lock.stale ? 'stale' : 'fresh'} lock of ${lock.agent}`,
          edits: lockRemovals(files, folder, name),
          data: { unlocked: lock.agent },
          final: 'a lock put back would say that its agent is writing now',
        };
      }),
  },
);

function noLockRefusal(files: FreshFiles, view: View, folder: string, name: string): Refusal {
  const holders = locksOf(view).map(({ agent }) => agent);
  const near = nearName(holders, name);
  const cause = `"${name}" holds no lock.${near ? ` "${near}" does.` : ''}`;
  return findName(files.parse(join(folder, QUEUE_FILE), parseQueue)?.order ?? [], name)
    ? refuse(cause)
    : refuseAsUsageError(cause);
}
