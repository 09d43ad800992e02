import { join } from 'node:path';
import { fingerprint } from '../../model/fingerprint.ts';
import type { Context } from '../system.ts';

export const QUEUE_FILE = 'collective_queue.json';
export const LOG_FILE = 'COLLECTIVE_CHAT.md';
export const LOCK_SUFFIX = '.lock';
export const JOURNAL_SUFFIX = '-journal.md';
/** swarmtop's record of heals. It is in the shared folder so that the owner also sees a heal that an agent ran. */
export const HEALS_FILE = '.swarmtop-heals.json';

export const lastGoodPath = (folder: string, { stateFolder }: Context): string =>
  join(stateFolder, 'chat-queues', `${fingerprint(folder)}.json`);
