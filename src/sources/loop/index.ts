import { basename, join } from 'node:path';
import { tryStat } from '../../files/try-stat.ts';
import type { SourceLocation, System } from '../system.ts';
import { LOOP_ACTIONS } from './actions.ts';
import { CONFIG_FILE } from './paths.ts';

const locationIn = (folder: string): SourceLocation => ({ kind: 'loop', path: folder, name: basename(folder) });

export const loop: System = {
  kind: 'loop',
  find: (folder) => (tryStat(join(folder, CONFIG_FILE)) ? [locationIn(folder)] : []),
  locationIn,
  actions: LOOP_ACTIONS,
  words: { abort: 'pause', fail: 'block', complete: 'close', skip: 'to backlog' },
  load: async () => (await import('./driver.ts')).driver,
};
