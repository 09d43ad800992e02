import { basename, dirname, join } from 'node:path';
import { tryStat } from '../../files/try-stat.ts';
import type { System } from '../system.ts';
import { ACTIONS } from './actions.ts';

export const mediator: System = {
  kind: 'mediator',
  find(folder) {
    const path = basename(folder) === '.agent-team' ? dirname(folder) : folder;
    return tryStat(join(path, '.agent-team'))?.isDirectory() ? [{ kind: 'mediator', path, name: basename(path) }] : [];
  },
  actions: ACTIONS,
  load: () => import('./driver.ts'),
};
