import type { System } from '../system.ts';
import { rootAt, rootsAtHome } from './roots.ts';

export const pond: System = {
  kind: 'pond',
  find: rootAt,
  findAtHome: rootsAtHome,
  actions: [],
  load: async () => (await import('./driver.ts')).driver,
};
