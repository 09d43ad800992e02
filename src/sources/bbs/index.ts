import type { System } from '../system.ts';

export const bbs: System = {
  kind: 'bbs',
  find: () => [],
  actions: [],
  load: () => Promise.reject(new Error('bbs is not written yet')),
};
