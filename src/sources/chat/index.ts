import { basename, join } from 'node:path';
import { isAnyThere } from '../../files/presence.ts';
import { tryStat } from '../../files/try-stat.ts';
import type { SourceLocation, System } from '../system.ts';
import { CHAT_ACTIONS } from './actions.ts';
import { LOG, lastGoodPath, QUEUE } from './file-names.ts';

const locationIn = (folder: string): SourceLocation => ({ kind: 'chat', path: folder, name: basename(folder) });

export const chat: System = {
  kind: 'chat',
  nested: true,
  find(folder, context) {
    // Any folder may be a chat's, so one that cannot be read counts only if it is known to have been.
    const wasRead = () => tryStat(lastGoodPath(folder, context)) !== null;
    return isAnyThere([join(folder, QUEUE), join(folder, LOG)], wasRead) ? [locationIn(folder)] : [];
  },
  locationIn,
  actions: CHAT_ACTIONS,
  load: async () => (await import('./driver.ts')).driver,
};
