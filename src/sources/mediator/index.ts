import type { System } from '../system.ts';

export const mediator: System = {
  kind: 'mediator',
  find: () => [],
  actions: [],
  load: () => Promise.reject(new Error('mediator is not written yet')),
};
