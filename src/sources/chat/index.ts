import { lstatSync } from 'node:fs';
import { basename, join } from 'node:path';
import { tryStat } from '../../files/try-stat.ts';
import type { Place, System } from '../system.ts';
import { CHAT_ACTIONS } from './actions.ts';
import { LOG, QUEUE } from './file-names.ts';

const placeIn = (folder: string): Place => ({ kind: 'chat', path: folder, name: basename(folder) });

export const chat: System = {
  kind: 'chat',
  nested: true,
  find: (folder) => ([QUEUE, LOG].some((name) => tryStat(join(folder, name), lstatSync)) ? [placeIn(folder)] : []),
  placeIn,
  actions: CHAT_ACTIONS,
  load: async () => (await import('./driver.ts')).driver,
};
