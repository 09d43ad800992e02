/** The queue as it last parsed, kept in the user's state folder so that reading leaves the agents' folder alone. */
import { dirname } from 'node:path';
import * as z from 'zod/mini';
import type { LoadedFile } from '../../../files/reader.ts';
import { StateStore } from '../../../files/state-store.ts';
import { fingerprint } from '../../../model/fingerprint.ts';
import { LIMITS } from '../../../model/limits.ts';
import type { Context } from '../../system.ts';
import { lastGoodPath } from '../file-names.ts';
import { parseQueue, type QueueFile } from '../formats/queue.ts';

const copySchema = z.object({ folder: z.string(), modifiedMs: z.number(), text: z.string() });

const storeOf = (folder: string, context: Context) =>
  new StateStore(dirname(lastGoodPath(folder, context)), copySchema, LIMITS.fileBytes);

export function readLastGoodQueue(folder: string, context: Context): LoadedFile<QueueFile> | null {
  const copy = storeOf(folder, context).read(fingerprint(folder));
  try {
    return copy && { value: parseQueue(copy.text), modifiedMs: copy.modifiedMs, outdated: true };
  } catch {
    return null;
  }
}

export function saveLastGoodQueue(
  folder: string,
  { value: { text }, modifiedMs }: LoadedFile<QueueFile>,
  context: Context,
): void {
  if (context.readOnly || readLastGoodQueue(folder, context)?.value.text === text) return;
  storeOf(folder, context).tryWrite(fingerprint(folder), { folder, modifiedMs, text });
}
