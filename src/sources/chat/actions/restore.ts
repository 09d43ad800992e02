import { rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { decode, UTF8 } from '../../../files/encoding.ts';
import { UnreadableFile } from '../../../files/fresh.ts';
import { readBytes } from '../../../files/read-bytes.ts';
import { sameBytes } from '../../../files/steps.ts';
import { tryStat } from '../../../files/try-stat.ts';
import type { Outcome } from '../../../model/action.ts';
import { causeOf, SwarmError } from '../../../model/errors.ts';
import { LIMITS } from '../../../model/limits.ts';
import { type Plan, refuse, throwIfRefused } from '../../../model/plan.ts';
import { localTime } from '../../../model/time.ts';
import { defineHandler } from '../../handler.ts';
import { list, optional } from '../../inputs.ts';
import { freeName } from '../../shared/free-name.ts';
import type { Context } from '../../system.ts';
import { QUEUE_FILE } from '../file-names.ts';
import { parseQueue } from '../formats/queue.ts';
import { newQueue } from '../formats/queue-edit.ts';
import { readLastGoodQueue } from '../last-good.ts';
import { detailsOf } from '../members.ts';
import type { ChatJob, ChatSource } from '../source.ts';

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
