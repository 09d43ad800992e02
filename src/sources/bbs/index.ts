import { lstatSync } from 'node:fs';
import { basename, join } from 'node:path';
import { tryStat } from '../../files/try-stat.ts';
import type { Place, System } from '../system.ts';
import { BBS_ACTIONS } from './actions.ts';
import { BOARD_FOLDER, BOARD_NAMES } from './rules.ts';

const placeIn = (project: string): Place => ({
  kind: 'bbs',
  path: join(project, BOARD_FOLDER),
  name: basename(project),
});

export const bbs: System = {
  kind: 'bbs',
  find: (folder) =>
    BOARD_NAMES.some((name) => tryStat(join(folder, BOARD_FOLDER, name), lstatSync)) ? [placeIn(folder)] : [],
  placeIn,
  actions: BBS_ACTIONS,
  load: async () => (await import('./driver.ts')).driver,
};
