import { basename, join } from 'node:path';
import { tryStat } from '../../files/try-stat.ts';
import type { Place, System } from '../system.ts';
import { LOOP_ACTIONS } from './actions.ts';
import { CONFIG_FILE } from './paths.ts';

const placeIn = (folder: string): Place => ({ kind: 'loop', path: folder, name: basename(folder) });

export const loop: System = {
  kind: 'loop',
  find: (folder) => (tryStat(join(folder, CONFIG_FILE)) ? [placeIn(folder)] : []),
  placeIn,
  actions: LOOP_ACTIONS,
  load: async () => (await import('./driver.ts')).driver,
};
