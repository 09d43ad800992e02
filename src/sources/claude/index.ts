import type { System } from '../system.ts';

export const claude: System = {
  kind: 'claude',
  find: () => [],
  actions: [],
  load: () => Promise.reject(new Error('claude is not written yet')),
};
