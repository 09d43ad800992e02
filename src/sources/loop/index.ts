import { basename, join } from 'node:path';
import { tryStat } from '../../files/try-stat.ts';
import type { SourceLocation, System } from '../system.ts';
import { CONFIG_FILE } from './paths.ts';
import { FORGE_HOSTS } from './settings.ts';
import type { LoopSource } from './source.ts';

const locationIn = (folder: string): SourceLocation => ({ kind: 'loop', path: folder, name: basename(folder) });

export const loop: System<LoopSource> = {
  kind: 'loop',
  find: (folder) => (tryStat(join(folder, CONFIG_FILE)) ? [locationIn(folder)] : []),
  locationIn,
  commands: {
    name: 'loop',
    help: 'Run the team loop on GitHub, Gitea or Forgejo',
    idPattern: /^#?\d+$/,
    words: { abort: 'pause', fail: 'block', complete: 'close', skip: 'to backlog' },
  },
  list: { pane: 'tasks', foundBy: CONFIG_FILE, whenEmpty: 'swarmtop init loop' },
  loadHandlers: async () => (await import('./actions/index.ts')).HANDLERS,
  settings: [FORGE_HOSTS],
  init: { loadSetup: async () => (await import('./setup.ts')).setup, loadSkill: () => import('./skill.ts') },
  load: () => import('./source.ts'),
};
