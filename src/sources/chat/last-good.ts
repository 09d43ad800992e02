/** The queue as it last parsed, kept in the user's state folder so that reading leaves the agents' folder alone. */
import { readBytes } from '../../files/read-bytes.ts';
import type { Loaded } from '../../files/reader.ts';
import { writePrivately } from '../../files/write-file.ts';
import { isRecord } from '../../model/json-value.ts';
import { LIMITS } from '../../model/limits.ts';
import type { Context } from '../system.ts';
import { lastGoodPath } from './file-names.ts';
import { parseQueue, type QueueFile } from './formats/queue.ts';

export function lastGood(folder: string, context: Context): Loaded<QueueFile> | null {
  try {
    const copy: unknown = JSON.parse(readBytes(lastGoodPath(folder, context), LIMITS.fileBytes)?.toString() ?? '');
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
    writePrivately(lastGoodPath(folder, context), JSON.stringify({ version: 1, folder, modifiedMs, text }));
  } catch {}
}
