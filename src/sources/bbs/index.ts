import { basename, join } from 'node:path';
import { isAnyThere } from '../../files/presence.ts';
import { tryStat } from '../../files/try-stat.ts';
import type { SourceLocation, System } from '../system.ts';
import { BOARD_FOLDER, BOARD_NAMES } from './rules.ts';
import type { BoardSource } from './source.ts';

const locationIn = (project: string): SourceLocation => ({
  kind: 'bbs',
  path: join(project, BOARD_FOLDER),
  name: basename(project),
});

/** lite-team's message board: one Markdown file on which a project's roles leave messages for each other. */
export const bbs: System<BoardSource> = {
  kind: 'bbs',
  folder: { isIn: 'project' },
  find(project) {
    const place = locationIn(project);
    const boards = BOARD_NAMES.map((name) => join(place.path, name));
    return isAnyThere(boards, () => tryStat(place.path) !== null) ? [place] : [];
  },
  locationIn,
  commands: { name: 'bbs', help: "Read and write lite-team's message board" },
  list: { pane: 'messages', foundBy: 'docs/bbs/lite-team-bbs.md', whenEmpty: 'swarmtop init bbs', keptIn: 'one file' },
  init: { loadSetup: async () => (await import('./setup.ts')).setup, loadSkill: () => import('./skill.ts') },
  load: () => import('./source.ts'),
  loadHandlers: async () => (await import('./actions/index.ts')).HANDLERS,
};
