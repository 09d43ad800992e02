import { basename, join } from 'node:path';
import { isAnyThere } from '../../files/presence.ts';
import { tryStat } from '../../files/try-stat.ts';
import type { SourceLocation, System } from '../system.ts';
import { BBS_ACTIONS } from './actions.ts';
import { BOARD_FOLDER, BOARD_NAMES } from './rules.ts';

const locationIn = (project: string): SourceLocation => ({
  kind: 'bbs',
  path: join(project, BOARD_FOLDER),
  name: basename(project),
});

export const bbs: System = {
  kind: 'bbs',
  find(project) {
    const place = locationIn(project);
    const boards = BOARD_NAMES.map((name) => join(place.path, name));
    return isAnyThere(boards, () => tryStat(place.path) !== null) ? [place] : [];
  },
  locationIn,
  actions: BBS_ACTIONS,
  load: async () => (await import('./driver.ts')).driver,
};
