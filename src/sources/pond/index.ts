import type { System } from '../system.ts';

export const pond: System = {
  kind: 'pond',
  find: () => [],
  actions: [],
  load: () => Promise.reject(new Error('pond is not written yet')),
};
