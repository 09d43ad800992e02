import type { System } from '../system.ts';

export const loop: System = {
  kind: 'loop',
  find: () => [],
  actions: [],
  load: () => Promise.reject(new Error('loop is not written yet')),
};
