import { basename, dirname, join } from 'node:path';
import { realPath } from '../../files/real-path.ts';
import { tryStat } from '../../files/try-stat.ts';
import type { System } from '../system.ts';
import type { MediatorSource } from './source.ts';

/** agent-team: task files that a scheduler hands to Claude Code's subagents. */
export const mediator: System<MediatorSource> = {
  kind: 'mediator',
  find(folder) {
    const path = basename(folder) === '.agent-team' ? dirname(folder) : folder;
    return tryStat(join(path, '.agent-team'))?.isDirectory() ? [{ kind: 'mediator', path, name: basename(path) }] : [];
  },
  folder: {
    isIn: 'project',
    skip: ['.agent-team', 'forks', 'snapshots'],
    identityOf: ({ path }) => realPath(join(path, '.agent-team')),
  },
  list: { pane: 'tasks', foundBy: '.agent-team/tasks/', whenEmpty: 'swarmtop init mediator', changed: 'together' },
  init: { loadSetup: async () => (await import('./setup.ts')).setup, loadSkill: () => import('./skill.ts') },
  load: () => import('./source.ts'),
  loadHandlers: async () => (await import('./actions/index.ts')).HANDLERS,
};
