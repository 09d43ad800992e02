import type { System } from '../system.ts';
import { rootAt, rootsAtHome } from './roots.ts';
import type { PondSource } from './source.ts';

/** Pond: a team of OpenClaw agents that share one task file. */
export const pond: System<PondSource> = {
  kind: 'pond',
  find: rootAt,
  findAtHome: rootsAtHome,
  list: {
    pane: 'tasks',
    foundBy: "Pond's team/*_tasks.json",
    whenEmpty: 'swarmtop task add TITLE',
    keptIn: 'one file',
    timesFrom: 'records',
    changed: 'together',
  },
  init: { loadSkill: () => import('./skill.ts') },
  load: () => import('./source.ts'),
  loadHandlers: async () => (await import('./actions/index.ts')).HANDLERS,
};
