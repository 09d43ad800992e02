import type { System } from '../system.ts';
import { homeAt, ownHome } from './homes.ts';

export const claude: System = {
  kind: 'claude',
  find: homeAt,
  findAtHome: ownHome,
  actions: [
    {
      name: 'claude-teams',
      command: 'teams',
      label: 'teams',
      help: "List Claude Code's teams, with those that have gone quiet",
      example: 'teams',
      kinds: ['claude'],
      target: 'source',
      inputs: [],
      reads: true,
    },
  ],
  load: async () => (await import('./driver.ts')).driver,
};
