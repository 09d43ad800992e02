/** The chat's files as a plan needs them, read under the lock. */

import { join } from 'node:path';
import type { FreshFiles } from '../../files/fresh.ts';
import { SwarmError } from '../../model/errors.ts';
import type { Edit } from '../../model/plan.ts';
import { sameName } from '../../model/text.ts';
import { LOCK_SUFFIX, QUEUE_FILE } from './file-names.ts';
import { parseQueue, type QueueFile } from './formats/queue.ts';

export function freshQueue(files: FreshFiles, folder: string): QueueFile {
  const path = join(folder, QUEUE_FILE);
  const queue = files.parse(path, parseQueue);
  if (queue) return queue;
  throw new SwarmError('failed', `${path} does not exist. Nothing was written. Try \`swarmtop chat restore\`.`);
}

/** The edits that remove an agent's lock, in every spelling that the folder has. */
export const lockRemovals = (files: FreshFiles, folder: string, agent: string): Edit[] =>
  files
    .list(folder)
    .filter((name) => sameName(name, agent + LOCK_SUFFIX))
    .map((name) => ({ op: 'remove', path: join(folder, name) }));
