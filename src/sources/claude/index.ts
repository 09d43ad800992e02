import type { System } from '../system.ts';
import { homeAt, ownHome } from './homes.ts';
import type { ClaudeSource } from './source.ts';

/** Claude Code's own agent teams and task lists, which are only read. */
export const claude: System<ClaudeSource> = {
  kind: 'claude',
  find: homeAt,
  findAtHome: ownHome,
  load: () => import('./source.ts'),
  loadHandlers: async () => (await import('./actions/index.ts')).HANDLERS,
};
