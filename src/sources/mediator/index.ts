import { basename, dirname, join } from 'node:path';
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
  load: () => import('./source.ts'),
  loadHandlers: async () => (await import('./actions/index.ts')).HANDLERS,
};
