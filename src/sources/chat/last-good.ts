/** The queue as it last parsed, kept in the user's state folder so that reading leaves the agents' folder alone. */
import { join } from 'node:path';
import { readBytes } from '../../files/read-bytes.ts';
import type { Loaded } from '../../files/reader.ts';
import { writePrivately } from '../../files/write-file.ts';
import { fingerprint } from '../../model/fingerprint.ts';
import { isRecord } from '../../model/json-value.ts';
import { LIMITS } from '../../model/limits.ts';
import type { Context } from '../system.ts';
import { parseQueue, type QueueFile } from './queue.ts';

const pathOf = (folder: string, { stateFolder }: Context) =>
  join(stateFolder, 'chat-queues', `${fingerprint(folder)}.json`);

export function lastGood(folder: string, context: Context): Loaded<QueueFile> | null {
  try {
    const copy: unknown = JSON.parse(readBytes(pathOf(folder, context), LIMITS.fileBytes)?.toString() ?? '');
    if (!isRecord(copy) || copy.version !== 1 || typeof copy.text !== 'string') return null;
    return { value: parseQueue(copy.text), modifiedMs: Number(copy.modifiedMs) || 0, outdated: true };
  } catch {
    return null;
  }
}

/** A state folder that cannot be written must not stop the reading. */
export function keepGood(folder: string, { value: { text }, modifiedMs }: Loaded<QueueFile>, context: Context): void {
  if (context.readOnly || lastGood(folder, context)?.value.text === text) return;
  try {
    writePrivately(pathOf(folder, context), JSON.stringify({ version: 1, folder, modifiedMs, text }));
  } catch {}
}
