import { join } from 'node:path';
import type { System } from '../system.ts';
import type { RunningAgents } from './source.ts';

/** The agent programs that the user runs, found in their tmux panes and by their own records. */
export const agents: System<RunningAgents> = {
  kind: 'agents',
  find: () => [],
  alwaysAt: ({ stateFolder }) => ({ kind: 'agents', path: join(stateFolder, 'agents'), name: 'Running agents' }),
  agents: { loadPrograms: async () => (await import('./programs/index.ts')).BUILT_IN },
  load: () => import('./source.ts'),
  loadHandlers: async () => (await import('./actions/index.ts')).HANDLERS,
};
