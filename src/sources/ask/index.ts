import type { System } from '../system.ts';
import { questionsFolder } from './question.ts';
import type { Questions } from './source.ts';

/** The questions that agents and scripts put to the owner with `swarmtop ask`. It needs no swarm. */
export const ask: System<Questions> = {
  kind: 'ask',
  find: () => [],
  alwaysAt: ({ stateFolder }) => ({ kind: 'ask', path: questionsFolder(stateFolder), name: 'Questions' }),
  load: () => import('./source.ts'),
  loadHandlers: async () => (await import('./actions/index.ts')).HANDLERS,
};
