import type { System } from '../system.ts';

export const chat: System = {
  kind: 'chat',
  find: () => [],
  actions: [],
  load: () => Promise.reject(new Error('chat is not written yet')),
};
